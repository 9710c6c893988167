import fs from 'node:fs';
import { loadAgent } from '../agents/load-agent.ts';
import type { AgentManifest } from '../agents/manifest.ts';
import { MANIFESTS } from '../agents/manifests.ts';
import { installedVersion, whyNodeTooOld, whyTooOld } from '../agents/version.ts';
import { findBrowser } from '../checks/browser/find.ts';
import { readFleetSettings } from '../config/fleet.ts';
import { readLayers } from '../config/goal/layers.ts';
import { suggestCheck } from '../config/goal/suggest-check.ts';
import { errorMessage } from '../core/shared/errors.ts';
import { formatList } from '../core/shared/text.ts';
import { count, formatBytes } from '../core/shared/units.ts';
import { isOlderVersion } from '../core/shared/version.ts';
import { requireSandbox, trySandbox } from '../process/sandbox/sandbox.ts';
import { type Env, which } from '../process/which.ts';
import { sqliteModule } from '../store/db/sqlite.ts';
import { liveWorkers } from '../store/tables/workers.ts';
import { diskUsage } from '../workspace/files.ts';
import { findCheckout } from '../workspace/git/checkout.ts';
import { gitIn } from '../workspace/git/git.ts';
import { consentFile } from './exec/confinement/machine.ts';
import { whyOwnSandboxFails } from './exec/confinement/own-sandbox.ts';
import { withHost } from './host.ts';
import { listRuns } from './queries/runs.ts';

export interface SetupFinding {
  subject: string;
  /** With a `problem`, no goal can run. With a `note`, only some goals cannot. */
  status: 'ok' | 'note' | 'problem';
  detail: string;
}

type ProbeResult = Omit<SetupFinding, 'subject'>;

const LOW_DISK_BYTES = 1_000_000_000;

/** Checks everything that a run needs, without calling a model. */
export function examineSetup(cwd: string, env: Env): Promise<SetupFinding[]> {
  const probes: Record<string, () => Promise<ProbeResult>> = {
    node: async () => checkVersion(process.versions.node, '20.19'),
    git: async () => checkVersion((await gitIn(cwd, env).text(['--version'])).replace('git version ', ''), '2.32'),
    store: () => checkStore(env),
    ...(env.PAWL_TEMPORAL_ADDRESS && { fleet: () => checkFleet(env) }),
    ...Object.fromEntries(MANIFESTS.map((cli) => [cli.name, (): Promise<ProbeResult> => checkAgent(cli, env)])),
    confinement: () => checkConfinement(env),
    sandbox: () => checkSandbox(env),
    browser: async () => checkBrowser(env),
    project: () => checkProject(cwd, env),
  };
  const findings = Object.entries(probes).map(async ([subject, probe]) => ({
    subject,
    ...(await probe().catch((error): ProbeResult => ({ status: 'problem', detail: errorMessage(error) }))),
  }));
  return Promise.all(findings);
}

function checkVersion(version: string, least: string): ProbeResult {
  return isOlderVersion(version, least)
    ? { status: 'problem', detail: `${version} is too old. pawl needs ${least} or later.` }
    : { status: 'ok', detail: version };
}

function checkStore(env: Env): Promise<ProbeResult> {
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
    const freeBytes = bavail * bsize;
    const journal = host.store.shared ? `and the journal at ${file}` : `through ${sqliteModule()}`;
    const lines = [`${home}, ${journal}: ${formatBytes(await diskUsage(home))} used, ${formatBytes(freeBytes)} free`];
    if (interrupted.length > 0)
      lines.push(`${count(interrupted.length, 'run')} can be resumed or stopped: ${formatList(interrupted)}`);
    return {
      status: interrupted.length > 0 || freeBytes < LOW_DISK_BYTES ? 'note' : 'ok',
      detail: lines.join('\n'),
    };
  });
}

/** A failure is only a `note`, because goals without `--fleet` still run. */
async function checkFleet(env: Env): Promise<ProbeResult> {
  try {
    const settings = readFleetSettings(env);
    const { withTemporal } = await import('./backends/fleet/temporal/client.ts');
    await withTemporal(settings, async () => {});
    const { length } = await withHost(env, (host) => host.store.withRetry(liveWorkers));
    const temporal = `Temporal at ${settings.address}`;
    if (length === 0) return { status: 'note', detail: `${temporal}, with no worker. To start one: pawl worker` };
    return { status: 'ok', detail: `${temporal}, with ${count(length, 'worker')}` };
  } catch (error) {
    return { status: 'note', detail: errorMessage(error) };
  }
}

async function checkAgent(manifest: AgentManifest, env: Env): Promise<ProbeResult> {
  const { name } = manifest;
  const { adapter } = await loadAgent(name);
  const program = which(name, env);
  if (!program) return { status: 'note', detail: `Not on PATH. To install it: ${adapter.program?.install}` };
  const version = await installedVersion(manifest, program, env);
  const tooOld = whyTooOld(manifest, version) ?? (await whyNodeTooOld(manifest, program, env));
  const unusable = tooOld ?? (await whyOwnSandboxFails(name, env));
  if (unusable) return { status: 'note', detail: unusable };
  const { payer, paidBy } = await adapter.account(undefined, env);
  const facts = [program, version && `version ${version}`, `paid by ${paidBy}`];
  return { status: payer === 'unknown' ? 'note' : 'ok', detail: facts.filter(Boolean).join(', ') };
}

async function checkConfinement(env: Env): Promise<ProbeResult> {
  const tried = await trySandbox(env, false);
  if (!('error' in tried)) return { status: 'ok', detail: `${tried.program}, for every run` };
  const file = consentFile(env);
  const meanwhile = fs.existsSync(file)
    ? `Agents run unconfined, as you agreed. To take that back, remove ${file}.`
    : 'Until then only a cmd: agent runs, unless you add --unconfined.';
  return { status: 'note', detail: `${tried.error}\n${meanwhile}` };
}

function checkSandbox(env: Env): Promise<ProbeResult> {
  return requireSandbox(env).then(
    ({ program }): ProbeResult => ({ status: 'ok', detail: `${program}, for --sandbox` }),
    (error): ProbeResult => ({ status: 'note', detail: errorMessage(error) }),
  );
}

function checkBrowser(env: Env): ProbeResult {
  const found = findBrowser(env);
  return 'missing' in found
    ? { status: 'note', detail: found.missing }
    : { status: 'ok', detail: `${found.program}, for browser checks` };
}

async function checkProject(cwd: string, env: Env): Promise<ProbeResult> {
  const place = await findCheckout(cwd, env).catch(() => undefined);
  if (!place) return { status: 'note', detail: 'This folder is not in a git checkout, and a goal needs one.' };
  const { keys } = await readLayers({ ...place, cwd, env, given: {} });
  const check =
    keys.checks?.map(({ name }) => name).join(', ') || suggestCheck(fs.realpathSync(cwd), place.checkout, env);
  return { status: 'ok', detail: `${place.checkout}${check ? `, checked by: ${check}` : ''}` };
}
