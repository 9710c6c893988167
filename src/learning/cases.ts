// Past runs that are saved to be replayed. A case is its run's journal, and a ref that keeps its base commit.

import { projectKey } from '../core/git/repository-id.ts';
import { whyNotACase } from '../core/run/kinds/experiment/replay.ts';
import { InputError } from '../core/shared/errors.ts';
import { formatList, oneLine } from '../core/shared/text.ts';
import type { RunResult } from '../core/views/result.ts';
import type { Host } from '../runs/host.ts';
import { requirePerson } from '../runs/lifecycle/steer.ts';
import { findRun, readRun } from '../runs/queries/runs.ts';
import { repositoryOf } from '../runs/repository.ts';
import { addCase, removeCase, type SavedCase, savedCases } from '../store/tables/learning.ts';
import type { CheckoutLocation } from '../workspace/git/checkout.ts';
import { keepCommit } from '../workspace/git/refs.ts';
import { resolveSnapshot } from '../workspace/git/remote.ts';

export const DEFAULT_SET = 'default';

export type ListedCase = SavedCase & Pick<RunResult, 'goal' | 'base' | 'outcome' | 'loop'>;

/** Saves each run as a case of the repository that it ran in. If any run cannot be a case, none is saved. */
export async function saveCases(host: Host, ids: readonly string[], set = DEFAULT_SET): Promise<SavedCase[]> {
  await requirePerson(host, 'save a case');
  const projects = new Map<string, string>();
  for (const id of ids) {
    const { state } = await readRun(host, id);
    const problem = whyNotACase(state);
    if (problem) throw new InputError(problem);
    const { base } = state.spec.origin;
    const repository = await repositoryOf(host, state, [base]);
    if (!(await resolveSnapshot(repository.git, base)))
      throw new InputError(`The commit that run ${id} began at, ${base.slice(0, 12)}, is no longer in its repository.`);
    await keepCommit(repository, id, base);
    projects.set(id, projectKey(state.spec.origin));
  }
  await host.store.lockedTransaction(async (db) => {
    for (const [run, project] of projects) await addCase(db, project, { set, run });
  });
  return [...projects.keys()].map((run) => ({ set, run }));
}

export async function dropCases(
  host: Host,
  place: CheckoutLocation,
  ids: readonly string[],
  set = DEFAULT_SET,
): Promise<SavedCase[]> {
  await requirePerson(host, 'remove a case');
  const cases = [...new Set(ids)].map((run) => ({ set, run }));
  await host.store.lockedTransaction(async (db) => {
    for (const each of cases)
      if (!(await removeCase(db, projectKey(place), each)))
        throw new InputError(`The set ${set} has no case "${oneLine(each.run, 40)}". To list them: pawl eval list`);
  });
  return cases;
}

export async function listCases(host: Host, place: CheckoutLocation, set?: string): Promise<ListedCase[]> {
  const listed: ListedCase[] = [];
  for (const saved of await host.store.withRetry((db) => savedCases(db, projectKey(place)))) {
    const { goal, base, outcome, loop } = await findRun(host, saved.run);
    if (set === undefined || set === saved.set) listed.push({ ...saved, goal, base, outcome, loop });
  }
  return listed;
}

/** The ids of a set's runs. Throws if the set is empty. */
export async function readCaseSet({ store }: Host, place: CheckoutLocation, set = DEFAULT_SET): Promise<string[]> {
  const all = await store.withRetry((db) => savedCases(db, projectKey(place)));
  const runs = all.filter((each) => each.set === set).map(({ run }) => run);
  if (runs.length > 0) return runs;
  const others =
    all.length > 0 ? ` The sets here are ${formatList([...new Set(all.map((each) => each.set))], 10)}.` : '';
  throw new InputError(
    `The set ${set} has no case in this repository.${others} To save a run as one: pawl eval save ID${set === DEFAULT_SET ? '' : ` --set ${set}`}`,
  );
}
