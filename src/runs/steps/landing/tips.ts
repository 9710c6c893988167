// Finds the commit that a landing builds on.

import type { Snapshot } from '../../../core/journal/checkpoint.ts';
import type { BranchTips, LandingSpec } from '../../../core/journal/landing.ts';
import { OutsideError } from '../../../core/shared/errors.ts';
import { readLocalBranch } from '../../../workspace/git/local-branch.ts';
import { fetchRef, isAncestor } from '../../../workspace/git/remote.ts';
import type { Repository } from '../../../workspace/git/repository.ts';

/** With `push`, it is the later of the branch here and on `origin`. Throws if they have diverged. */
export async function readTips(
  repository: Repository,
  { branch, push }: Pick<LandingSpec, 'branch' | 'push'>,
): Promise<BranchTips & { tip: Snapshot }> {
  const local = await readLocalBranch(repository, branch);
  const remote = push ? await fetchRef(repository, `refs/heads/${branch}`) : undefined;
  const tips = { local: local?.commit, remote: remote?.commit };
  if (!local || !remote) {
    const tip = local ?? remote;
    if (!tip) throw new OutsideError(`There is no branch ${branch}${push ? ', here or on origin' : ''}.`);
    return { ...tips, tip };
  }
  if (await isAncestor(repository, remote.commit, local.commit)) return { ...tips, tip: local };
  if (await isAncestor(repository, local.commit, remote.commit)) return { ...tips, tip: remote };
  throw new OutsideError(`${branch} here and ${branch} on origin each have commits that the other lacks. Pull first.`);
}
