// Commands that the page shows, written so that they work when they are pasted.
import type { ReactNode } from 'react';
import { useSession } from '../api/queries.ts';
import { stripCommandHint } from './phrases.ts';

function usePawl(): string {
  return useSession().data?.command ?? 'pawl';
}

export function CommandLine({ args }: { args: string }): ReactNode {
  return <code className="command">{`${usePawl()} ${args}`}</code>;
}

/** One of pawl's own messages, which may end in a command. */
export function Message({ text }: { text: string }): ReactNode {
  const pawl = usePawl();
  return stripCommandHint(text).replace(
    /(?<=: |\()pawl(?= (apply|diff|fire|land|logs|plan|resume|show|unpause)\b)/g,
    () => pawl,
  );
}
