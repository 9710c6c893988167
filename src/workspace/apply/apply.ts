// Brings a change into a checkout, all or nothing. docs/reference/goals/apply.md describes the steps.
import fs from 'node:fs';
import type { ApplyRefusal, ApplyRefusalReason } from '../../core/git/apply/refusal.ts';
import { type FileChange, parseVersion } from '../../core/git/apply/versions.ts';
import { type Git, gitIn } from '../git/git.ts';
import { changesBetween, listFolders } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { draftEdits } from './contents.ts';
import { Converter } from './converter.ts';
import { openDiskView } from './disk.ts';
import { startGuard, withSignalsHeld } from './guard.ts';
import { type CheckoutView, inspectTargets, readIndex } from './inspect-checkout.ts';
import { type Move, makeMoves, undoMoves, type WorkFolder } from './moves.ts';
import { prepareMoves } from './prepare.ts';
import { chooseHome, claimWorkFolder, closeWorkFolder } from './work-folder.ts';

export interface ApplyResult {
  /**
   * The files that were written or removed. Empty if the checkout already had the change, or if the change was refused.
   */
  files: string[];
  /** The paths that block the change. If there are any, nothing was written. */
  conflicts: string[];
  /** Why those paths block the change. */
  reason?: ApplyRefusalReason;
}

interface Plan {
  files: string[];
  moves: Move[];
}

/**
 * Merges the change from `base` to `commit` into the checkout's files, and stages nothing.
 * `git` must run at the top of the checkout. The index, filters and merge drivers that it sees are used. No other git
 * reads the checkout's configuration.
 */
export async function applyChange(
  repository: Repository,
  base: string,
  commit: string,
  git: Git = gitIn(repository.checkout, repository.env),
): Promise<ApplyResult> {
  return withPlan(repository, { base, commit }, git, async (plan, workFolder, guard) => {
    if ('reason' in plan) return refused(plan);
    if (plan.moves.length === 0) return { files: [], conflicts: [] };
    await guard.ready;
    return withSignalsHeld(() => executePlan(workFolder, plan));
  });
}

/** Whether the checkout has all of the change already. */
export function holdsChange(repository: Repository, base: string, commit: string): Promise<boolean> {
  const git = gitIn(repository.checkout, repository.env);
  return withPlan(repository, { base, commit }, git, async (plan) => 'moves' in plan && plan.moves.length === 0);
}

async function withPlan<T>(
  repository: Repository,
  { base, commit }: { base: string; commit: string },
  git: Git,
  use: (plan: Plan | ApplyRefusal, workFolder: WorkFolder, guard: ReturnType<typeof startGuard>) => Promise<T>,
): Promise<T> {
  const root = fs.realpathSync(repository.checkout);
  const [differences, baseFolders, gitDir, ownObjects] = await Promise.all([
    changesBetween(repository, base, commit),
    listFolders(repository, base),
    git.text(['rev-parse', '--absolute-git-dir']),
    git.text(['rev-parse', '--path-format=absolute', '--git-path', 'objects']),
  ]);
  const changes = differences.map((difference) => ({
    path: difference.path,
    before: parseVersion(difference.entryBefore),
    after: parseVersion(difference.entry),
  }));
  const workFolder = await claimWorkFolder(root, chooseHome(root, gitDir));
  const guard = startGuard(workFolder);
  try {
    const checkout = { root, gitDir, git, disk: openDiskView(root), index: await readIndex(git), baseFolders };
    const converter = await Converter.open(checkout, workFolder.folder, [repository.objects, ownObjects]);
    return await use(await planChange(checkout, converter, workFolder, changes), workFolder, guard);
  } finally {
    await guard.release();
    // The guard has removed the work folder, unless the guard could not run.
    if (fs.existsSync(workFolder.folder)) closeWorkFolder(workFolder, undoMoves);
  }
}

/** Does all the work that is slow or can run out of disk space. It does not change the checkout. */
async function planChange(
  checkout: CheckoutView,
  converter: Converter,
  workFolder: WorkFolder,
  changes: readonly FileChange[],
): Promise<Plan | ApplyRefusal> {
  const targets = await inspectTargets(checkout, changes);
  if ('reason' in targets) return targets;
  const edits = await draftEdits(checkout, converter, targets);
  if ('reason' in edits) return edits;
  if (edits.length === 0) return { files: [], moves: [] };
  const deleted = changes.filter((change) => change.before && !change.after).map((change) => change.path);
  const moves = prepareMoves(checkout, workFolder, edits, deleted);
  if ('reason' in moves) return moves;
  const edited = new Set(edits.map((edit) => edit.path));
  return { files: changes.map((change) => change.path).filter((file) => edited.has(file)), moves };
}

function executePlan(workFolder: WorkFolder, { files, moves }: Plan): ApplyResult {
  try {
    const edited = makeMoves(workFolder, moves);
    return edited.length > 0 ? refused({ reason: 'edited', paths: edited }) : { files, conflicts: [] };
  } finally {
    // If all moves succeeded, their record is gone, and this undoes nothing.
    closeWorkFolder(workFolder, undoMoves);
  }
}

function refused({ reason, paths }: ApplyRefusal): ApplyResult {
  return { files: [], conflicts: paths, reason };
}
