import type { Assessment } from '../../checks/assessment.ts';
import type { CheckResult, Failure } from '../../checks/result.ts';
import type { Checkpoint, Ranking } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import type { TreeFacts } from '../../journal/facts.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';

/** One condition that work must meet before a run ends as `met`. `./index.ts` has the gates in their order. */
export interface ProofGate<Part extends string = never> {
  /**
   * The work that the gate looks at.
   * - `any`: every checkpoint, even one that fails its checks.
   * - `whole`: work that is proven in its own run. A plan's feature is not: it is proven as part of its parent's work.
   * - `change`: whole work that differs from the base.
   */
  appliesTo: 'any' | 'whole' | 'change';
  /** A step that finds out more, the reason why the work does not pass, or undefined if it does. */
  next(input: GateInput): Step | GateFailure | undefined;
  /** What the gate found that may be honest. Empty until the gate has its facts. */
  concerns?(input: GateInput): Concern[];
  /** A person who resumes a run may have fixed something outside the tree. Returns the facts to forget or change. */
  afterResume?(facts: TreeFacts): TreeFacts;
  /** For a gate that has a row in the proof that people read. */
  evidence?: {
    /** The row's name in `--json`. */
    part: Part;
    label: string;
    /** Rows are shown from the lowest position up, which is not the order in which gates run. */
    position: number;
    /** Undefined leaves the row out. */
    describe(state: RunState, checkpoint: Checkpoint, concerns: readonly Concern[]): GateEvidence | undefined;
  };
}

export interface GateInput {
  state: RunState;
  /** The latest checkpoint, which is the work to prove. */
  head: Checkpoint;
  facts: TreeFacts;
  results: CheckResult[];
  assessment: Assessment;
}

/** `../setbacks.ts` lists the setbacks. With no field set, the work is simply not done yet, and the run goes on. */
export interface GateFailure extends Pick<Ranking, 'refusal' | 'setback'> {
  /** Failures to show beside those of the goal's checks. */
  failures?: Failure[];
}

export interface GateEvidence {
  /** `none` is for a part that this goal does not have, `pending` for one that the proof did not reach. */
  status: 'passed' | 'failed' | 'waived' | 'none' | 'pending';
  detail: string;
}

export const NOT_REACHED: GateEvidence = { status: 'pending', detail: 'Not reached.' };
