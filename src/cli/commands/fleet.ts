import os from 'node:os';
import { loadInstalledAgent, usableClis } from '../../agents/load-agent.ts';
import { CLI_NAMES } from '../../agents/manifests.ts';
import { readFleetSettings } from '../../config/fleet.ts';
import { table as keys } from '../../config/parse/table.ts';
import { validateAs } from '../../config/parse/validate.ts';
import { duration, listOf, oneOf, scalar, upTo } from '../../config/parse/values.ts';
import { oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { runWorker } from '../../fleet/worker.ts';
import { requireSandbox } from '../../process/sandbox/sandbox.ts';
import { requireRemote } from '../../runs/backends/fleet/base.ts';
import { withTemporal } from '../../runs/backends/fleet/temporal/client.ts';
import { addRepository, listSchedules, removeRepository } from '../../runs/backends/fleet/temporal/schedules.ts';
import { findConfiner } from '../../runs/exec/confinement/machine.ts';
import { withHost } from '../../runs/host.ts';
import { liveWorkers } from '../../store/tables/workers.ts';
import { findCheckout } from '../../workspace/git/checkout.ts';
import { requireDefaultBranch } from '../../workspace/mirrors/mirror.ts';
import type { CommandOptions } from '../flags.ts';
import { logObserver } from '../observe.ts';
import type { Style } from '../output.ts';
import { printOutput } from '../output.ts';
import { consentOnTerminal } from '../prompts/consent.ts';
import { plainAll, table } from '../view/layout.ts';

const DRAIN_MS = 300_000;
/** npm and shells forward one signal several times, so further signals are ignored for this long. */
const REPEATED_SIGNAL_MS = 1000;
const FORCE_EXIT_MS = 1000;

const workerFlags = keys({
  name: scalar('letters, digits, dots and dashes', (name) => (/^[\w.-]{1,64}$/.test(name) ? name : undefined)),
  runs: upTo(1, 1000),
  drain: duration(),
  agent: listOf(oneOf(...CLI_NAMES)),
});

export async function worker({ name, runs, drain, agent, json }: CommandOptions): Promise<void> {
  const { env } = process;
  const given = validateAs(workerFlags, { name, runs, drain, agent }, ([key]) => `--${String(key)}`);
  const settings = readFleetSettings(env);
  for (const cli of given.agent ?? []) await loadInstalledAgent(cli, env);
  const status = {
    name: given.name ?? os.hostname(),
    capacity: given.runs ?? 4,
    agents: given.agent ?? (await usableClis(env)),
    sandbox: await requireSandbox(env).then(Boolean, () => false),
  };
  await findConfiner({}, status.agents, env, consentOnTerminal({ json }));
  const observer = logObserver();
  const hurry = new AbortController();
  observer.signal.addEventListener('abort', () => {
    observer.onReload?.(
      status.name,
      'is draining: each run ends its step and moves on. Another signal cuts those short.',
    );
    const abortSteps = (): void => hurry.abort();
    setTimeout(abortSteps, given.drain ?? DRAIN_MS).unref();
    setTimeout(() => process.on('SIGINT', abortSteps).on('SIGTERM', abortSteps), REPEATED_SIGNAL_MS).unref();
  });
  const onReady = (): void => {
    const agents = [...status.agents, 'any command'].join(', ');
    const text = `The worker ${status.name} has joined the fleet at ${settings.address}. It takes ${count(status.capacity, 'run')} at once, with ${agents}.`;
    process.stdout.write(`${json ? JSON.stringify(status) : text}\n`);
  };
  try {
    await withHost(env, (host) => runWorker(host, settings, { status, observer, hurry: hurry.signal, onReady }));
  } finally {
    // After an error, the Temporal SDK's threads would keep the idle process alive.
    setTimeout(() => process.exit(), FORCE_EXIT_MS).unref();
  }
}

export async function status(options: CommandOptions): Promise<void> {
  const timers = await withTemporal(readFleetSettings(process.env), listSchedules);
  const workers = await withHost(process.env, ({ store }) => store.withRetry(liveWorkers));
  const repositories = timers
    .filter(({ loop }) => loop === undefined)
    .map(({ remote }) => ({
      remote,
      timers: timers.flatMap((timer) => (timer.remote === remote && timer.loop ? [timer.loop] : [])),
    }));
  printOutput(options, { workers, repositories }, (style) => [
    ...workerLines(workers, style),
    '',
    ...repositoryLines(repositories, style),
  ]);
}

function workerLines(workers: Awaited<ReturnType<typeof liveWorkers>>, style: Style): string[] {
  if (workers.length === 0) return [`No worker is running. To start one: ${style.cyan('pawl worker')}`];
  const rows = workers.map(({ name, runs, capacity, agents, sandbox, draining }) =>
    plainAll([
      name,
      `${runs.length} of ${capacity}`,
      agents.join(', ') || '-',
      sandbox ? 'yes' : 'no',
      draining ? 'draining' : runs.join(' '),
    ]),
  );
  return table([['WORKER', 'RUNS', 'AGENTS', 'SANDBOX', ''].map(style.dim), ...rows]);
}

function repositoryLines(repositories: { remote: string; timers: string[] }[], style: Style): string[] {
  if (repositories.length === 0) {
    return [`It keeps no repository’s loops going. To add this one: ${style.cyan('pawl fleet add')}`];
  }
  const rows = repositories.map(({ remote, timers }) => [oneLine(remote, 100), oneLine(timers.join(', '), 200)]);
  return table([['REPOSITORY', 'TIMERS'].map(style.dim), ...rows]);
}

export async function register(add: boolean, options: CommandOptions): Promise<void> {
  const settings = readFleetSettings(process.env);
  const place = await findCheckout(process.cwd(), process.env);
  const remote = requireRemote(place);
  if (add) await requireDefaultBranch(place, process.env);
  await withTemporal(settings, (client) =>
    add ? addRepository(client, settings, remote) : removeRepository(client, remote),
  );
  printOutput(options, { [add ? 'added' : 'removed']: remote }, () => [
    add
      ? `The fleet keeps the loops of ${oneLine(remote, 200)} going. It reads them from the default branch there, so push what you change.`
      : `The fleet no longer fires the loops of ${oneLine(remote, 200)}. Runs that have begun go on.`,
  ]);
}
