import fs from 'node:fs';
import path from 'node:path';
import { listAgentSpecs } from '../config/goal/roles.ts';
import type { CheckResult } from '../core/checks/result.ts';
import { touchesOverlay } from '../core/git/local-files.ts';
import type { Origin } from '../core/goal/goal.ts';
import type { TreeFacts } from '../core/journal/facts.ts';
import { endingOf, headOf } from '../core/journal/selectors.ts';
import type { RunState } from '../core/journal/state.ts';
import { isFinished } from '../core/run/command-conditions.ts';
import { type ConfinementOptions, listedNames } from '../core/security/confinement-options.ts';
import { withheldNames } from '../core/security/env.ts';
import type { Mask } from '../core/security/redact.ts';
import { markedEnv } from '../process/cleanup/mark.ts';
import { type Port, reservePort } from '../process/port.ts';
import { openScope, type ProcessScope } from '../process/scope.ts';
import type { SharedNetwork } from '../process/shared-network.ts';
import type { Env } from '../process/which.ts';
import { runFolder } from '../store/home.ts';
import { type Log, openLog } from '../store/log-file.ts';
import type { Driver, Store } from '../store/store.ts';
import { removeTree } from '../workspace/files.ts';
import type { CommitStyle } from '../workspace/git/commit-style.ts';
import { hasHeldCommits } from '../workspace/git/held-commits.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { knownSecrets, readOverlaySecrets } from '../workspace/secrets/known.ts';
import { SecretScanner } from '../workspace/secrets/scanner.ts';
import { releaseOverlay } from '../workspace/worktrees/overlay.ts';
import type { Worktree } from '../workspace/worktrees/worktree.ts';
import type { RunBackend } from './backends/backend.ts';
import { backendOf } from './backends/index.ts';
import type { ClaimLease } from './driver/claims.ts';
import { type Confiner, chooseConfiner } from './exec/confinement/machine.ts';
import type { UserSetup } from './exec/confinement/user-setup.ts';
import type { Host, Watcher } from './host.ts';
import type { Journal } from './journal.ts';
import { repositoryToDrive } from './repository.ts';
import { planServices, type ServicePlan } from './services/plan.ts';

/** A worktree that is ready for commands. */
export interface PreparedWorktree {
  worktree: Worktree;
  env: Env;
  /** The change's edits to dependencies at the time when packages were installed. Unknown after a crash. */
  installedFor?: string;
  /** Why a project in it has no packages, if one has none. Unknown after a crash. */
  whyNoPackages?: string;
  /** The tree for which the set-up command ran last, if a rerun has run it again. */
  setUpFor?: string;
}

/** What the reruns for one tree have cost and shown so far. */
export interface RerunHistory {
  tree: string;
  wholeRuns: number;
  /** All tests ran although some were switched off, as when the check runs compiled copies of them. */
  ignoresNarrowing: boolean;
  controls: Map<string, { results: CheckResult[]; whole: boolean; ms: number }>;
}

/** What the steps of one run share while one process drives it. None of it is needed to resume. */
export interface RunContext {
  host: Host;
  store: Store;
  backend: RunBackend;
  /** Drives a child. It is passed in and not imported, because the driver imports the steps that start children. */
  drive(host: Host, journal: Journal, driver: Driver, watcher: Watcher): Promise<RunState>;
  /** The running children, and whether each is working or waiting. */
  active: Map<Journal, boolean>;
  /** Starts or pauses the run's working time. */
  setWorking?(working: boolean): void;
  /** The AGENTS.md files as at the start, read when first needed. */
  instructions?: { file: string; text: string }[];
  /** Read at the first turn. */
  commitStyle?: CommitStyle;
  journal: Journal;
  watcher: Watcher;
  repository: Repository;
  scope: ProcessScope;
  driver: Driver;
  /** Decided at the first command, since a run that is only being stopped runs none. */
  confiner(): Promise<Confiner>;
  /** By CLI: whether its own sandbox can start only outside pawl's confinement. */
  ownSandboxOnly: Record<string, boolean>;
  /** The claims of a loop's run. */
  claimLease?: ClaimLease;
  /** Read at the first command. */
  userSetup?: Promise<UserSetup>;
  port: Port;
  /** Absent if the goal has no services. */
  services?: ServicePlan;
  /** Set while the services are up. Offline checks must join their `network`. */
  runningServices?: { network?: SharedNetwork };
  scanner: SecretScanner;
  mask: Mask;
  /** Holds the run's logs and prompts, numbered in order. */
  folder: string;
  files: number;
  /** Sends the new parts of the run's files to a shared store. */
  sendFiles?(): Promise<void>;
  /** The log that was opened last. */
  lastLog?: { name: string; file: string };
  /** The agent's worktree. */
  agentWorktree?: PreparedWorktree;
  /** A clean checkout in which nothing but the checks has run. After a rerun, it may hold what other code has built. */
  spare?: { prepared: PreparedWorktree; commit: string; usedByReruns: boolean };
  reruns?: RerunHistory;
}

/**
 * The part of a context that decides a command's variables and confinement. An audit, which is not a run, has one too.
 */
export interface ExecContext
  extends Pick<RunContext, 'repository' | 'confiner' | 'userSetup' | 'port' | 'services' | 'folder'> {
  store: Pick<Store, 'home'>;
  journal: { state: { spec: ConfinementOptions & { origin: Origin } } };
}

/** The context of a step. Its signal says that the step must end now. */
export type StepContext = { context: RunContext; signal: AbortSignal };

export async function openContext(
  host: Host,
  journal: Journal,
  driver: Driver,
  watcher: Watcher,
  drive: RunContext['drive'],
): Promise<RunContext> {
  const { store, env } = host;
  const { mark } = driver;
  const { id } = journal.state;
  const { origin, goal } = journal.state.spec;
  const folder = runFolder(store.home, id);
  const [repository, port] = await Promise.all([
    repositoryToDrive(host, journal.state, markedEnv(env, mark)),
    reservePort(),
  ]);
  const { large = [], secret = [] } = origin.localFiles ?? {};
  const scanner = new SecretScanner(
    repository,
    await knownSecrets(repository, [...large, ...secret.map((file) => file.path)]),
  );
  // The variable or file that a secret came from may be gone by now, while the secret is still in the work.
  scanner.learn(await readOverlaySecrets(repository, secret));
  for (const [tree, { secrets = [] }] of Object.entries(journal.state.work.facts)) await scanner.recall(tree, secrets);
  await removeTree(path.join(folder, 'tmp'));
  fs.mkdirSync(path.join(folder, 'tmp'), { recursive: true });
  const scope = openScope(mark);
  const files = Math.max(0, ...fs.readdirSync(folder).map((name) => Number.parseInt(name, 10) || 0));
  const place = { name: id, ownPort: port, checksFolder: origin.folder, folder };
  const services = goal.services && (await planServices(goal.services, place));
  let confiner: Promise<Confiner> | undefined;
  const context: RunContext = {
    host,
    driver,
    backend: await backendOf(journal.state.spec),
    confiner(): Promise<Confiner> {
      confiner ??= confinerOf(context);
      return confiner;
    },
    ownSandboxOnly: {},
    drive,
    active: new Map(),
    store,
    journal,
    watcher,
    repository,
    scope,
    port,
    services,
    scanner,
    mask: scanner.mask,
    folder,
    files,
  };
  return context;
}

/** Warns if confinement differs from what the user was told at the start, as it may on a worker or after a resume. */
async function confinerOf(context: RunContext): Promise<Confiner> {
  const { state } = context.journal;
  const { goal, isolation, parent, assignment } = state.spec;
  const confiner = await chooseConfiner(goal, listAgentSpecs(goal), context.host.env);
  if (parent || assignment?.trial) return confiner;
  if (confiner.unconfined && !isolation?.unconfined) warn(context, `Commands are not confined. ${confiner.unconfined}`);
  const more = withheldNames(context.host.env, listedNames(state.spec)).filter(
    (name) => !isolation?.withheld.includes(name),
  );
  if (more.length > 0) warn(context, `These variables are withheld from agents and checks: ${more.join(', ')}.`);
  return confiner;
}

export async function closeContext(context: RunContext): Promise<void> {
  context.scope.close();
  context.port.release();
  context.services?.release();
  await removeTree(path.join(context.folder, 'tmp'));
  const { state } = context.journal;
  const { parent } = state.spec;
  const { lease } = state.work;
  const ending = endingOf(state);
  if (!ending || parent || lease) return;
  const { repository } = context;
  // In any other case, a resume or an apply still needs the user's own versions of files with secrets.
  if (isFinished(state) && !touchesOverlay(state)) releaseOverlay(repository);
  if (!hasHeldCommits(repository.objects)) await removeTree(repository.objects);
}

/** The path of the run's next file, such as `0007-turn-2-repair.log`. */
export function nextFile(context: RunContext, name: string): string {
  return path.join(context.folder, `${String(++context.files).padStart(4, '0')}-${name}`);
}

/**
 * Calls `work` with a log and an empty folder, and cleans both up however it ends. With `shared`, the previous log is
 * continued if it has the same name.
 */
export async function withLog<T>(
  context: RunContext,
  name: string,
  work: (log: Log, scratch: string) => Promise<T>,
  shared = false,
): Promise<T> {
  const file = shared && context.lastLog?.name === name ? context.lastLog.file : nextFile(context, `${name}.log`);
  context.lastLog = { name, file };
  const log = openLog(file, context.mask);
  const scratch = fs.mkdtempSync(path.join(context.folder, 'tmp', path.sep));
  try {
    return await work(log, scratch);
  } finally {
    log.close();
    await removeTree(scratch);
  }
}

export function warn({ journal, mask }: RunContext, text: string): void {
  if (!journal.state.work.warnings.includes(mask(text))) journal.emit({ type: 'warned', text: mask(text) });
}

/** Stores what a step of the proof found out about the latest checkpoint. */
export function recordFacts({ journal }: RunContext, facts: TreeFacts): void {
  journal.emit({ type: 'facts-taken', tree: headOf(journal.state).tree, facts });
}
