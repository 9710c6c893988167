// Worktrees as steps use them: the agent's, and clean checkouts for the proof.

import path from 'node:path';
import type { TreeChange } from '../../core/goal/scope.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import { headOf, resultsOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { setupWithStartUp } from '../../core/run/subruns/plan.ts';
import { keptNames } from '../../core/security/confinement-options.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { isDiskFull } from '../../store/db/errors.ts';
import { changesBetween } from '../../workspace/git/objects.ts';
import { requireRepositoryExists } from '../../workspace/git/repository.ts';
import { type Installation, installPackages, type RunSetup } from '../../workspace/packages/install.ts';
import { dependencyChange, planPackages } from '../../workspace/packages/plan.ts';
import { worktreeEnv } from '../../workspace/packages/python.ts';
import { readWorktreeSecrets } from '../../workspace/secrets/known.ts';
import { undoCheckEdits } from '../../workspace/worktrees/contents.ts';
import { leaseSlot, poolFolder } from '../../workspace/worktrees/pool.ts';
import { checkOut, provision, releaseSlot } from '../../workspace/worktrees/provision.ts';
import { ignorePaths, removePaths } from '../../workspace/worktrees/service-files.ts';
import type { Worktree } from '../../workspace/worktrees/worktree.ts';
import { type ExecContext, type PreparedWorktree, type RunContext, type StepContext, warn } from '../context.ts';
import { describeFailure, runCommand } from './command.ts';

/**
 * Stops installs from adding git hooks. pawl runs the checks itself, so a hook would only slow down an agent's own
 * commits.
 */
const NO_HOOK_INSTALLS = { HUSKY: '0', LEFTHOOK: '0', SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1' };

/** pnpm 11 would install before each script, since the copy of a checkout's packages has moved. pawl installs what is needed. */
const NO_INSTALL_BEFORE_SCRIPTS = { pnpm_config_verify_deps_before_run: 'false' };

const NO_SERVICES_IN_SETUP =
  'The services start after set-up. A command that needs one, such as a migration, belongs in that service’s own "setup".';

export function asPrepared({ journal, port, services }: ExecContext, worktree: Worktree): PreparedWorktree {
  const env = worktreeEnv(worktree, journal.state.spec.origin.folder, keptNames(journal.state.spec));
  return {
    worktree,
    env: {
      ...env,
      ...NO_HOOK_INSTALLS,
      ...NO_INSTALL_BEFORE_SCRIPTS,
      PAWL_BASE: journal.state.spec.origin.base,
      ...(port.number && { PORT: String(port.number) }),
      ...services?.variables,
    },
  };
}

export function agentWorktree({ agentWorktree }: RunContext): PreparedWorktree {
  if (!agentWorktree) throw new Error('A step needs the worktree, and the run holds none.');
  return agentWorktree;
}

/** Runs installs and the user's set-up in a worktree. */
export function setupRunner(step: StepContext, worktree: Worktree): RunSetup {
  return async (command: string, folder: string): Promise<string | undefined> => {
    const result = await runCommand(step, asPrepared(step.context, worktree), {
      command,
      folder: path.normalize(folder),
      log: 'setup',
      kind: 'setup',
    });
    return result.exit === 0 ? undefined : describeFailure(command, result);
  };
}

/** Runs the user's set-up in a worktree in which it has run before. Returns why it failed, if it did. */
export async function setUpAgain(step: StepContext, worktree: Worktree, setup: string): Promise<string | undefined> {
  const { services, journal } = step.context;
  const run = (): Promise<string | undefined> => setupRunner(step, worktree)(setup, journal.state.spec.origin.folder);
  const failure = await run();
  if (!failure || !services) return failure;
  // A command such as initdb refuses to run while the folder that it made is there.
  await removePaths(worktree, services.paths());
  return run();
}

/** How the dependencies of `tree` differ from those that the checkout has installed. `changes` are against the run's base. */
async function alteredDependencies(
  { repository, journal }: RunContext,
  tree: string,
  changes: readonly TreeChange[],
): Promise<string> {
  const { packagesTree, tree: baseTree } = journal.state.spec.origin;
  if (!packagesTree) return dependencyChange(repository, baseTree, changes);
  return dependencyChange(repository, packagesTree, await changesBetween(repository, packagesTree, tree));
}

/** The agent may have had no way to install what it added, so pawl does that. Returns why it failed, if it did. */
export async function updatePackages(step: StepContext): Promise<string | undefined> {
  const { journal } = step.context;
  const { origin } = journal.state.spec;
  const prepared = agentWorktree(step.context);
  const head = headOf(journal.state);
  const wanted = await alteredDependencies(step.context, head.tree, head.changes);
  if (wanted === (prepared.installedFor ?? '')) return undefined;
  const plan = await planPackages(prepared.worktree, origin.folder, wanted);
  const { failure, warnings } = await installPackages(prepared.worktree, plan, setupRunner(step, prepared.worktree));
  await undoCheckEdits(prepared.worktree, head.tree);
  for (const warning of warnings) warn(step.context, warning);
  prepared.installedFor = failure ? 'a failed install' : wanted;
  return failure;
}

/** What a worktree is used for. A plan's start-up script runs only for `agent` and `features`. */
type Purpose = 'agent' | 'features' | 'checks' | 'reruns' | 'samples' | 'holdouts' | 'verifier' | 'diagnosis';

export type WorktreeResult =
  { prepared: PreparedWorktree; carried: string[]; done: Installation['done'] } | { failure: string };

/** Work with which the checks could not run still needs a worktree, in which the agent can repair it. */
function awaitsRepair(state: RunState, snapshot: Snapshot, purpose: Purpose): boolean {
  return purpose === 'agent' && snapshot.tree !== state.spec.origin.tree && resultsOf(state, snapshot)?.[0]?.runs === 0;
}

/** Leases a slot and makes it a clean checkout of `snapshot`. The slot stays the run's until it is released. */
export async function prepareWorktree(
  step: StepContext,
  snapshot: Snapshot,
  purpose: Purpose,
): Promise<WorktreeResult> {
  const { context } = step;
  const { repository, store, journal } = context;
  const { id } = journal.state;
  const { origin, goal, assignment } = journal.state.spec;
  const slot = leaseSlot(poolFolder(store.home, repository), id);
  const setup = purpose === 'agent' || purpose === 'features' ? setupWithStartUp(journal.state) : goal.setup;
  let result: WorktreeResult | undefined;
  try {
    const [worktree, changes] = await Promise.all([
      checkOut(repository, slot, snapshot.commit),
      snapshot.tree === origin.tree ? [] : changesBetween(repository, origin.tree, snapshot.tree),
    ]);
    // A report that runs no check needs no packages, and none of the user's own files.
    if (goal.checks.length === 0 && !goal.setup && !goal.services) {
      result = { prepared: asPrepared(context, worktree), carried: [], done: [] };
      return result;
    }
    const installedFor = await alteredDependencies(context, snapshot.tree, changes);
    const { failure, warnings, carried, done, whyNoPackages } = await provision(worktree, {
      commit: snapshot.commit,
      folder: origin.folder,
      altered: installedFor,
      setup,
      holdouts: { files: origin.hidden, shown: purpose === 'holdouts' },
      run: setupRunner(step, worktree),
      foreign: assignment?.foreign,
      localFiles: origin.localFiles,
    });
    if (setup || carried.length > 0) context.scanner.learn(await readWorktreeSecrets(worktree, carried));
    for (const warning of warnings) warn(context, warning);
    // Git would otherwise clean away the empty folders of a database that set-up has made.
    if (context.services) ignorePaths(worktree, context.services.paths());
    const hint = setup && goal.services ? `\n${NO_SERVICES_IN_SETUP}` : '';
    const prepared = { ...asPrepared(context, worktree), installedFor, whyNoPackages };
    const isFatal = failure && !awaitsRepair(journal.state, snapshot, purpose);
    result = isFatal ? { failure: failure + hint } : { prepared, carried, done };
    return result;
  } catch (error) {
    requireRepositoryExists(repository);
    if (!(error instanceof OutsideError) || isDiskFull(error)) throw error;
    return { failure: `Could not make a worktree: ${error.message}` };
  } finally {
    if (!result || 'failure' in result) await releaseSlot(repository, slot);
  }
}

/**
 * Calls `work` with a clean checkout, or returns why none could be made. A checkout that only the goal's checks have
 * used is kept for the next gate of the proof. A checkout that a holdout or the verifier has used is wiped, so that no
 * agent can find their traces.
 */
export async function inCleanCheckout<T>(
  step: StepContext,
  snapshot: Snapshot,
  purpose: Exclude<Purpose, 'agent'>,
  work: (prepared: PreparedWorktree) => Promise<T>,
): Promise<{ value: T } | { failure: string }> {
  const { context } = step;
  const { spare, repository, journal } = context;
  context.spare = undefined;
  const needsHidden = purpose === 'holdouts' && journal.state.spec.origin.hidden.length > 0;
  const fits = purpose === 'reruns' || ((purpose === 'holdouts' || purpose === 'verifier') && !spare?.usedByReruns);
  const reusable = spare?.commit === snapshot.commit && fits && !needsHidden;
  if (spare && !reusable) await releaseSlot(repository, spare.prepared.worktree.slot);
  const result = spare && reusable ? spare : await prepareWorktree(step, snapshot, purpose);
  if ('failure' in result) return result;
  try {
    const value = await work(result.prepared);
    if (purpose === 'checks' || purpose === 'reruns')
      context.spare = { prepared: result.prepared, commit: snapshot.commit, usedByReruns: purpose === 'reruns' };
    return { value };
  } finally {
    if (!context.spare) await releaseSlot(repository, result.prepared.worktree.slot);
  }
}
