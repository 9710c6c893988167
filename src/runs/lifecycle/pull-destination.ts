// Chooses where `pawl pr` opens a run's pull request.

import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { RunState } from '../../core/journal/state.ts';
import { isBranchName } from '../../core/loops/item.ts';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { requireStartInUpstream, requireUpstream } from '../../forge/upstream.ts';
import { currentBranch } from '../../workspace/git/local-branch.ts';
import { fetchRef, isAncestor, listRemotes, readDefaultBranch } from '../../workspace/git/remote.ts';
import { hasChange } from '../../workspace/git/replay.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { openForge } from '../actions/open-forge.ts';
import type { Host } from '../host.ts';
import { repositoryOf } from '../repository.ts';

/** A branch of origin, and its newest commit. */
interface FetchedBranch {
  branch: string;
  tip: Snapshot;
}

/** A bad token is found here, before anything is pushed. */
export async function choosePullDestination(
  host: Host,
  state: RunState,
  wish: { onto?: string; upstream?: boolean },
): Promise<{ branch: string; upstream?: string }> {
  const { assignment } = state.spec;
  // The numbers that such a run has stored would mean other issues and pull requests in the upstream.
  if (wish.upstream && !assignment?.upstream && (assignment?.loop || assignment?.items.length))
    throw new InputError(`Run ${state.id} is for an issue or a loop of origin, so it cannot go with --upstream.`);
  const repository = await repositoryOf(host, state, []);
  if (!(await listRemotes(repository)).has('origin'))
    throw new InputError('A pull request needs the remote "origin", and this repository has none.');
  const origin = await openForge(repository, host.store, { mayUseReserve: true });
  await origin.checkAccess();
  const { branch, tip } = await fetchTargetBranch(repository, state, wish.onto);
  await requireFixedChange(repository, state, { branch, tip });
  if (!wish.upstream && !assignment?.upstream) return { branch };
  const upstream = await requireUpstream(origin, assignment?.upstream);
  const { base } = state.spec.origin;
  // Work that starts from a commit which origin lacks is rebased onto the tip of origin's branch.
  const start = (await isAncestor(repository, base, tip.commit)) ? base : tip.commit;
  await requireStartInUpstream(upstream, branch, start);
  return { branch, upstream: upstream.repository };
}

/** A fix means nothing on a branch without the change that it fixes. */
async function requireFixedChange(
  repository: Repository,
  state: RunState,
  { branch, tip }: FetchedBranch,
): Promise<void> {
  const { base, fixes } = state.spec.origin;
  if (!fixes) return;
  if ((await isAncestor(repository, base, tip.commit)) || (await hasChange(repository, tip, fixes.base, base))) return;
  throw new InputError(
    `Run ${state.id} fixes ${fixes.name}, and origin’s ${branch} does not have that change. Push the change, and name its branch with --onto.`,
  );
}

async function fetchTargetBranch(
  repository: Repository,
  state: RunState,
  wanted: string | undefined,
): Promise<FetchedBranch> {
  const fetchBranch = async (branch: string | undefined): Promise<FetchedBranch | undefined> => {
    if (!branch || branch === state.spec.branch || !isBranchName(branch)) return undefined;
    const tip = await fetchRef(repository, `refs/heads/${branch}`);
    return tip && { branch, tip };
  };
  const first = await fetchBranch(wanted ?? state.spec.assignment?.branch ?? (await currentBranch(repository)));
  if (first) return first;
  if (wanted !== undefined) throw new InputError(`origin has no branch "${oneLine(wanted, 100)}".`);
  const fallback = await fetchBranch(await readDefaultBranch(repository));
  if (!fallback) throw new InputError('origin has no default branch. Name one with --onto.');
  return fallback;
}
