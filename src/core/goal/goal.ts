import type { McpReference, McpServer, Role } from '../journal/agent.ts';
import type { Lesson } from '../learning/lesson.ts';
import type { BrowserCheck } from './browser.ts';
import type { Service } from './services.ts';
import type { TaskList } from './task-list.ts';

/** Stages run in this order, and a stage runs only when those before it pass. */
export const STAGES = ['static', 'test', 'live'] as const;
export type Stage = (typeof STAGES)[number];

export interface Check {
  /** The command, unless the user gave a name. */
  name: string;
  /** The command. For a browser check, this is the command that starts its app, or is empty. */
  run: string;
  stage: Stage;
  /** A glob for report files that the check writes. */
  report?: string;
  /** A failure of this check goes to a person, not to the repairer. */
  judgement?: boolean;
  /** Ids of the acceptance criteria that the check covers. */
  covers?: string[];
  /** A pause before the first try, so that a change such as a deployment can take effect. */
  waitMs?: number;
  /** The check is tried again until it passes or `forMs` has gone by. */
  retry?: { forMs: number; everyMs: number };
  /** Set if the check opens a page in a browser. */
  browser?: BrowserCheck;
  /** The check belongs to a plan's feature that has already passed. */
  held?: boolean;
  /** The check is another run's, which landed just before this run was rebased. */
  borrowed?: true;
  /** The command has more parts after its tests. Those parts do not run when the tests fail. */
  continuesAfterTests?: boolean;
}

/** A command, or a check that was written out as a table. */
export type Holdout = string | Check;

export function holdoutAsCheck(holdout: Holdout): Check {
  return typeof holdout === 'string' ? { name: holdout, run: holdout, stage: 'test' } : holdout;
}

export type MetricOperator = '>=' | '>' | '<=' | '<' | '==';

export interface Metric {
  name: string;
  comparison: MetricOperator;
  target: number;
  /** The unit of the target, as `core/metrics/units.ts` spells it. */
  unit?: string;
  /** The target is a multiple of the value at the start. */
  relative?: true;
  /** The target was worked out from a relative one, for a start that is not this run's. */
  wasRelative?: true;
  /** The run goes on after the target is met, for as long as it finds gains. */
  openEnded?: true;
}

export interface Criterion {
  id: string;
  text: string;
}

export interface Budget {
  turns: number;
  patience: number;
  timeMs: number;
  /** The total time of all agent calls, except the verifier's. */
  agentMs?: number;
  tokens: number;
  /** Null where a subscription pays and the user set no cap. */
  costUsd: number | null;
  files: number;
  lines: number;
}

/** What a run must achieve, with every default filled in. Globs are relative to the repository's root. */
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
  /** Absent if there is no fan-out, or if the smallest change wins. */
  judge?: string;
  /** The agents of each role that has more than one, from the cheapest to the strongest. */
  ladders?: Partial<Record<Role, string[]>>;
  plan?: true | 'review';
  /** The features of the plan, if the goal file lists them. */
  taskList?: TaskList;
  fanout?: number;
  /** The candidates' agents and approaches, in order. A list that is too short is repeated. */
  candidates?: string[];
  approaches?: string[];
  /** How many child goals the run's agents may start. */
  children?: number;
  /** How to work, for every agent but the verifier and the judge. */
  guidance?: string;
  lessons?: Lesson[];
  /** The skills as they were when the run began. `folder` has the run's copy of a skill's other files. */
  skills?: { name: string; text: string; folder?: string }[];
  context?: { name: string; text: string }[];
  mcp?: Record<string, McpServer | McpReference>;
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
  /** Absent if there are none. */
  services?: Service[];
  budget: Budget;
  turnTimeoutMs: number;
  checkTimeoutMs: number;
  idleTimeoutMs: number;
  onLimit: 'wait' | 'stop';
  maxWaitMs: number;
  /** Where to say that the run has ended: `desktop`, a URL, or `$NAME` for a variable that holds a URL. */
  notify?: string[];
  /** Variables that commands get, though they would be withheld. */
  env?: string[];
  /** Paths that commands may read, though they would be hidden. */
  expose?: string[];
  /** Turns the default confinement off. `sandbox` overrides this. */
  unconfined?: boolean;
  /** For a trial: the PAWL_HOME of its experiment, which is hidden like the trial's own. */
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

/** Uncommitted files of the checkout that are copied into a worktree, but are left out of the run's base commit. */
export interface LocalFiles {
  large: string[];
  secret: OverlayFile[];
}

/** A file with two versions, each as a mode and an object id: the one that goes into commits, and the user's own. */
export interface OverlayFile {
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
  /** The address of `origin`, if the store is shared. */
  remote?: string;
  /** Where pawl was started, relative to the root; empty at the root. */
  folder: string;
  /** The checkout at the start: HEAD, or a commit on top of HEAD that holds the uncommitted work. */
  base: string;
  tree: string;
  uncommitted: boolean;
  localFiles?: LocalFiles;
  /** The run whose work is the base, after `--from`. */
  fromRun?: string;
  /**
   * After `pawl check --fix`: the change that the run starts from, and the base of that change. `undoing` has the edits
   * that would take each of its files back to that base.
   */
  fixes?: { name: string; base: string; undoing?: { path: string; entry: string; entryBefore: string }[] };
  /** The tree whose packages the checkout has installed, if that is not `tree`. */
  packagesTree?: string;
  /** For a child: the run that a person started. */
  firstRun?: string;
  /** For a child: the tree that `firstRun` started from. */
  firstTree?: string;
  /** Files that define the holdouts. They exist only in the worktree in which the holdouts run. */
  hidden: string[];
  /** Absolute paths that the holdouts name or are defined in. Only the holdouts can read them. */
  holdoutPaths?: string[];
}

/** Such as `# Goal` or `## Summary`, which say nothing of the goal. */
const EMPTY_HEADINGS =
  /^(#+[ \t]+(goal|task|todo|objective|summary|overview|description|context|background|problem|prompt):?[ \t]*\n\s*)+/i;

/** The first paragraph of a goal's text, which names the goal in lists and in its branch. */
export function goalTitle(text: string): string {
  const [paragraph = ''] = text
    .trim()
    .replace(EMPTY_HEADINGS, '')
    .split(/\n\s*\n/);
  return paragraph.replace(/^#+\s+/, '');
}
