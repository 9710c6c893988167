// A run's change, shown or brought into the user's checkout.

import fs from 'node:fs';
import { explainRefusal } from '../../core/git/apply/refusal.ts';
import { REVIEW_PATHS } from '../../core/goal/scope.ts';
import type { ProposedChange } from '../../core/journal/experiment.ts';
import { kindOf, onlyJudges } from '../../core/journal/run-kind.ts';
import { endingOf, uncheckedWork } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { findOfferedChange } from '../../core/run/kinds/experiment/flow.ts';
import { errorMessage, InputError, OutsideError } from '../../core/shared/errors.ts';
import { denyMatcher } from '../../core/shared/globs.ts';
import { formatList } from '../../core/shared/text.ts';
import type { ChangedFile } from '../../core/views/diff-order.ts';
import { applyChange, holdsChange } from '../../workspace/apply/apply.ts';
import { isHeld } from '../../workspace/git/held-commits.ts';
import { changesBetween, patchBetween, readablePatch } from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { heldOverlay, withOverlay } from '../../workspace/worktrees/overlay.ts';
import { backendOf } from '../backends/index.ts';
import type { Host } from '../host.ts';
import { Journal } from '../journal.ts';
import { followMove } from '../lifecycle/moved-repository.ts';
import { repositoryOf } from '../repository.ts';
import { chooseCheckpoint, readRun } from './runs.ts';

export interface Diff {
  id: string;
  base: string;
  commit: string;
  turn: number;
  files: ChangedFile[];
  patch: Buffer;
  /** Set if the run has more work than this diff shows, and says how to get it. */
  more?: string;
}

function moreWork(state: RunState, turn: number | undefined, command: string): string | undefined {
  if (turn !== undefined) return undefined;
  if (state.work.unsaved)
    return `The turn in progress has no checkpoint yet. To stop the run and save it: pawl stop ${state.id}`;
  const running = state.subruns.children.filter(({ kind, result }) => kind !== 'helper' && !result);
  if (running.length > 0) {
    const runs = formatList(running.map(({ kind, number, id }) => `${kind} ${number} (pawl ${command} ${id})`));
    return `This is without the unfinished work of ${runs}.`;
  }
  const saved = uncheckedWork(state);
  return (
    saved &&
    `Turn ${saved.turn} is saved, but was not checked. For its work: pawl ${command} ${state.id} --turn ${saved.turn}`
  );
}

export interface DiffChoice {
  turn?: number;
  /** Show only what `turn` changed, and not all the work up to it. */
  only?: boolean;
  /** Show only what the checkpoint with this index changed. */
  checkpoint?: number;
  /** Include binary files, so that `git apply` accepts the patch. */
  binary?: boolean;
}

function offeredChange({ file, patch }: ProposedChange): Pick<Diff, 'files' | 'patch'> {
  const hunks = patch.slice(patch.indexOf('\n@@'));
  const [added = 0, removed = 0] = ['\n+', '\n-'].map((sign) => hunks.split(sign).length - 1);
  const status = patch.includes('\n--- /dev/null\n') ? 'added' : 'changed';
  return { patch: Buffer.from(patch), files: [{ path: file, status, added, removed }] };
}

export async function diffRun(host: Host, id: string, choice: DiffChoice = {}): Promise<Diff> {
  const { turn, checkpoint: index, only = index !== undefined, binary } = choice;
  const { state } = await readRun(host, id);
  const checkpoint = index === undefined ? chooseCheckpoint(state, turn, true) : state.work.checkpoints[index];
  if (!checkpoint) throw new InputError(`Run ${id} has no checkpoint ${index}.`);
  const offer = findOfferedChange(state);
  if (offer) return { id, base: state.spec.origin.base, commit: checkpoint.commit, turn: 0, ...offeredChange(offer) };
  const before = only ? state.work.checkpoints[state.work.checkpoints.indexOf(checkpoint) - 1] : undefined;
  const base = before?.commit ?? state.spec.origin.base;
  const repository = await repositoryOf(host, state, [base, checkpoint.commit]);
  const [patch, changes] = await Promise.all([
    binary
      ? patchBetween(repository, base, checkpoint.commit, ['--binary'])
      : readablePatch(repository, base, checkpoint.commit).then((text) => Buffer.from(text)),
    changesBetween(repository, base, checkpoint.commit),
  ]);
  const guarded = new Set(checkpoint.protectedEdits.map(({ path }) => path));
  const sensitive = denyMatcher([...REVIEW_PATHS, ...state.spec.goal.review]);
  const files = changes.map(({ path, status, added, removed }): ChangedFile => {
    const care = guarded.has(path) ? 'protected' : sensitive(path) ? 'sensitive' : undefined;
    return { path, status, added, removed, care };
  });
  return {
    id,
    base,
    commit: checkpoint.commit,
    turn: checkpoint.turn,
    files,
    patch,
    more: moreWork(state, turn, 'diff'),
  };
}

export interface Applied {
  id: string;
  commit: string;
  checkout: string;
  /** The files that were written. Empty if the checkout held the change already, or the run changed nothing. */
  files: string[];
  /** Whether this commit passed the proof. */
  met: boolean;
  more?: string;
}

/** The checkout has the change by now, so a store that fails must not make the apply look failed. Returns a warning. */
async function recordApplied(journal: Journal, commit: string): Promise<string | undefined> {
  try {
    journal.emit({ type: 'applied', commit });
    await journal.flush();
    return undefined;
  } catch (error) {
    return `The change is applied, but pawl could not record that (${errorMessage(error)}). To record it, apply again.`;
  }
}

function commandToMergeByHand(
  repository: Repository,
  state: RunState,
  commit: string,
  turn: number | undefined,
): string {
  if (isHeld(repository, commit))
    return `pawl diff ${state.id}${turn === undefined ? '' : ` --turn ${turn}`} | git apply --3way`;
  // A plan's work is one commit for each feature.
  const since = state.subruns.plan ? `${state.spec.origin.base.slice(0, 12)}..` : '';
  return `git cherry-pick ${since}${commit.slice(0, 12)}`;
}

/** Applies the agent's change alone to the checkout that the run came from: all of it, or on a conflict none. */
export async function applyRun(host: Host, id: string, turn: number | undefined): Promise<Applied> {
  const journal = await Journal.open(host.store, id);
  await followMove(journal, host.env);
  const { origin, branch } = journal.state.spec;
  const ending = endingOf(journal.state);
  const { commit, judgement } = chooseCheckpoint(journal.state, turn);
  const checkout = await (await backendOf(journal.state.spec)).findCheckout(host, journal.state);
  if (!fs.existsSync(checkout))
    throw new OutsideError(
      `The checkout of run ${id} is no longer at ${origin.checkout}. Its work is on the branch ${branch}.`,
    );
  if (onlyJudges(journal.state.spec))
    throw new InputError(`Run ${id} only judged a change. To read that: pawl diff ${id}`);
  const offer = findOfferedChange(journal.state);
  if (offer) {
    const written = (await import('../steps/experiment/edit-config.ts')).applyOffer(checkout, offer);
    const more = await recordApplied(journal, commit);
    return { id, commit, checkout, files: written ? [offer.file] : [], met: true, more };
  }
  if (!kindOf(journal.state.spec).usesRepository)
    throw new InputError(`Run ${id} offers no change. To see why: pawl show ${id}`);
  const earlier = journal.state.work.checkpoints.find((each) => each.commit === journal.state.delivery.applied)?.commit;
  const repository = await repositoryOf(host, journal.state, [origin.base, commit, earlier ?? commit]);
  const overlaid = heldOverlay(repository, origin.localFiles?.secret);
  const seen = (work: string): Promise<string> => withOverlay(repository, overlaid, work);
  let from = await seen(origin.base);
  // A checkout that has the run's earlier work gets what has changed since, and so also loses what was taken back.
  if (earlier && earlier !== commit && (await holdsChange(repository, from, await seen(earlier))))
    from = await seen(earlier);
  const { files, conflicts, reason } = await applyChange(repository, from, await seen(commit));
  const pick = commandToMergeByHand(repository, journal.state, commit, turn);
  const { fixes } = origin;
  if (reason === 'conflict' && fixes && !(await holdsChange(repository, fixes.base, from)))
    throw new OutsideError(
      `Run ${id} fixes ${fixes.name}, and your checkout does not have that change as it was judged, so nothing was applied.\nCheck that change out and apply again, or merge by hand: ${pick}`,
    );
  if (reason)
    throw new OutsideError(
      explainRefusal(
        { reason, paths: conflicts },
        pick,
        ending?.outcome === 'met' && turn === undefined ? id : undefined,
      ),
    );
  const unrecorded = commit === origin.base ? undefined : await recordApplied(journal, commit);
  return {
    id,
    commit,
    checkout,
    files,
    met: ending?.outcome === 'met' && judgement?.proven === true,
    more: [moreWork(journal.state, turn, 'apply'), unrecorded].filter(Boolean).join('\n') || undefined,
  };
}
