// A throwaway fleet on this machine, with its default settings.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Servers, startServers } from '../../scripts/fleet/servers.ts';
import { installServers } from '../../scripts/tools/install.ts';
import { readFleetSettings } from '../../src/config/fleet.ts';
import type { RunResult } from '../../src/core/views/result.ts';
import { signalRun, withTemporal } from '../../src/runs/backends/fleet/temporal/client.ts';
import { withHost } from '../../src/runs/host.ts';
import { startRun } from '../../src/runs/lifecycle/start.ts';
import { PAWL, type Project, shell, withProject } from '../project.ts';

export interface Fleet extends Project {
  servers: Servers;
  /** Each agent finds its worker's name in $WORKER, and a file to write to in $STARTS. */
  worker(name: string, runs: number): Promise<ChildProcess>;
  /** The lines of $STARTS. */
  starts(): string[];
}

export function withFleet<T>(files: Record<string, string>, work: (fleet: Fleet) => Promise<T>): Promise<T> {
  process.env.PATH = installServers();
  return withProject(files, async (project) => {
    await shell(project, 'git clone -q --bare . ../origin.git && git remote add origin ../origin.git');
    const servers = await startServers();
    const env = { ...project.env, ...servers.env, STARTS: path.join(project.folder, 'starts') };
    const exits = new Map<ChildProcess, Promise<unknown>>();
    const worker = async (name: string, runs: number): Promise<ChildProcess> => {
      const own = { ...env, WORKER: name, PAWL_HOME: path.join(project.folder, name) };
      const args = [PAWL, 'worker', '--name', name, '--runs', String(runs)];
      const child = spawn(process.execPath, args, {
        env: own,
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      exits.set(child, once(child, 'exit'));
      await Promise.race([once(child.stdout, 'data'), exits.get(child)]);
      if (child.exitCode !== null) throw new Error(`The worker ${name} did not start.`);
      return child;
    };
    fs.writeFileSync(env.STARTS, '');
    const starts = (): string[] => fs.readFileSync(env.STARTS, 'utf8').split('\n').slice(0, -1);
    try {
      return await work({ ...project, env, servers, worker, starts });
    } finally {
      for (const child of exits.keys()) child.kill('SIGKILL');
      await Promise.all(exits.values());
      await servers.close();
    }
  });
}

/** Stores queued goals whose agent is `agent.sh`. Returns a function that submits them all to Temporal. */
export async function queueGoals({ repo: cwd, env }: Fleet, goals: number): Promise<() => Promise<void>> {
  const given = { text: 'Make the check pass', checks: 'test -f fixed', agent: 'cmd:bash agent.sh' };
  const ids: string[] = [];
  await withHost(env, async () => {
    while (ids.length < goals) ids.push((await startRun({ cwd, env, given, queue: true, fleet: 'commits' }, {})).id);
  });
  const settings = readFleetSettings(env);
  return () =>
    withTemporal(settings, async (client) => {
      for (const id of ids) await signalRun(client, settings, id, 'resume');
    });
}

export async function until(holds: () => boolean | Promise<boolean>, everyMs: number): Promise<void> {
  for (const end = Date.now() + 1_800_000; !(await holds()); await sleep(everyMs))
    if (Date.now() > end) throw new Error('The fleet has not done its work in half an hour.');
}

/** Waits for every run, each of which must meet its goal. */
export function allMet({ env }: Fleet): Promise<RunResult[]> {
  return withHost(env, async ({ store }) => {
    const all = async (): Promise<RunResult[]> => (await store.list({})).map(({ result }) => result);
    await until(async () => (await all()).every(({ outcome }) => outcome), 2000);
    const unmet = (await all()).find(({ outcome }) => outcome !== 'met');
    if (unmet) throw new Error(`Run ${unmet.id} ended as ${unmet.outcome}: ${unmet.reason}`);
    return all();
  });
}
