import type { ReactNode } from 'react';
import { Dialog } from '../parts/dialog.tsx';

const KEYS: readonly (readonly [keys: string[], does: string])[] = [
  [['j', 'k'], 'Next and previous in what needs you or is ready'],
  [['Enter'], 'Open the card, or press the button'],
  [['a'], 'Go to Approve or Land'],
  [['r'], 'Reject or discard, with a reason'],
  [['m'], 'Write a note, an answer or a revision'],
  [['c'], 'Go to the diff’s lines, where ↑ and ↓ move and Enter comments'],
  [['Ctrl', 'Enter'], 'Send what you wrote'],
  [['1', '2', '…'], 'The tabs of a run'],
  [['Esc'], 'Leave a field, or go back to the board'],
  [['/'], 'Search'],
  [['n'], 'New goal'],
  [['b', 'l', 'i'], 'The board, the loops, and the insights'],
];

export function Help({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="facts">
        {KEYS.map(([keys, does]) => (
          <div key={does}>
            <dt>
              {keys.map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
