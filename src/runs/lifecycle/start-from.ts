// `--from`: the commit of another run, or of a ref, that a goal starts from.

import { projectKey } from '../../core/git/repository-id.ts';
import type { Origin } from '../../core/goal/goal.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { kindOf } from '../../core/journal/run-kind.ts';
import { endingOf } from '../../core/journal/selectors.ts';
import { branchTip } from '../../core/proof/held-back.ts';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { CheckoutLocation } from '../../workspace/git/checkout.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { resolveCommit, resolveSnapshot } from '../../workspace/git/remote.ts';
import type { Host } from '../host.ts';
import { readRun } from '../queries/runs.ts';
import { repositoryOf } from '../repository.ts';

export interface ChosenStart {
  base: Snapshot;
  origin: Pick<Origin, 'fromRun' | 'packagesTree'>;
}

export async function chooseStart(host: Host, place: CheckoutLocation, from: string): Promise<ChosenStart> {
  const git = gitIn(place.checkout, host.env);
  const packagesTree = (await resolveSnapshot(git, 'HEAD'))?.tree;
  const ofRef = await resolveCommit(git, from);
  if (!(await host.store.find(from))) {
    if (ofRef) return { base: ofRef, origin: { packagesTree } };
    throw new InputError(
      `--from: "${oneLine(from, 100)}" is neither a run nor a branch, tag or commit of this repository.`,
    );
  }
  if (await resolveSnapshot(git, `refs/heads/${from}`))
    throw new InputError(
      `--from: ${from} is both a run and a branch. For the branch, write heads/${from}, and for the run, the name of its pawl/ branch.`,
    );
  const { state } = await readRun(host, from);
  if (projectKey(state.spec.origin) !== projectKey(place))
    throw new InputError(`--from: run ${from} is of another repository.`);
  if (!kindOf(state.spec).editsCode) throw new InputError(`--from: run ${from} changes no code.`);
  if (!endingOf(state)) throw new InputError(`--from: run ${from} has not ended. To wait for it: pawl wait ${from}`);
  const { commit, tree, changes } = branchTip(state);
  if (state.spec.fleet) await repositoryOf(host, state, [commit]);
  return {
    base: { commit, tree },
    origin: { packagesTree, fromRun: changes.length > 0 ? from : state.spec.origin.fromRun },
  };
}
