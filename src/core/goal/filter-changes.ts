import { headOf, isHeldByPerson } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { allowsByName, GITLINK, inScope, type TreeChange } from './scope.ts';

/** What Vim, Emacs and nano leave beside a file when they are ended. */
const EDITOR_FILE = /(^|\/)(\.[^/]+\.sw[k-p]|#[^/]+#|\.#[^/]+|[^/]+\.\w+\.save)$/;

export interface FilteredChanges<Item> {
  kept: Item[];
  /** Files that pawl copied into the worktree, or that set-up made. */
  carried: Item[];
  outOfScope: Item[];
  /** Files that the checks write. They are in the worktree because the agent also runs the checks. */
  leftovers: Item[];
}

/**
 * Sorts the files that differ from the base into those that belong to the change and those that do not.
 * `fetchableCommits` are the submodule commits that other people are known to be able to fetch.
 */
export function filterChanges<Item extends TreeChange>(
  state: RunState,
  changes: readonly Item[],
  fetchableCommits: readonly string[],
): FilteredChanges<Item> {
  const { goal } = state.spec;
  const allowed = inScope(goal);
  const carried = new Set(state.work.lease?.carried);
  const written = new Set(state.work.leftovers);
  const isNamedByGoal = (path: string): boolean => goal.text.includes(path) || allowsByName(goal, path);
  const isLeftByEditor = (path: string): boolean =>
    isHeldByPerson(state) && EDITOR_FILE.test(path) && !headOf(state).changes.some((change) => change.path === path);
  const sorted: FilteredChanges<Item> = { kept: [], carried: [], outOfScope: [], leftovers: [] };
  const classify = ({ path, status, entry }: TreeChange): keyof FilteredChanges<Item> => {
    if (status === 'added' && carried.has(path)) return 'carried';
    if (status === 'added' && (written.has(path) || isLeftByEditor(path)) && !isNamedByGoal(path)) return 'leftovers';
    const [mode, id = ''] = entry.split(' ');
    if (mode === GITLINK && !fetchableCommits.includes(id)) return 'outOfScope';
    return allowed(path) && !state.spec.origin.hidden.includes(path) ? 'kept' : 'outOfScope';
  };
  for (const change of changes) sorted[classify(change)].push(change);
  return sorted;
}

/** The files that differ between two changes to the same base. */
export function touchedBetween(before: readonly TreeChange[], after: readonly TreeChange[]): string[] {
  const entries = (changes: readonly TreeChange[]): Map<string, string> =>
    new Map(changes.map(({ path, entry }) => [path, entry]));
  const oldEntries = entries(before);
  const newEntries = entries(after);
  const paths = new Set([...newEntries.keys(), ...oldEntries.keys()]);
  return [...paths].filter((path) => oldEntries.get(path) !== newEntries.get(path));
}
