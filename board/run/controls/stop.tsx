import { Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { SettledButton } from '../../parts/settled-button.tsx';

export function Stop({ label, onStop }: { label: string; onStop(): void }): ReactNode {
  const [armed, arm] = useState(false);
  const confirm = (): void => {
    arm(false);
    onStop();
  };
  if (armed)
    return (
      <SettledButton autoFocus className="danger" onClick={confirm} onBlur={(): void => arm(false)}>
        <Square /> Yes, {label.toLowerCase()} it
      </SettledButton>
    );
  return (
    <button type="button" onClick={(): void => arm(true)}>
      <Square /> {label}
    </button>
  );
}
