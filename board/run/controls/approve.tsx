import { Check, Eye } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { RunView } from '../../../src/server/api/runs.ts';
import { useKeys } from '../../parts/keys.ts';
import { SettledButton } from '../../parts/settled-button.tsx';

/**
 * Whether the work that waits for approval has changed since the user first saw it, and a function that marks the
 * change as seen.
 */
export function useChanged({ offers, approval, plan, report }: RunView): [changed: boolean, acknowledge: () => void] {
  const features = plan?.features.map(({ title, check, description }) => [title, check, description]);
  const current = offers.approve ? JSON.stringify([approval, features, plan?.setup, report]) : undefined;
  const [seen, setSeen] = useState(current);
  if (seen === undefined && current !== undefined) setSeen(current);
  return [current !== undefined && seen !== undefined && current !== seen, (): void => setSeen(current)];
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
  // The shortcut only focuses the button, and the button ignores Space. So text that is typed by accident cannot
  // approve anything.
  useKeys({ a: (): void => button.current?.focus() });
  if (changed)
    return (
      <button key="changed" type="button" onClick={onAcknowledge}>
        <Eye /> I have looked again
      </button>
    );
  return (
    <SettledButton
      ref={button}
      className={primary ? 'primary' : ''}
      disabled={busy}
      onClick={onApprove}
      onKeyUp={(event): void => {
        if (event.key === ' ') event.preventDefault();
      }}
    >
      <Check /> {label}
    </SettledButton>
  );
}
