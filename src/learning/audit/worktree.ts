// The audit's worktree: a copy of the checkout from the pool, in which commands run in the same way as a run's checks.
import fs from 'node:fs';
import path from 'node:path';
import { prepareBrowserCommand } from '../../checks/browser/launcher.ts';
import { withVisit } from '../../checks/browser/read-visit.ts';
import { runCheck } from '../../checks/run.ts';
import type { CheckResult } from '../../core/checks/result.ts';
import type { Check, Goal } from '../../core/goal/goal.ts';
import type { ConfinementOptions } from '../../core/security/confinement-options.ts';
import { createMask, type Mask } from '../../core/security/redact.ts';
import { markedEnv, newMark } from '../../process/cleanup/mark.ts';
import { thisProcess } from '../../process/cleanup/owner.ts';
import { reservePort } from '../../process/port.ts';
import { openScope, type ProcessScope } from '../../process/scope.ts';
import type { ExecContext } from '../../runs/context.ts';
import { describeFailure } from '../../runs/exec/command.ts';
import { confineCommand } from '../../runs/exec/confinement/command.ts';
import { chooseConfiner } from '../../runs/exec/confinement/machine.ts';
import { asPrepared } from '../../runs/exec/worktrees.ts';
import type { Host } from '../../runs/host.ts';
import { planServices } from '../../runs/services/plan.ts';
import { withAccessToServices } from '../../runs/services/site.ts';
import type { RunningServices } from '../../runs/services/start.ts';
import { removeTree } from '../../workspace/files.ts';
import type { CheckoutLocation } from '../../workspace/git/checkout.ts';
import { openRepository, withObjectFolder } from '../../workspace/git/repository.ts';
import { snapshotCheckout } from '../../workspace/git/snapshot.ts';
import { knownSecrets } from '../../workspace/secrets/known.ts';
import { undoCheckEdits } from '../../workspace/worktrees/contents.ts';
import { holdOverlay } from '../../workspace/worktrees/overlay.ts';
import { leaseSlot, poolFolder } from '../../workspace/worktrees/pool.ts';
import { checkOut, provision, releaseSlot } from '../../workspace/worktrees/provision.ts';
import { type Worktree, worktreeAt } from '../../workspace/worktrees/worktree.ts';
import { checkWithAuditServices } from './services.ts';

export interface AuditWorktreeOptions
  extends Pick<Goal, 'setup' | 'services' | 'sandbox' | 'env' | 'expose' | 'unconfined' | 'checkTimeoutMs'> {
  place: CheckoutLocation;
  signal: AbortSignal;
}

export interface AuditWorktree {
  worktree: Worktree;
  mask: Mask;
  warnings: string[];
  /** Why set-up failed. */
  failure?: string;
  /** Runs a check, and then restores every file that git does not ignore. That also removes a planted fault. */
  run(check: Check, how?: Partial<Pick<AuditCommand, 'timeoutMs' | 'sandbox'>>): Promise<CheckResult>;
}

interface AuditCommand {
  kind: 'check' | 'setup';
  check: Pick<Check, 'run' | 'report' | 'browser'>;
  folder: string;
  timeoutMs: number;
  sandbox: Goal['sandbox'];
}

interface CommandContext {
  exec: Omit<ExecContext, 'confiner'>;
  worktree: Worktree;
  scope: ProcessScope;
  signal: AbortSignal;
  /** Set while a check's services are up. */
  runningServices?: RunningServices;
}

const NO_LOG = { line(): void {}, flush(): void {} };

/**
 * However `work` ends, its processes are ended and the pool's slot is released. If pawl is killed, `pawl gc` frees the
 * slot.
 */
export async function withAuditWorktree<T>(
  host: Host,
  options: AuditWorktreeOptions,
  work: (audit: AuditWorktree) => Promise<T>,
): Promise<T> {
  const { store, env } = host;
  const { place, signal, sandbox, setup, checkTimeoutMs: timeoutMs } = options;
  const mark = newMark();
  const users = await openRepository(place, markedEnv(env, mark));
  const known = await knownSecrets(users);
  const { overlayPack, ...start } = await snapshotCheckout(users, [], known);
  const origin = { ...place, hidden: [], ...start };
  const mask = createMask(known);
  const port = await reservePort();
  const slot = leaseSlot(poolFolder(store.home, users), `audit ${JSON.stringify(thisProcess())}`);
  const folder = path.join(slot, 'audit');
  const planPlace = { name: 'audit', ownPort: port, checksFolder: place.folder, folder };
  const plan = options.services && (await planServices(options.services, planPlace));
  let scope: ProcessScope | undefined;
  try {
    const checkedOut = await checkOut(users, slot, origin.base);
    const repository = withObjectFolder(users, path.join(folder, 'objects'));
    if (overlayPack) await holdOverlay(repository, overlayPack);
    const worktree = worktreeAt(repository, slot, checkedOut.root);
    fs.mkdirSync(folder, { recursive: true });
    scope = openScope(mark);
    const exec = {
      store,
      repository,
      port,
      services: plan,
      folder,
      journal: { state: { spec: { goal: options, origin, assignment: undefined } } },
    };
    const context = { exec, worktree, scope, signal };
    const { failure, warnings } = await provision(worktree, {
      commit: origin.base,
      folder: place.folder,
      altered: '',
      setup,
      holdouts: { files: [], shown: false },
      localFiles: origin.localFiles,
      async run(run: string, within: string): Promise<string | undefined> {
        const result = await runAuditCommand(context, {
          kind: 'setup',
          check: { run },
          folder: within,
          timeoutMs,
          sandbox,
        });
        return result.exit === 0 ? undefined : mask(describeFailure(run, result));
      },
    });
    const shown = warnings.map(mask);
    const site = plan && {
      plan,
      host,
      scope,
      mask,
      setupMs: timeoutMs,
      logFile: (name: string): string => path.join(folder, `${name}.log`),
      warn(text: string): void {
        if (!shown.includes(mask(text))) shown.push(mask(text));
      },
    };
    const run: AuditWorktree['run'] = async (check, how) => {
      const command = { kind: 'check', check, folder: place.folder, timeoutMs, sandbox, ...how } as const;
      const confined = withSandbox(exec, command.sandbox);
      const once = (runningServices?: RunningServices): Promise<CheckResult> =>
        runAuditCommand({ ...context, runningServices }, command);
      const result = site
        ? await checkWithAuditServices({ ...site, exec: confined }, asPrepared(confined, worktree), signal, once)
        : await once();
      await undoCheckEdits(worktree, origin.tree);
      return {
        ...result,
        findings: result.findings.map((finding) => ({ ...finding, message: mask(finding.message) })),
      };
    };
    return await work({ worktree, mask, warnings: shown, failure, run });
  } finally {
    scope?.close();
    port.release();
    plan?.release();
    await removeTree(folder);
    await releaseSlot(users, slot);
  }
}

function withSandbox(exec: CommandContext['exec'], sandbox: Goal['sandbox']): ExecContext {
  const { state } = exec.journal;
  const goal: ConfinementOptions['goal'] = { ...state.spec.goal, sandbox };
  return {
    ...exec,
    journal: { state: { spec: { ...state.spec, goal } } },
    confiner: () => chooseConfiner(goal, [], exec.repository.env),
  };
}

async function runAuditCommand(
  { exec, worktree, scope, signal, runningServices }: CommandContext,
  given: AuditCommand,
): Promise<CheckResult> {
  const { kind, check, sandbox, timeoutMs } = given;
  const confinedExec = withSandbox(exec, sandbox);
  const prepared = asPrepared(confinedExec, worktree);
  const scratch = fs.mkdtempSync(exec.folder + path.sep);
  const where = { root: worktree.root, cwd: path.join(worktree.root, given.folder), scratch };
  fs.mkdirSync(where.cwd, { recursive: true });
  const run = async (command: string, reads?: string[]): Promise<Omit<CheckResult, 'check'>> =>
    runCheck({
      ...where,
      command,
      report: check.report,
      log: NO_LOG,
      metrics: [],
      isSetup: kind === 'setup',
      scope,
      signal,
      timeoutMs,
      ...withAccessToServices(
        await confineCommand(confinedExec, prepared, { kind, command: `${command}\n${check.run}`, scratch, reads }),
        { services: exec.services, runningServices },
        check.browser,
      ),
    });
  try {
    if (!check.browser) return { check: 0, ...(await run(check.run)) };
    const launcher = prepareBrowserCommand(check.browser, where.cwd, scratch, prepared.env);
    if (!('error' in launcher))
      return { check: 0, ...withVisit(await run(launcher.command, launcher.reads), check.browser, where) };
    return {
      check: 0,
      exit: 1,
      ms: 0,
      runs: 0,
      metrics: {},
      runners: [],
      tests: [],
      flaky: [],
      findings: [],
      broken: launcher.error,
    };
  } finally {
    await removeTree(scratch);
  }
}
