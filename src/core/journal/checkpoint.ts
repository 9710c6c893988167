import type { Failure } from '../checks/result.ts';
import type { Score } from '../checks/score.ts';
import type { Change } from '../goal/scope.ts';
import type { EditKind } from '../protect/edit-kind.ts';

/**
 * - `test`: test source. `fixture`: data and snapshots that tests compare with.
 * - `config`: a runner's configuration or hook, or a path that the user protected.
 * - `judge`: a script, package script or make target that a check runs.
 */
export type ProtectedKind = 'test' | 'fixture' | 'config' | 'judge';

export interface ProtectedEdit {
  path: string;
  kind: ProtectedKind;
  status: Change['status'];
  /** In a mixed file, the protected keys that changed. */
  keys?: string[];
  /** It only adds lines. */
  onlyAdds: boolean;
  /** For a whole file that was changed, and is no fixture. */
  nature?: EditKind;
}

export interface Snapshot {
  commit: string;
  tree: string;
}

/** A state of the worktree. The first is the base, and the worktree is always at the last. */
export interface Checkpoint extends Snapshot {
  turn: number;
  /** What made it: the start, an agent's call, pawl going back or undoing protected edits, or a person's approval. */
  cause: 'start' | 'turn' | 'rollback' | 'restore' | 'approval';
  /** For a `turn` that was no call of this run's agent. */
  by?: 'candidate' | 'features' | 'person';
  /** Against the base. */
  changes: Change[];
  /** The files that differ from the checkpoint before. */
  touched: string[];
  /** Changes that were undone: outside the scope, or made by a check. */
  dropped: { outOfScope: string[]; leftovers: string[] };
  /** Of a person's work from which something was dropped: a commit that has all of it. */
  whole?: string;
  /** Work inside submodules, which is not in the commit. */
  submodules?: KeptPatch[];
  protectedEdits: ProtectedEdit[];
  /** The same change with the protected files as they were at the start. */
  restored?: Snapshot;
  /** Tests from the start that stood in files which the goal may change, and has changed. */
  releasedTests?: string[];
  /** The same three, against the work of a plan's passed features. */
  sinceFeatures?: ProtectedFacts;
  judgement?: Ranking;
}

export interface KeptPatch {
  folder: string;
  /** The file that holds the patch. */
  patch: string;
  /** Its files, if it only adds some. They may turn out to be what the checks write. */
  added?: string[];
}

export type ProtectedFacts = Pick<Checkpoint, 'protectedEdits' | 'restored' | 'releasedTests'>;

export interface Refusal {
  kind: 'size' | 'protected' | 'vanished';
  reason: string;
}

/** What pawl concluded about a checkpoint. It is journaled, so later rules never rewrite an old run. */
export interface Ranking {
  /** Against the best checkpoint before it. Better and level make it the best. */
  rank: 'better' | 'level' | 'worse' | 'refused';
  /** It ranks better, or mended something and reached a failure not seen before. */
  progress: boolean;
  score: Score;
  /** The checks pass and the metrics hold. */
  green: boolean;
  /** The whole proof passed. */
  proven: boolean;
  /** All that fails is tests that the change added. */
  unfinished: boolean;
  refusal?: Refusal;
  /** The part of the proof that sent green work back. A broken feature sends any work back. */
  setback?: 'clean' | 'features' | 'holdout' | 'rejected' | 'no-verdict';
  /** The first of its `failing` failures. */
  failures: Failure[];
  failing: number;
  /** Equal for checkpoints that fail in the same way. */
  signature: string;
  /** Against the checkpoint before: how many failures went away, and what passed there and fails now. */
  fixed: number;
  broke: string[];
  excused: string[];
}

/** Whether a checkpoint with this ranking takes the place of the best one. */
export function becomesBest(ranking: Ranking | undefined): boolean {
  return ranking?.rank === 'better' || ranking?.rank === 'level';
}

/** Whether a checkpoint holds the work of a candidate or of a plan's features. */
export function isFromChild({ by }: Checkpoint): boolean {
  return by === 'candidate' || by === 'features';
}
