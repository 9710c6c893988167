import type { Failure } from '../checks/result.ts';
import type { Score } from '../checks/score.ts';
import type { TreeChange } from '../goal/scope.ts';
import type { Setback } from '../proof/setbacks.ts';
import type { EditKind } from '../protect/edit-kind.ts';
import type { Concern } from './concern.ts';

/**
 * - `test`: test source. `fixture`: data and snapshots that tests compare with.
 * - `config`: a runner's configuration or hook, or a path that the user protected.
 * - `judge`: a script, package script or make target that a check runs.
 */
export type ProtectedKind = 'test' | 'fixture' | 'config' | 'judge';

export interface ProtectedEdit {
  path: string;
  kind: ProtectedKind;
  status: TreeChange['status'];
  /** For a file that is protected by key, the protected keys that changed. */
  keys?: string[];
  /** Whether the edit only adds lines. */
  onlyAdds: boolean;
  /** Set for a changed file that is protected as a whole, except for a fixture. */
  nature?: EditKind;
}

export interface Snapshot {
  commit: string;
  tree: string;
}

/** A saved state of the worktree. The first checkpoint is the base, and the worktree is always at the last one. */
export interface Checkpoint extends Snapshot {
  turn: number;
  /**
   * What made the checkpoint. `rollback` goes back to the best one, and `restore` undoes edits to protected files.
   * `approval` and `unprotect` bring back a turn's work, because a person has accepted it or has lifted a protection.
   */
  cause: 'start' | 'turn' | 'rollback' | 'restore' | 'approval' | 'unprotect';
  /** Who did the work, for a `turn` that did not come from this run's own agent. */
  by?: 'candidate' | 'features' | 'person' | 'rebase' | 'outside';
  /** The files in which a rebase's conflicts are not resolved. */
  conflicts?: string[];
  /** The changes against the base. */
  changes: TreeChange[];
  /** The files that differ from the checkpoint before. */
  touched: string[];
  /** Changes that were undone: outside the scope, or made by a check. */
  dropped: { outOfScope: string[]; leftovers: string[] };
  /** If part of a person's work was dropped, a commit that has all of that work. */
  whole?: string;
  /** Work inside submodules, which is not in the commit. */
  submodules?: KeptPatch[];
  protectedEdits: ProtectedEdit[];
  /** The same change with the protected files as they were at the start. */
  restored?: Snapshot;
  /** Tests from the start that were in unprotected files which the change has edited. */
  releasedTests?: string[];
  /** `protectedEdits`, `restored` and `releasedTests` again, measured against the work of a plan's passed features. */
  sinceFeatures?: ProtectedFacts;
  judgement?: Ranking;
}

export interface KeptPatch {
  folder: string;
  /** The file that holds the patch. */
  patch: string;
  /** The patch's files, if it only adds files. They may turn out to be files that the checks write. */
  added?: string[];
}

export type ProtectedFacts = Pick<Checkpoint, 'protectedEdits' | 'restored' | 'releasedTests'>;

export interface ChangeRefusal {
  kind: 'size' | 'scope' | 'protected' | 'vanished';
  reason: string;
  /** The protected files to put back. Absent for all of them. */
  paths?: string[];
}

/** What pawl concluded about a checkpoint. It is stored in the journal, so new rules never change an old run. */
export interface Ranking {
  /** Compared with the best checkpoint so far. With `better` or `level`, this one becomes the best. */
  rank: 'better' | 'level' | 'worse' | 'refused';
  /** The checkpoint ranks better, or it fixed something and reached a failure that was not seen before. */
  progress: boolean;
  score: Score;
  /** The checks pass and the metrics hold. */
  green: boolean;
  /** The whole proof passed. */
  proven: boolean;
  /** Only tests that the change added fail. */
  unfinished: boolean;
  refusal?: ChangeRefusal;
  /** Those of the gates that the work has passed. */
  concerns?: Concern[];
  /** The gate that sent passing work back to the agent. `features` also applies to work that fails its checks. */
  setback?: Setback;
  /** The first failures. `failing` counts all of them. */
  failures: Failure[];
  failing: number;
  /** Equal for checkpoints that fail in the same way. */
  signature: string;
  /** `fixed` counts the failures that are gone since the previous checkpoint. `broke` names what newly fails. */
  fixed: number;
  broke: string[];
  excused: string[];
  /** One for each of the goal's metrics. */
  metrics?: MetricReading[];
}

/** Where a metric stands at one checkpoint. */
export interface MetricReading {
  /** For a noisy metric, the median of its samples. Without a value, `problem` says why. */
  value?: number;
  problem?: string;
  unit?: string;
  /** The value of the base. */
  start?: number;
  holds: boolean;
  /** The metric's part in the score. */
  gap: number;
  /** For a noisy metric: the range of its samples. */
  noise?: { samples: number; low: number; high: number };
  /** For a noisy metric: its value divided by the base's, with the 95% confidence interval. `isClear` if the samples show a gain or a loss. */
  change?: { ratio: number; low: number; high: number; isClear: boolean; baseSamples: number };
}

/** Whether a checkpoint with this ranking takes the place of the best one. */
export function becomesBest(ranking: Ranking | undefined): boolean {
  return ranking?.rank === 'better' || ranking?.rank === 'level';
}

/** Whether the work was refused for what it did to the tests or the checks. */
export function weakensChecks(ranking: Ranking | undefined): boolean {
  return ranking?.refusal?.kind === 'protected' || ranking?.refusal?.kind === 'vanished';
}

/** Whether a checkpoint holds the work of a candidate or of a plan's features. */
export function isFromChild({ by }: Checkpoint): boolean {
  return by === 'candidate' || by === 'features';
}

export function startCheckpoint({ commit, tree }: Snapshot): Checkpoint {
  const dropped = { outOfScope: [], leftovers: [] };
  return { commit, tree, turn: 0, cause: 'start', changes: [], touched: [], dropped, protectedEdits: [] };
}
