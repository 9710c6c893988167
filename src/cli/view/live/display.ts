import type { RunState } from '../../../core/journal/state.ts';

/** Where a run's progress goes. */
export interface Display {
  /** Lines that stay, and the state that they follow from. */
  print(lines: string[], state: RunState): void;
  activity(text: string): void;
  /** Leaves the terminal to someone else, and returns the way to take it back. */
  pause(): () => void;
  close(): void;
}
