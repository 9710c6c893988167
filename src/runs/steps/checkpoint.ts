import fs from 'node:fs';
import path from 'node:path';
import { commitMessageOf, reusableCommit } from '../../core/git/message.ts';
import { filterChanges, touchedBetween } from '../../core/goal/filter-changes.ts';
import { inScope } from '../../core/goal/scope.ts';
import type { Checkpoint, KeptPatch, Snapshot } from '../../core/journal/checkpoint.ts';
import type { Rebase } from '../../core/journal/rebase.ts';
import { bestOf, headOf, isHeldByPerson, lastTurnCall, parentCommitOf } from '../../core/journal/selectors.ts';
import type { Step } from '../../core/journal/steps.ts';
import { notesGivenToChild } from '../../core/run/subruns/goals.ts';
import {
  featureResults,
  featuresAsGoal,
  featuresBase,
  passedFeatureChecks,
} from '../../core/run/subruns/passed-features.ts';
import { formatList } from '../../core/shared/text.ts';
import { isHeld } from '../../workspace/git/held-commits.ts';
import { changesBetween, commitTree, type Difference, editTree, type TreeEdit } from '../../workspace/git/objects.ts';
import { readSubmodules } from '../../workspace/submodules/records.ts';
import { type SubmoduleWork, undoSubmoduleWork } from '../../workspace/submodules/work.ts';
import { captureWork, moveTo, setFiles, showCommit } from '../../workspace/worktrees/contents.ts';
import { editedCopies, restoreCopies } from '../../workspace/worktrees/copies.ts';
import { saveOwnRefs } from '../../workspace/worktrees/private-repository.ts';
import type { Worktree } from '../../workspace/worktrees/worktree.ts';
import { nextFile, type RunContext, type StepContext, warn } from '../context.ts';
import { saveCommit } from '../exec/commits.ts';
import { findUnresolved } from '../exec/conflicts.ts';
import { findProtectedEdits } from '../exec/protected-edits.ts';
import { agentWorktree } from '../exec/worktrees.ts';
import { Journal } from '../journal.ts';
import { checkScriptsOfFeatures } from '../lifecycle/inspect-checks.ts';
import { regenerateFiles } from '../services/regenerate.ts';

const NOTHING_DROPPED: Checkpoint['dropped'] = { outOfScope: [], leftovers: [] };
const DROPPED_NAMED = 100;

/**
 * Commits what the agent left, except for what may not be delivered. Every checkpoint is one commit on top of the base,
 * so a delivered branch holds the proven change and nothing from the turns that were refused.
 */
export async function checkpoint(step: StepContext): Promise<void> {
  const { context } = step;
  const { journal, repository } = context;
  const { state } = journal;
  const { worktree } = agentWorktree(context);
  const turn = lastTurnCall(state)?.turn ?? 0;
  const commitOf = async (tree: string): Promise<string> =>
    reusableCommit(state, tree) ?? commitTree(repository, tree, parentCommitOf(state), commitMessageOf(state));

  const edited = editedCopies(worktree, state.spec.origin.localFiles?.large);
  if (isHeldByPerson(state)) {
    keepPersonsRefs(context, worktree);
    keepPersonsFiles(context, worktree, edited);
  }
  const large = await restoreCopies(worktree, edited);
  await regenerateFiles(step, agentWorktree(context));
  const written = new Set(state.work.leftovers);
  const captured = await captureWork(worktree, (file) => written.has(file));
  const allowed = inScope(state.spec.goal);
  const submodules = captured.inSubmodules
    .filter(({ files }) => files.some(allowed))
    .map((work) => keepPatch(context, work));
  const offLimits = captured.inSubmodules.flatMap(({ files }) => (files.some(allowed) ? [] : files));
  let { tree } = captured;
  let [changes, commit] = await Promise.all([changesBetween(repository, state.spec.origin.tree, tree), commitOf(tree)]);
  const pointers = readSubmodules(worktree).map((submodule) => submodule.commit);
  const { kept, carried, outOfScope, leftovers } = filterChanges(state, changes, pointers);
  const whole = isHeldByPerson(state) && outOfScope.length + leftovers.length > 0 ? commit : undefined;
  if (whole) await saveCommit(context, { commit: whole, tree }, changes);
  if (kept.length < changes.length) {
    const undo = ({ path, entryBefore }: Difference): TreeEdit => ({ path, entry: entryBefore });
    tree = await editTree(repository, tree, [...carried, ...outOfScope, ...leftovers].map(undo));
    changes = kept;
    commit = await commitOf(tree);
  }
  if (captured.inSubmodules.length > 0) await undoSubmoduleWork(worktree);
  if (tree !== captured.tree) await setFiles(worktree, tree);
  await showCommit(worktree, commit);
  const paths = (dropped: Difference[]): string[] => dropped.slice(0, DROPPED_NAMED).map(({ path }) => path);
  await record(
    context,
    {
      commit,
      tree,
      turn,
      cause: 'turn',
      ...(isHeldByPerson(state) && { by: 'person', whole }),
      dropped: {
        outOfScope: [...paths(outOfScope), ...[...offLimits, ...large].slice(0, DROPPED_NAMED)],
        leftovers: paths(leftovers),
      },
      ...(submodules.length > 0 && { submodules }),
    },
    changes,
  );
}

/** The worktree's repository is deleted with the worktree, and a person may have left branches or a stash in it. */
function keepPersonsRefs(context: RunContext, worktree: Worktree): void {
  const copy = nextFile(context, 'takeover.git');
  if (saveOwnRefs(worktree, copy))
    warn(context, `The branches, tags and stash that you made in the worktree are kept in the repository ${copy}.`);
}

/** Large untracked files are never committed, so a person's edits to them are kept with the run's logs. */
function keepPersonsFiles(context: RunContext, { root }: Worktree, edited: readonly string[]): void {
  const files = edited.filter((file) => fs.existsSync(path.join(root, file)));
  if (files.length === 0) return;
  const folder = nextFile(context, 'takeover-files');
  for (const file of files) fs.cpSync(path.join(root, file), path.join(folder, file), { recursive: true });
  warn(context, `Your edits to ${formatList(files, 10)} are in no commit. They are kept in ${folder}.`);
}

function keepPatch(context: RunContext, { folder, patch, files, onlyAdds }: SubmoduleWork): KeptPatch {
  const file = nextFile(context, `submodule-${folder.replace(/[^\w-]+/g, '-').slice(0, 60)}.patch`);
  fs.writeFileSync(file, patch, { mode: 0o600 });
  return { folder, patch: file, added: onlyAdds ? files : undefined };
}

/** Puts the worktree back to an earlier checkpoint, or to the latest without its edits to protected files. */
export async function rewind({ context }: StepContext, step: Extract<Step, { kind: 'rewind' }>): Promise<void> {
  const { state } = context.journal;
  const { cause, paths } = step;
  const snapshot = paths ? await withFilesOf(context, step.snapshot, paths) : step.snapshot;
  await moveTo(agentWorktree(context).worktree, snapshot.commit);
  const source = cause === 'unprotect' && state.work.checkpoints.findLast(({ commit }) => commit === snapshot.commit);
  const { turn } = source || (cause === 'rollback' ? bestOf(state) : headOf(state));
  const changes = await changesBetween(context.repository, state.spec.origin.tree, snapshot.tree);
  await record(context, { ...snapshot, turn, cause, dropped: NOTHING_DROPPED }, changes);
}

/** The latest checkpoint, with these files as they are in `source`. */
async function withFilesOf(
  { repository, journal }: RunContext,
  source: Snapshot,
  paths: readonly string[],
): Promise<Snapshot> {
  const { state } = journal;
  const head = headOf(state);
  const differences = await changesBetween(repository, head.tree, source.tree);
  const taken = differences.filter(({ path }) => paths.includes(path));
  if (taken.length === differences.length || taken.length === 0) return source;
  const tree = await editTree(repository, head.tree, taken);
  return { tree, commit: await commitTree(repository, tree, parentCommitOf(state), commitMessageOf(state)) };
}

/**
 * Takes a candidate's or the features' work as this run's, which then goes through its checks and proof. Each feature keeps
 * its commit, unless one of them may hold a secret.
 */
export async function adopt(
  { context }: StepContext,
  { child, snapshot }: Extract<Step, { kind: 'adopt' }>,
): Promise<void> {
  const { journal, repository, store, agentWorktree } = context;
  const { state } = journal;
  const turn = lastTurnCall(state)?.turn ?? 0;
  const { tree } = snapshot;
  const source = (await Journal.open(store, child)).state;
  const known = state.work.checkpoints.findLast((earlier) => earlier.tree === tree)?.commit;
  const isUsable = !isHeld(repository, snapshot.commit) && !state.spec.assignment?.rebase;
  const commit =
    known ??
    (isUsable ? snapshot.commit : await commitTree(repository, tree, parentCommitOf(state), commitMessageOf(state)));
  if (agentWorktree) await moveTo(agentWorktree.worktree, commit);
  const by = source.spec.parent?.kind === 'candidate' ? 'candidate' : 'features';
  // A candidate ran the same checks on the same base, so its results can be reused.
  for (const [seen, facts] of Object.entries(by === 'candidate' ? source.work.facts : {})) {
    const wanted =
      seen === tree || source.work.checkpoints.some((each) => each.tree === tree && each.restored?.tree === seen);
    if (wanted && seen !== state.spec.origin.tree) journal.emit({ type: 'facts-taken', tree: seen, facts });
  }
  if (by === 'features') {
    const judges = await checkScriptsOfFeatures(repository, state, passedFeatureChecks(state), commit);
    journal.emit({ type: 'features-taken', tree, judges, results: featureResults(source, { commit, tree }) });
  }
  await record(
    context,
    { commit, tree, turn, cause: 'turn', by, dropped: NOTHING_DROPPED },
    await changesBetween(repository, state.spec.origin.tree, tree),
    notesGivenToChild(state, source),
  );
}

/** Makes a rebase's work, with its conflicts, the first checkpoint on the new base. */
export async function bringWork({ context }: StepContext): Promise<void> {
  const { state } = context.journal;
  const { work } = state.rebase.current as Rebase;
  await moveTo(agentWorktree(context).worktree, work.commit);
  const turn = lastTurnCall(state)?.turn ?? 0;
  const changes = await changesBetween(context.repository, state.spec.origin.tree, work.tree);
  await record(context, { ...work, turn, cause: 'turn', by: 'rebase', dropped: NOTHING_DROPPED }, changes);
}

/** Makes work from outside the latest checkpoint, whole. */
export async function takeWork({ context }: StepContext, step: Extract<Step, { kind: 'take-work' }>): Promise<void> {
  const { journal, repository } = context;
  const { state } = journal;
  const { snapshot } = step;
  const turn = lastTurnCall(state)?.turn ?? 0;
  const by = state.spec.outside?.kind === 'conversation' ? undefined : 'outside';
  const changes = await changesBetween(repository, state.spec.origin.tree, snapshot.tree);
  await record(context, { ...snapshot, turn, cause: 'turn', by, dropped: NOTHING_DROPPED }, changes);
}

async function record(
  context: RunContext,
  made: Snapshot & Pick<Checkpoint, 'turn' | 'cause' | 'dropped' | 'by' | 'whole' | 'submodules'>,
  differences: Difference[],
  notesGiven?: number,
): Promise<void> {
  const { journal, repository } = context;
  const { state } = journal;
  const changes = differences.map(({ entryBefore: _, ...change }) => change);
  const message = commitMessageOf(state);
  const facts = await findProtectedEdits(repository, state, made.tree, differences, message);
  const featuresStart = made.by === 'features' ? undefined : featuresBase(state);
  const since = featuresStart && (await changesBetween(repository, featuresStart.tree, made.tree));
  const sinceFeatures =
    featuresStart &&
    since &&
    (await findProtectedEdits(repository, featuresAsGoal(state, featuresStart), made.tree, since, message));
  const restored = [facts.restored, sinceFeatures?.restored].filter((snapshot) => snapshot !== undefined);
  await saveCommit(context, made, changes);
  for (const snapshot of restored) await saveCommit(context, snapshot);
  const fresh = [made, ...restored]
    .map(({ commit }) => commit)
    .filter((commit) => !state.work.checkpoints.some((each) => each.commit === commit));
  const touched = touchedBetween(headOf(state).changes, changes);
  const conflicts = await findUnresolved(repository, state, made.tree);
  const checkpoint = { ...made, ...facts, sinceFeatures, changes, touched, conflicts };
  await context.backend.shareCheckpoint(context, fresh, () =>
    journal.emit({ type: 'checkpointed', notesGiven, checkpoint }),
  );
}
