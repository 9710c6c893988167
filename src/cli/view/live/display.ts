import type { RunState } from '../../../core/journal/state.ts';

/** Shows a run's progress, on a terminal or in a pipe. */
export interface Display {
  /** Prints permanent lines. `state` is the state after the event that the lines describe. */
  print(lines: string[], state: RunState): void;
  activity(text: string): void;
  /** Stops drawing, so that a question can use the terminal. Returns the function that starts drawing again. */
  pause(): () => void;
  close(): void;
}
