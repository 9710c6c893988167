import fs from 'node:fs';
import { agentOf, CLI_NAMES } from '../agents/registry.ts';
import { findBrowser } from '../checks/browser/find.ts';
import { fleetSettings } from '../config/fleet.ts';
import { readLayers } from '../config/goal/layers.ts';
import { suggestCheck } from '../config/goal/suggest-check.ts';
import { errorMessage } from '../core/shared/errors.ts';
import { count, listOf } from '../core/shared/text.ts';
import { formatBytes } from '../core/shared/units.ts';
import { requireSandbox, trySandbox } from '../process/sandbox/sandbox.ts';
import { type Env, which } from '../process/which.ts';
import { sqliteModule } from '../store/db/sqlite.ts';
import { liveWorkers } from '../store/tables/workers.ts';
import { sizeOf } from '../workspace/files.ts';
import { findCheckout } from '../workspace/git/checkout.ts';
import { gitIn } from '../workspace/git/git.ts';
import { consentFile } from './exec/confinement/machine.ts';
import { withHost } from './host.ts';
import { listRuns } from './queries/runs.ts';

export interface SetupFinding {
  subject: string;
  /** A `problem` keeps every goal from running. A `note` keeps only some. */
  status: 'ok' | 'note' | 'problem';
  detail: string;
}

type Verdict = Omit<SetupFinding, 'subject'>;

const LOW_DISK_BYTES = 1_000_000_000;

/** Looks at everything that a run needs. It calls no model. */
export function examineSetup(cwd: string, env: Env): Promise<SetupFinding[]> {
  const probes: Record<string, () => Promise<Verdict>> = {
    node: async () => atLeast(process.versions.node, '20.19'),
    git: async () => atLeast((await gitIn(cwd, env).text(['--version'])).replace('git version ', ''), '2.32'),
    store: () => store(env),
    ...(env.PAWL_TEMPORAL_ADDRESS && { fleet: () => fleet(env) }),
    ...Object.fromEntries(CLI_NAMES.map((name) => [name, (): Promise<Verdict> => agent(name, env)])),
    confinement: () => confinement(env),
    sandbox: () => sandbox(env),
    browser: async () => browser(env),
    project: () => project(cwd, env),
  };
  const findings = Object.entries(probes).map(async ([subject, probe]) => ({
    subject,
    ...(await probe().catch((error): Verdict => ({ status: 'problem', detail: errorMessage(error) }))),
  }));
  return Promise.all(findings);
}

function atLeast(version: string, least: string): Verdict {
  const enough = version.localeCompare(least, 'en', { numeric: true }) >= 0;
  return enough
    ? { status: 'ok', detail: version }
    : { status: 'problem', detail: `${version} is too old. pawl needs ${least} or later.` };
}

function store(env: Env): Promise<Verdict> {
  return withHost(env, async (host) => {
    const { home, file } = host.store;
    const [damage] = await host.store.damage();
    if (damage)
      return {
        status: 'problem',
        detail: `${file} is damaged (${damage}). Restore it from a backup, or move it away to start a new one.`,
      };
    const { bavail, bsize } = fs.statfsSync(home);
    const interrupted = (await listRuns(host, { limit: 200 }))
      .filter(({ state }) => state === 'interrupted')
      .map(({ id }) => id);
    const lines = [
      `${home}, ${host.store.shared ? `and the journal at ${file}` : `through ${sqliteModule()}`}: ${formatBytes(await sizeOf(home))} used, ${formatBytes(bavail * bsize)} free`,
      ...(interrupted.length > 0
        ? [`${count(interrupted.length, 'run')} can be resumed or stopped: ${listOf(interrupted)}`]
        : []),
    ];
    return {
      status: interrupted.length > 0 || bavail * bsize < LOW_DISK_BYTES ? 'note' : 'ok',
      detail: lines.join('\n'),
    };
  });
}

/** Goals without `--fleet` run whatever is wrong here. */
async function fleet(env: Env): Promise<Verdict> {
  try {
    const settings = fleetSettings(env);
    await (await import('./backends/fleet/temporal/client.ts')).withTemporal(settings, async () => {});
    const { length } = await withHost(env, (host) => host.store.withRetry(liveWorkers));
    const detail = `Temporal at ${settings.address}, with ${length > 0 ? count(length, 'worker') : 'no worker. To start one: pawl worker'}`;
    return { status: length > 0 ? 'ok' : 'note', detail };
  } catch (error) {
    return { status: 'note', detail: errorMessage(error) };
  }
}

async function agent(name: string, env: Env): Promise<Verdict> {
  const { adapter } = await agentOf(name);
  const program = which(name, env);
  if (!program) return { status: 'note', detail: `Not on PATH. To install it: ${adapter.program?.install}` };
  const { payer, paidBy } = await adapter.account(undefined, env);
  return { status: payer === 'unknown' ? 'note' : 'ok', detail: `${program}, paid by ${paidBy}` };
}

async function confinement(env: Env): Promise<Verdict> {
  const tried = await trySandbox(env, false);
  if (!('fault' in tried)) return { status: 'ok', detail: `${tried.program}, for every run` };
  const file = consentFile(env);
  const meanwhile = fs.existsSync(file)
    ? `Agents run unconfined, as you agreed. To take that back, remove ${file}.`
    : 'Until then only a cmd: agent runs, unless you add --unconfined.';
  return { status: 'note', detail: `${tried.fault}\n${meanwhile}` };
}

function sandbox(env: Env): Promise<Verdict> {
  return requireSandbox(env).then(
    ({ program }): Verdict => ({ status: 'ok', detail: `${program}, for --sandbox` }),
    (error): Verdict => ({ status: 'note', detail: errorMessage(error) }),
  );
}

function browser(env: Env): Verdict {
  const found = findBrowser(env);
  return 'missing' in found
    ? { status: 'note', detail: found.missing }
    : { status: 'ok', detail: `${found.program}, for browser checks` };
}

async function project(cwd: string, env: Env): Promise<Verdict> {
  const place = await findCheckout(cwd, env).catch(() => undefined);
  if (!place) return { status: 'note', detail: 'This folder is not in a git checkout, and a goal needs one.' };
  const { keys } = await readLayers({ ...place, cwd, given: {} });
  const check = keys.checks?.map(({ name }) => name).join(', ') || suggestCheck(fs.realpathSync(cwd), place.checkout);
  return { status: 'ok', detail: `${place.checkout}${check ? `, checked by: ${check}` : ''}` };
}
