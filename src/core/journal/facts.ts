import type { CheckResult } from '../checks/result.ts';
import type { ApprovalReason } from './approval-reason.ts';
import type { Concern, Ruling } from './concern.ts';
import type { ChangeReading } from './reading.ts';

/** What is known about a tree. Facts belong to trees so that no suite runs twice on the same one. */
export interface TreeFacts {
  /** The checks' results in the agent's worktree. */
  worktree?: CheckResult[];
  /** The checks' results on a clean checkout. */
  clean?: CheckResult[];
  /** Set after a resume: a person may have fixed something outside the tree, so failed checks should run again. */
  stale?: boolean;
  /** The metrics in repeated runs of the checks on this tree. */
  samples?: Sample[];
  /** By another tree: samples of that one and of this one, taken in turns. */
  pairs?: Record<string, SamplePair[]>;
  failedHoldouts?: number[];
  /** The results of a plan's passed features, by command, as the last feature's run saw them. */
  featuresSeen?: Record<string, CheckResult>;
  /** The results of a plan's passed features, by command, on a clean checkout. */
  featuresClean?: Record<string, CheckResult>;
  reading?: ChangeReading;
  /** The results of the edited test files in their old form, on this tree's code. */
  oldTests?: CheckResult[] | 'inconclusive';
  /** The suppressions and the edits to test support without which the checks fail. */
  neededAids?: Concern[];
  /** The change's new tests that fail on the base. With `baseUntried`, they could not be run there. */
  failOnBase?: string[];
  baseUntried?: true;
  /** A test that asserts nothing fails on the base, so it may be there to show that the code no longer crashes. */
  crashesOnBase?: true;
  /** What went from red to green, run again: `runs` times on this tree, and also on the base. */
  repeats?: { runs: number; passOnBase: string[]; failAgain: string[] };
  /** `untried` counts the faults for which there was no time. */
  faults?: { planted: PlantedFault[]; untried: number };
  secrets?: SecretFinding[];
  verdict?: Verdict;
  /** How many calls of the verifier gave no verdict. */
  silences?: number;
  /** The reasons for approval that a person has accepted. */
  waived?: ApprovalReason['kind'][];
}

/** The values of one run, by the metric's name. */
export type Sample = Record<string, number>;

export interface SamplePair {
  before: Sample;
  after: Sample;
}

export interface Verdict {
  verdict: 'approve' | 'reject';
  reasons: string[];
  /** True if parts of the goal are missing, and false if they are present but wrong. */
  missing: boolean;
  constraints: { constraint: string; kept: boolean; why: string }[];
  /** By `concernKey`. */
  rulings?: Record<string, Ruling>;
}

export interface PlantedFault {
  file: string;
  line: number;
  before: string;
  after: string;
  noticed: boolean;
}

export interface SecretFinding {
  path: string;
  line: number;
  rule: string;
  /** The secret's position in the file. A later process reads the secret from there, so it is never stored. */
  span?: [from: number, to: number];
}
