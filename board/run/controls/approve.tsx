import { Check, Eye } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useKeys } from '../../parts/keys.ts';

/** Whether what waits for approval is no longer what this page first showed, and a way to say that it has been read. */
export function useChanged({ offers, approval, plan, report }: RunView): [changed: boolean, acknowledge: () => void] {
  const features = plan?.features.map(({ title, check, description }) => [title, check, description]);
  const now = offers.approve ? JSON.stringify([approval, features, plan?.setup, report]) : undefined;
  const [read, setRead] = useState(now);
  if (read === undefined && now !== undefined) setRead(now);
  return [now !== undefined && read !== undefined && now !== read, (): void => setRead(now)];
}

interface Props {
  label: string;
  changed: boolean;
  primary: boolean;
  busy: boolean;
  onApprove(): void;
  onAcknowledge(): void;
}

export function Approve({ label, changed, primary, busy, onApprove, onAcknowledge }: Props): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  // The key only goes to the button, and there a space does nothing, so that no word that is typed approves anything.
  useKeys({ a: (): void => button.current?.focus() });
  if (changed)
    return (
      <button key="changed" type="button" onClick={onAcknowledge}>
        <Eye /> I have looked again
      </button>
    );
  return (
    <button
      ref={button}
      type="button"
      className={primary ? 'primary' : ''}
      disabled={busy}
      onClick={onApprove}
      onKeyUp={(event): void => void (event.key === ' ' && event.preventDefault())}
    >
      <Check /> {label}
    </button>
  );
}
