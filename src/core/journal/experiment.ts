// An eval or a tuning changes no code. It runs trials: replays of past runs under two configurations.

import type { Budget, Goal } from '../goal/goal.ts';
import type { Lesson } from '../learning/lesson.ts';
import type { Usage } from './agent.ts';

export const ARMS = ['baseline', 'candidate'] as const;
export type Arm = (typeof ARMS)[number];

/** What a configuration changes in each case. It cannot change the checks, the scope or the verifier. */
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
  /** Whether every trial runs in the sandbox, and not only the trials of cases that did. */
  sandbox: boolean;
  baseline: Variant;
  /** Absent in a tuning, where an agent proposes the candidate. */
  candidate?: Variant;
  tuning?: Tuning;
}

/** All that the proposer is told. None of it comes from the cases. */
export interface Tuning {
  /** The file whose keys may change, relative to the checkout. */
  file: string;
  loop?: string;
  /** How many runs the proposer learns from. `modes` says what went wrong in them. */
  seen: number;
  modes: { signature: string; runs: number; examples: string[]; details: string[]; endedWell: boolean }[];
  present: { agent: string[]; patience: number; turns: number; guidance?: string; lessons: string[] };
  /** Set if the file says `lessons: false`. A lesson could then win its trials and never be used. */
  lessonsOff?: true;
  /** Agents that a person has allowed for a ladder, in addition to the present ones. */
  agents: string[];
  /** The changes that earlier tunings tried without success. */
  tried: string[];
}

export type ConfigChange =
  | { kind: 'prompt'; text: string }
  | { kind: 'lesson'; lesson: Lesson }
  | { kind: 'ladder'; agents: string[] }
  | { kind: 'patience'; turns: number };

/** A key of a file with its new value. `was` is the text that the file has there now. */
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
  /** The id of the trial's run. `home` is the PAWL_HOME that holds it. */
  run?: string;
  home?: string;
  /**
   * `void`: the case cannot be replayed. `halted`: a rate limit or a failed login ended the trial, so it is retried.
   */
  result: 'passed' | 'failed' | 'void' | 'halted';
  reason: string;
  turns: number;
  usage: Usage;
}

export interface Estimate {
  value: number;
  /** `low` and `high` are the 95% interval. An estimate from a single value has no upper end. */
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

/** The candidate minus the baseline. `p` is the chance of so large a difference if the two were equally good. */
export interface ArmDifference {
  value: number;
  p: number;
  verdict: 'better' | 'worse' | 'noise';
}

export interface Evaluation extends Record<Arm, ArmResult> {
  /** How many trials had ended when this was computed. */
  of: number;
  passRate: ArmDifference | null;
  /** In dollars, or in tokens if only tokens are known. */
  cost: (ArmDifference & { unit: 'costUsd' | 'tokens' }) | null;
  cases: ({ run: string; trials: number; void?: string } & Record<Arm, number>)[];
}

/** What the events of an experiment add up to. */
export interface ExperimentState {
  trials: Trial[];
  evaluation?: Evaluation;
  proposed?: ProposedChange;
  /** Why each of the proposer's answers was refused. */
  refusals: string[];
  /** Why the proposer would change nothing. */
  declined?: string;
}
