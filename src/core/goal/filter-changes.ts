import type { RunState } from '../journal/state.ts';
import { allowsByName, type Change, GITLINK, inScope } from './scope.ts';

export interface FilteredChanges<Item> {
  kept: Item[];
  /** Copied in or made by set-up. */
  carried: Item[];
  outOfScope: Item[];
  /** Written by the checks, which the agent ran too. */
  leftovers: Item[];
}

/**
 * Sorts the files that differ from the base into those that belong to the change and those that do not. `pointers` are
 * the commits of submodules that others are known to be able to get.
 */
export function filterChanges<Item extends Change>(
  state: RunState,
  changes: readonly Item[],
  pointers: readonly string[],
): FilteredChanges<Item> {
  const { goal } = state.spec;
  const allowed = inScope(goal);
  const carried = new Set(state.work.lease?.carried);
  const written = new Set(state.work.leftovers);
  const sorted: FilteredChanges<Item> = { kept: [], carried: [], outOfScope: [], leftovers: [] };
  const pileOf = ({ path, status, entry }: Change): keyof FilteredChanges<Item> => {
    if (status === 'added' && carried.has(path)) return 'carried';
    if (status === 'added' && written.has(path) && !goal.text.includes(path) && !allowsByName(goal, path))
      return 'leftovers';
    const [mode, id = ''] = entry.split(' ');
    if (mode === GITLINK && !pointers.includes(id)) return 'outOfScope';
    return allowed(path) && !state.spec.origin.hidden.includes(path) ? 'kept' : 'outOfScope';
  };
  for (const change of changes) sorted[pileOf(change)].push(change);
  return sorted;
}

/** The files that differ between two changes to the same base. */
export function touchedBetween(before: readonly Change[], after: readonly Change[]): string[] {
  const entries = (changes: readonly Change[]): Map<string, string> =>
    new Map(changes.map(({ path, entry }) => [path, entry]));
  const was = entries(before);
  const is = entries(after);
  return [...new Set([...is.keys(), ...was.keys()])].filter((path) => was.get(path) !== is.get(path));
}
