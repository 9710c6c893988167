// `pawl land`: records a landing, and drives it.

import { createHash } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { readUserSettings } from '../../config/user-settings.ts';
import { projectKey, repositoryListName } from '../../core/git/repository-id.ts';
import type { Goal } from '../../core/goal/goal.ts';
import type { LandingSpec } from '../../core/journal/landing.ts';
import type { RunState } from '../../core/journal/state.ts';
import { withoutAgents } from '../../core/landing/suites.ts';
import { isBranchName } from '../../core/loops/item.ts';
import { signature } from '../../core/run/commands.ts';
import { InputError } from '../../core/shared/errors.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { tryMachineLock } from '../../store/machine-lock.ts';
import { LANDINGS } from '../../store/schema.ts';
import type { CheckoutLocation } from '../../workspace/git/checkout.ts';
import { findCheckout } from '../../workspace/git/checkout.ts';
import { currentBranch, readLocalBranch } from '../../workspace/git/local-branch.ts';
import { gitInCheckout, listRemotes, resolveSnapshot } from '../../workspace/git/remote.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { openRepository } from '../../workspace/git/repository.ts';
import { backendOf } from '../backends/index.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { createRun } from '../driver/ownership.ts';
import type { Host, Watcher } from '../host.ts';
import { Journal } from '../journal.ts';
import { isActive } from '../queries/wait.ts';
import { readTips } from '../steps/landing/tips.ts';
import { rebaseRun } from './control.ts';
import { followMove } from './moved-repository.ts';
import { requirePerson } from './steer.ts';
import { stopRun } from './stop.ts';

const LOCK_POLL_MS = 200;
const MOST_RUNS = 200;

export interface LandRequest {
  cwd: string;
  ids: readonly string[];
  /** Default: the branch that is checked out. */
  onto?: string;
  push?: boolean;
}

/** Returns the landing's own run. Bad input is refused before anything is written. */
export async function landRuns(host: Host, request: LandRequest, watcher: Watcher): Promise<RunState> {
  await requirePerson(host, 'land a run');
  await readUserSettings(host.env);
  const runs = await readQueue(host, request.ids);
  const place = await placeOf(host, request.cwd, runs);
  const repository = await openRepository(place, host.env);
  const landing: LandingSpec = {
    branch: await chooseBranch(repository, request),
    push: request.push ?? false,
    runs: runs.map(({ id, spec, steering }) => ({
      id,
      after: spec.origin.fromRun,
      revision: steering.revision?.number,
    })),
  };
  const release = await waitForLock(host, place, landing.branch, watcher);
  try {
    await stopDeadLandings(host, place);
    const { tip } = await readTips(repository, landing);
    const head = await resolveSnapshot(gitInCheckout(repository), 'HEAD');
    const origin = {
      ...place,
      base: tip.commit,
      tree: tip.tree,
      packagesTree: head?.tree,
      uncommitted: false,
      hidden: [],
    };
    const created = {
      goal: landingGoal(runs, landing),
      origin,
      landing,
      branch: '',
      accounts: {},
      judges: { scripts: [], makeTargets: [] },
    };
    for (const { id } of host.actor ? runs : [])
      await (await Journal.open(host.store, id)).append(signature(host.actor, 'land'));
    const own: Watcher = { ...watcher, rebaseRun: (...given) => rebaseRun({ ...host, actor: undefined }, ...given) };
    return await createRun(
      host,
      () => created,
      (journal, driver) => driveToEnd(host, journal, driver, own),
    );
  } finally {
    release();
  }
}

/** Each run once, after the run whose work it started from. That one lands too, even if it was not named. */
async function readQueue(host: Host, ids: readonly string[]): Promise<RunState[]> {
  if (ids.length === 0) throw new InputError('Name the runs to land. To list them: pawl runs');
  if (ids.length > MOST_RUNS)
    throw new InputError(`That is ${ids.length} runs, and a landing takes at most ${MOST_RUNS}.`);
  const queue = new Map<string, RunState>();
  const add = async (id: string): Promise<void> => {
    if (queue.has(id)) return;
    const journal = await Journal.open(host.store, id);
    await followMove(journal, host.env);
    const { fromRun } = journal.state.spec.origin;
    if (fromRun) await add(fromRun);
    queue.set(id, journal.state);
  };
  for (const id of ids) await add(id);
  return [...queue.values()];
}

/** The current checkout if it is of the runs' repository, and otherwise the one that they were started in. */
async function placeOf(host: Host, cwd: string, runs: readonly RunState[]): Promise<CheckoutLocation> {
  const [first] = runs as [RunState];
  const other = runs.find(({ spec }) => projectKey(spec.origin) !== projectKey(first.spec.origin));
  if (other)
    throw new InputError(
      `The runs ${first.id} and ${other.id} are of different repositories. Land them one repository at a time.`,
    );
  const here = await findCheckout(cwd, host.env).catch(() => undefined);
  if (here && projectKey(here) === projectKey(first.spec.origin)) return { ...here, folder: '' };
  return findCheckout(await (await backendOf(first.spec)).findCheckout(host, first), host.env);
}

async function chooseBranch(repository: Repository, { onto, push }: LandRequest): Promise<string> {
  const branch = onto ?? (await currentBranch(repository));
  if (branch === undefined) throw new InputError('No branch is checked out. Name one with --onto.');
  if (!isBranchName(branch)) throw new InputError(`"${oneLine(branch, 100)}" is not the name of a branch.`);
  if (push && !(await listRemotes(repository)).has('origin'))
    throw new InputError('--push needs the remote "origin", and this repository has none.');
  if (!push && !(await readLocalBranch(repository, branch))) throw new InputError(`There is no branch ${branch} here.`);
  return branch;
}

function landingGoal(runs: readonly RunState[], { branch }: LandingSpec): Goal {
  const ids = runs.map(({ id }) => id);
  return {
    ...withoutAgents((runs[0] as RunState).spec.goal),
    text: `Land ${formatList(ids, 20)} on ${branch}`,
    checks: [],
    holdouts: [],
    metrics: [],
    services: undefined,
    notify: [...new Set(runs.flatMap(({ spec }) => spec.goal.notify ?? []))],
  };
}

/** Two landings at once would be safe, but each would keep making the other's checks out of date. */
async function waitForLock(
  { store }: Host,
  { gitDir }: CheckoutLocation,
  branch: string,
  watcher: Watcher,
): Promise<() => void> {
  const name = createHash('sha256').update(`${gitDir} ${branch}`).digest('hex').slice(0, 16);
  const file = path.join(store.home, 'landings', `${name}.lock`);
  for (let tries = 0; !watcher.signal?.aborted; tries++) {
    const release = tryMachineLock(file);
    if (release) return release;
    if (tries === 0) watcher.onWait?.(`Another landing on ${branch} is going on, and this one comes after it.`);
    await sleep(LOCK_POLL_MS);
  }
  return () => {};
}

/** A landing that was killed still holds worktrees. What it has landed is found on the branch. */
async function stopDeadLandings(host: Host, place: CheckoutLocation): Promise<void> {
  const earlier = await host.store.list({ parent: LANDINGS, repository: repositoryListName(place), limit: 20 });
  for (const { result } of earlier.filter((run) => run.result.outcome === null && !isActive(run)))
    await stopRun(host, result.id, 'It was interrupted, and a later landing took its place.');
}
