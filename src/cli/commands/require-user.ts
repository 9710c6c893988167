import { requirePersonAt } from '../../runs/lifecycle/steer.ts';

/** Refuses a command that comes from inside a live run of the same store, so that an agent cannot act as the user. */
export function requirePersonFor(command: string): Promise<void> {
  const hint = command === 'goal' ? ' (an agent starts child goals in a run that has --children)' : '';
  return requirePersonAt(process.env, `use pawl ${command}${hint}`);
}
