// What an audit finds, as `pawl audit --json` prints it.
import type { Stage } from '../../goal/goal.ts';
import type { Level } from '../../loops/loop.ts';

export type Status = 'yes' | 'partly' | 'no';

export interface Rating {
  status: Status;
  why: string;
}

/** `broken` could not be run to its end. */
export type Health = 'green' | 'red' | 'flaky' | 'broken' | 'not-run';

/** `blind` noticed no wrong result. `unknown` met no fault that counts. */
export type Sight = 'notices' | 'weak' | 'blind' | 'unknown';

/** `unloadable` only kept the code from loading or compiling, and `unsteady` did not fail twice. Neither counts. */
export type Reaction = 'failed' | 'crashed' | 'hung' | 'missed' | 'unloadable' | 'unsteady';

export interface Tally {
  verdict: Sight;
  /** The faults that count. */
  planted: number;
  noticed: number;
}

export interface CheckReport extends Tally {
  name: string;
  command: string;
  stage: Stage;
  health: Health;
  /** Why it is red or broken, or was not run. */
  note?: string;
  /** Of each run on the code as it stands. */
  ms: number[];
  tests: number;
  failing: string[];
  flaky: string[];
  /** Only a test check that can judge faults is tried in the sandbox. */
  sandbox?: { status: 'works' | 'fails' | 'unavailable'; note?: string };
}

export interface FaultReport {
  kind: 'logic' | 'syntax';
  file: string;
  line: number;
  before: string;
  after: string;
  /** The most telling of `reactions`. */
  reaction: Reaction;
  /** By the command of the check. */
  reactions: Record<string, Reaction>;
}

export interface Lack {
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
  lacks: Lack[];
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
  /** Of the test checks together. */
  tests: Tally;
  checksFrom: 'flags' | 'files' | 'discovery';
  checks: CheckReport[];
  faults: FaultReport[];
  loopFiles: LoopFileReport[];
  next: NextStep[];
  warnings: string[];
}
