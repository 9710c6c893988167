// Finds the change that `pawl check` is to judge, and the commit to judge it from.

import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { InputError, OutsideError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { fallbackOn } from '../../forge/errors.ts';
import { chooseProvider } from '../../forge/registry.ts';
import type { Git } from '../../workspace/git/git.ts';
import { fetchRef, gitInCheckout, resolveCommit, resolveSnapshot } from '../../workspace/git/remote.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { packStaged, withStagedCheckout } from '../../workspace/git/snapshot.ts';
import { requireCleanSubmodules } from '../../workspace/submodules/unsaved.ts';
import { readOriginAddress } from '../actions/origin-address.ts';
import type { Host } from '../host.ts';

export interface ChangeRequest {
  base?: string;
  head?: string;
  /** The number of a pull request. */
  pr?: number;
  /** The code is a stranger's, although it is not named as a pull request. */
  fork?: boolean;
}

export interface ChosenChange {
  name: string;
  /** The merge base. */
  base: Snapshot;
  work: Snapshot;
  /** The tree whose packages the checkout has installed. */
  packagesTree?: string;
  isForeign: boolean;
  /** For the checkout: the objects of its uncommitted work, and the untracked files that are too large for that. */
  pack?: Buffer;
  large?: string[];
}

type Ends = Pick<ChosenChange, 'name' | 'isForeign'> & { base: Snapshot; head: Snapshot };

export async function chooseChange(host: Host, repository: Repository, request: ChangeRequest): Promise<ChosenChange> {
  const git = gitInCheckout(repository);
  const checkedOut = await resolveSnapshot(git, 'HEAD');
  const ends = request.pr ? await endsOfPull(host, repository, request) : await endsOfRefs(git, request, checkedOut);
  const base = await findMergeBase(git, ends);
  if (request.head !== undefined && request.base === undefined && base.commit === ends.head.commit)
    throw new InputError(
      `Your checkout has all of ${ends.name}, so there would be nothing to judge. Name its base, as in --base main.`,
    );
  const chosen = { name: ends.name, base, isForeign: ends.isForeign || Boolean(request.fork) };
  const packagesTree = checkedOut?.tree;
  if (request.pr || request.head !== undefined) return { ...chosen, packagesTree, work: ends.head };
  await requireCleanSubmodules(repository);
  return withStagedCheckout(repository, async (checkout) => ({
    ...chosen,
    ...(await packStaged(checkout, ends.head)),
    packagesTree,
    large: checkout.large,
  }));
}

async function endsOfRefs(git: Git, { base, head }: ChangeRequest, checkedOut: Snapshot | undefined): Promise<Ends> {
  if (!checkedOut && (base === undefined || head === undefined))
    throw new InputError('This checkout has no commit yet, so there is nothing to compare a change with.');
  return {
    name: head === undefined ? 'your checkout' : oneLine(head, 100),
    base: await resolveFlag(git, '--base', base ?? 'HEAD'),
    head: await resolveFlag(git, '--head', head ?? 'HEAD'),
    isForeign: false,
  };
}

async function resolveFlag(git: Git, flag: string, ref: string): Promise<Snapshot> {
  const found = await resolveCommit(git, ref);
  if (found) return found;
  throw new InputError(`${flag}: "${oneLine(ref, 100)}" is no branch, tag or commit of this repository.`);
}

async function endsOfPull(host: Host, repository: Repository, { pr = 0, base, head }: ChangeRequest): Promise<Ends> {
  if (base !== undefined || head !== undefined)
    throw new InputError('A pull request has its own base and head, so --pr cannot go with --base or --head.');
  const { openForge } = await import('../actions/open-forge.ts');
  const forge = await openForge(repository, host.store, { mayUseReserve: true });
  const pull = await forge.getPull(pr).catch(fallbackOn([404, 410], undefined));
  if (!pull) throw new InputError(`${forge.repository} has no pull request #${pr} that the token can see.`);
  if (pull.state === 'merged') throw new InputError(`Pull request #${pr} is merged, so its base has all of it.`);
  const provider = await chooseProvider(repository.env, () => readOriginAddress(repository));
  const fetch = async (ref: string): Promise<Snapshot> =>
    (await fetchRef(repository, ref)) ?? Promise.reject(new OutsideError(`origin has no ${ref}.`));
  return {
    name: `pull request #${pr}`,
    base: await fetch(`refs/heads/${pull.base}`),
    head: await fetch(provider.pullRef(pr)),
    isForeign: pull.isFromFork,
  };
}

async function findMergeBase(git: Git, { base, head }: Ends): Promise<Snapshot> {
  const commit = await git.text(['merge-base', base.commit, head.commit], { allow: [1] });
  if (commit) return (await resolveSnapshot(git, commit)) as Snapshot;
  const isShallow = (await git.text(['rev-parse', '--is-shallow-repository'])) === 'true';
  const remedy = isShallow ? ' This clone is shallow. To get the rest: git fetch --unshallow' : '';
  throw new InputError(`The change and its base have no commit in common.${remedy}`);
}
