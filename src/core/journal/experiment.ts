// An eval or a tuning is a run that only reports. Its work is trials: replays of past runs, under two configurations.

import type { Budget, Goal } from '../goal/goal.ts';
import type { Lesson } from '../learning/lesson.ts';
import type { Usage } from './agent.ts';

export const ARMS = ['baseline', 'candidate'] as const;
export type Arm = (typeof ARMS)[number];

/** What a configuration changes in each case. The checks, the scope and the verifier are not among it. */
export interface Variant extends Pick<Goal, 'guidance' | 'lessons' | 'skills' | 'context'> {
  label: string;
  agent?: string[];
  repair?: string[];
  budget?: Partial<Budget>;
}

export interface Experiment {
  /** The ids of the runs to replay. */
  cases: string[];
  repeats: number;
  concurrency: number;
  /** Every trial is confined, and not only those of cases that were. */
  sandbox: boolean;
  baseline: Variant;
  /** In a tuning, an agent proposes it. */
  candidate?: Variant;
  tuning?: Tuning;
}

/** All that the proposer is told. None of it comes from the cases. */
export interface Tuning {
  /** The file whose keys may change, relative to the checkout. */
  file: string;
  loop?: string;
  /** How many runs it learns from, and what went wrong in them. */
  seen: number;
  modes: { signature: string; runs: number; examples: string[]; details: string[]; endedWell: boolean }[];
  present: { agent: string[]; patience: number; turns: number; guidance?: string; lessons: string[] };
  /** The file says `lessons: false`, so a lesson would win its trials and then never be used. */
  lessonsOff?: true;
  /** Agents that a person has named for a ladder, beside the present ones. */
  agents: string[];
  /** What earlier tunings tried in vain. */
  tried: string[];
}

export type ConfigChange =
  | { kind: 'prompt'; text: string }
  | { kind: 'lesson'; lesson: Lesson }
  | { kind: 'ladder'; agents: string[] }
  | { kind: 'patience'; turns: number };

/** A key of a file, and what is written there now. */
export interface Setting {
  path: string[];
  value: string | number | string[];
  was?: string;
}

export interface ProposedChange {
  change: ConfigChange;
  why: string;
  /** Relative to the checkout. A lesson has no settings. */
  file: string;
  settings: Setting[];
  patch: string;
}

export interface Trial {
  case: string;
  arm: Arm;
  round: number;
  /** Its own run, and the PAWL_HOME in which that is. */
  run?: string;
  home?: string;
  /** `void`: the case cannot be replayed. `halted`: the agent's account would not serve, and it is to be tried again. */
  result: 'passed' | 'failed' | 'void' | 'halted';
  reason: string;
  turns: number;
  usage: Usage;
}

export interface Estimate {
  value: number;
  /** The 95% interval. That of a single amount has no upper end. */
  low: number;
  high: number | null;
}

export interface ArmResult {
  label: string;
  trials: number;
  passed: number;
  passRate: Estimate | null;
  /** For one trial. Null unless every trial reported it. */
  costUsd: Estimate | null;
  tokens: Estimate | null;
  costPerPassUsd: number | null;
}

/** The candidate less the baseline. `p` is the chance of so large a difference between equals. */
export interface ArmDifference {
  value: number;
  p: number;
  verdict: 'better' | 'worse' | 'noise';
}

export interface Evaluation extends Record<Arm, ArmResult> {
  /** How many trials had ended when it was made. */
  of: number;
  passRate: ArmDifference | null;
  /** In dollars, or in tokens where those alone are known. */
  cost: (ArmDifference & { unit: 'costUsd' | 'tokens' }) | null;
  cases: ({ run: string; trials: number; void?: string } & Record<Arm, number>)[];
}

/** What the events of an experiment come to. */
export interface ExperimentState {
  trials: Trial[];
  evaluation?: Evaluation;
  proposed?: ProposedChange;
  /** Why each answer of the proposer was not taken. */
  refusals: string[];
  /** Why the proposer would change nothing. */
  declined?: string;
}
