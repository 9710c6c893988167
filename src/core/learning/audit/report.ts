// What an audit finds, as `pawl audit --json` prints it.
import type { Stage } from '../../goal/goal.ts';
import type { Level } from '../../loops/loop.ts';

export type RatingStatus = 'yes' | 'partly' | 'no';

export interface Rating {
  status: RatingStatus;
  why: string;
}

/** `broken`: the check could not be run to its end. */
export type CheckHealth = 'green' | 'red' | 'flaky' | 'broken' | 'not-run';

/** `blind`: the check noticed no wrong result. `unknown`: no planted fault counted. */
export type DetectionVerdict = 'notices' | 'weak' | 'blind' | 'unknown';

/**
 * How a check reacted to a planted fault. Two reactions do not count: `unloadable` (the fault only kept the code from
 * loading or compiling) and `unsteady` (the failure did not repeat).
 */
export type Reaction = 'failed' | 'crashed' | 'hung' | 'missed' | 'unloadable' | 'unsteady';

export interface FaultCounts {
  verdict: DetectionVerdict;
  /** How many planted faults count. */
  planted: number;
  noticed: number;
}

export interface CheckReport extends FaultCounts {
  name: string;
  command: string;
  stage: Stage;
  health: CheckHealth;
  /** Why the check is red or broken, or was not run. */
  note?: string;
  /** The duration of each run on the unchanged code. */
  ms: number[];
  tests: number;
  failing: string[];
  flaky: string[];
  /** Set only for a test check that can show planted faults. No other check is tried in the sandbox. */
  sandbox?: { status: 'works' | 'fails' | 'unavailable'; note?: string };
}

export interface FaultReport {
  kind: 'logic' | 'syntax';
  file: string;
  line: number;
  before: string;
  after: string;
  /** The most informative of `reactions`. */
  reaction: Reaction;
  /** Each check's reaction, by the check's command. */
  reactions: Record<string, Reaction>;
}

export interface LoopGap {
  kind:
    | 'invalid'
    | 'halted'
    | 'checks'
    | 'blind-checks'
    | 'sandbox'
    | 'verifier'
    | 'trigger'
    | 'never-fired'
    | 'daily'
    | 'scope'
    | 'branches'
    | 'notify';
  what: string;
  fix: string;
}

export interface LoopFileReport {
  name: string;
  file: string;
  level?: Level;
  lacks: LoopGap[];
}

export interface NextStep {
  why: string;
  /** A command, or an edit. */
  do: string;
}

export interface Audit {
  repository: string;
  /** The furthest stage whose status is `yes`. */
  stage: Stage | null;
  stages: Record<Stage, Rating>;
  loops: Record<'agent' | 'verification' | 'eventDriven' | 'selfImproving', Rating>;
  /** The totals of all test checks. */
  tests: FaultCounts;
  checksFrom: 'flags' | 'files' | 'discovery';
  checks: CheckReport[];
  faults: FaultReport[];
  loopFiles: LoopFileReport[];
  next: NextStep[];
  warnings: string[];
}
