import { Pause, Play, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LoopStatus } from '../../src/core/loops/history/status.ts';
import { count } from '../../src/core/shared/units.ts';
import type { FireResult } from '../../src/loops/dispatch/fire.ts';
import { type Sent, useCommand } from '../api/queries.ts';
import { ErrorMessage } from '../parts/error.tsx';
import { toast } from '../parts/toast.tsx';

export function firedText(name: string, { runs, skipped }: Partial<FireResult>): string {
  if (!runs) return `${name} is at work.`;
  if (runs.length > 0) return `${name} made ${count(runs.length, 'run')}.`;
  return skipped?.[0] ? `Skipped: ${skipped[0].reason}` : `${name} found nothing to do.`;
}

export function Buttons({
  loop: { name, repository, state, level, writtenLevel, pausedItself },
  allPaused,
}: {
  loop: LoopStatus;
  allPaused: boolean;
}): ReactNode {
  const fire = useCommand<Partial<FireResult>>((fired) => toast(firedText(name, fired)));
  const pause = useCommand();
  const path = (verb: string, more?: object): Sent => ({
    path: `loops/${encodeURIComponent(name)}/${verb}`,
    body: { repository, ...more },
  });
  const cannotFire = allPaused || pausedItself || !level || state === 'expired';
  return (
    <>
      <span className="row">
        {level !== writtenLevel && !pausedItself && (
          <button type="button" disabled={pause.isPending} onClick={(): void => pause.mutate(path('unpause'))}>
            Give {writtenLevel} back
          </button>
        )}
        <button type="button" disabled={cannotFire || fire.isPending} onClick={(): void => fire.mutate(path('fire'))}>
          <Zap /> Fire
        </button>
        <button
          type="button"
          disabled={!level || pause.isPending}
          onClick={(): void => pause.mutate(pausedItself ? path('unpause', { keepLevel: true }) : path('pause'))}
        >
          {pausedItself ? <Play /> : <Pause />} {pausedItself ? 'Unpause' : 'Pause'}
        </button>
      </span>
      <ErrorMessage error={fire.error ?? pause.error} />
    </>
  );
}
