import type { McpServer, Role } from '../journal/agent.ts';
import type { Lesson } from '../learning/lesson.ts';
import type { BrowserCheck } from './browser.ts';

/** Stages run in this order, and a stage runs only when those before it pass. */
export const STAGES = ['static', 'test', 'live'] as const;
export type Stage = (typeof STAGES)[number];

export interface Check {
  /** The command, unless the user gave a name. */
  name: string;
  /** Of a browser check, the command that starts its app, or nothing. */
  run: string;
  stage: Stage;
  /** A glob for report files that it writes. */
  report?: string;
  /** Its failure goes to a person, not to the repairer. */
  judgement?: boolean;
  /** Ids of the acceptance criteria that it stands for. */
  covers?: string[];
  /** A pause before the first try, for a change to take effect somewhere. */
  waitMs?: number;
  /** It is tried again until it passes or `forMs` has gone by. */
  retry?: { forMs: number; everyMs: number };
  /** It opens a page in a browser. */
  browser?: BrowserCheck;
  /** It is that of a plan's feature which has passed. */
  held?: boolean;
  /** The command goes on after its tests, so something is left unrun when they fail. */
  continuesAfterTests?: boolean;
}

/** A command, or a check that was written out as a table. */
export type Holdout = string | Check;

export function holdoutAsCheck(holdout: Holdout): Check {
  return typeof holdout === 'string' ? { name: holdout, run: holdout, stage: 'test' } : holdout;
}

export type Comparison = '>=' | '>' | '<=' | '<' | '==';

export interface Metric {
  name: string;
  comparison: Comparison;
  target: number;
}

export interface Criterion {
  id: string;
  text: string;
}

export interface Budget {
  turns: number;
  patience: number;
  timeMs: number;
  /** The time of all calls but the verifier's. */
  agentMs?: number;
  tokens: number;
  /** Null where a subscription pays and the user set no cap. */
  costUsd: number | null;
  files: number;
  lines: number;
}

/** A run's contract, with every default filled in. Globs are relative to the repository's root. */
export interface Goal {
  text: string;
  checks: Check[];
  holdouts: Holdout[];
  metrics: Metric[];
  criteria: Criterion[];
  knownRed: string[];
  constraints: string[];
  agent: string;
  repair: string;
  verifier: string | null;
  reporter?: string;
  planner?: string;
  /** Absent where there is no fan-out, or the smallest change is to win. */
  judge?: string;
  /** The roles that have more than one agent, from the first up. */
  ladders?: Partial<Record<Role, string[]>>;
  plan?: true | 'review';
  fanout?: number;
  /** The candidates' agents and approaches, taken in turn. */
  candidates?: string[];
  approaches?: string[];
  /** How many helpers its agents may start. */
  children?: number;
  /** How to work, for every agent but the verifier and the judge. */
  guidance?: string;
  lessons?: Lesson[];
  /** As they were when the run began. `folder` has the run's copy of a skill's other files. */
  skills?: { name: string; text: string; folder?: string }[];
  context?: { name: string; text: string }[];
  mcp?: Record<string, McpServer>;
  /** A SKILL.md for the verifier to follow, as it was when the run began. */
  verifierSkill?: { name: string; text: string };
  /** Empty allows every path. */
  allow: string[];
  /** More lists like `allow`, each of which must allow a path too. */
  within?: string[][];
  deny: string[];
  protect: string[];
  unprotect: string[];
  review: string[];
  setup?: string;
  budget: Budget;
  turnTimeoutMs: number;
  checkTimeoutMs: number;
  idleTimeoutMs: number;
  onLimit: 'wait' | 'stop';
  maxWaitMs: number;
  /** Variables that commands get, though they would be withheld. */
  env?: string[];
  /** Paths that commands may read, though they would be hidden. */
  expose?: string[];
  /** Without the default confinement. `sandbox` beats it. */
  unconfined?: boolean;
  /** For a trial: the store of its experiment, which is hidden like its own. */
  outerHome?: string;
  sandbox?: SandboxSettings;
}

export interface SandboxSettings {
  network: boolean;
  write: string[];
  read: string[];
  hide: string[];
  env: string[];
}

export const DEFAULT_SANDBOX: SandboxSettings = { network: true, write: [], read: [], hide: [], env: [] };

/** Uncommitted files of the checkout that a worktree gets, and the commit that a run starts from does not. */
export interface LocalFiles {
  large: string[];
  secret: Overlaid[];
}

/** A file's mode and object id in commits, and as the user has it. */
export interface Overlaid {
  path: string;
  committed: string;
  local: string;
}

/** Where a run comes from. */
export interface Origin {
  /** The root of the user's checkout. */
  checkout: string;
  /** The repository's shared git folder. */
  gitDir: string;
  /** The address of `origin`, where the store is shared. */
  remote?: string;
  /** Where pawl was started, relative to the root; empty at the root. */
  folder: string;
  /** The checkout as it stood: HEAD, or a commit on top of it that holds the uncommitted work. */
  base: string;
  tree: string;
  uncommitted: boolean;
  localFiles?: LocalFiles;
  /** For a child: the run that a person started. */
  firstRun?: string;
  /** For a child: the tree from which the run that a person started began. */
  firstTree?: string;
  /** Files that define the holdouts. They are in no checkout but the one in which the holdouts run. */
  hidden: string[];
  /** Absolute paths that the holdouts name or are defined in. Only the holdouts can read them. */
  holdoutPaths?: string[];
}
