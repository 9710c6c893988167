// A project on a fleet of its own: real servers, and workers that each have their own home.
import fs from 'node:fs';
import path from 'node:path';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { expect, onTestFailed, onTestFinished } from 'vitest';
import { startServers } from '../../../scripts/fleet/servers.ts';
import { readFleetSettings } from '../../../src/config/fleet.ts';
import { connectToTemporal } from '../../../src/runs/backends/fleet/temporal/client.ts';
import { loopProject } from '../../support/loops.ts';
import { QUICK, ROOT, until } from '../../support/project.ts';

/** A worker takes seconds to bundle its workflows, so each starts with a copy of what an earlier one made. */
const BUNDLES = path.join(ROOT, '.tools', 'workflows');

export async function fleetProject({ env = {}, temporal = [], files = {} } = {}) {
  const servers = await startServers(['--headless', ...temporal]);
  onTestFinished(servers.close);
  const base = loopProject(files);
  Object.assign(base.env, servers.env, { PAWL_FAILOVER: '6s' }, env);
  base.origin('topic');
  const hook = `#!/bin/sh\nwhile read old new ref; do echo "$ref" >> '${base.notes}/pushes'; done\n`;
  fs.writeFileSync(path.join(base.bare, 'hooks/post-receive'), hook, { mode: 0o755 });

  const p = {
    ...base,
    postgres: servers.postgres,
    temporal: servers.temporal,
    workers: {},
    /** How often a branch of origin has been pushed to. */
    pushes: (branch) => p.lines('pushes').filter((ref) => ref === `refs/heads/${branch}`).length,
    lines: (name) => p.note(name).split('\n').filter(Boolean),
    refs: () =>
      p.git('--git-dir', p.bare, 'for-each-ref', '--format=%(refname)', 'refs/pawl').split('\n').filter(Boolean),
    /** The options for a command on another machine, which has no checkout. */
    machine(name) {
      const home = path.join(p.root, name);
      fs.mkdirSync(home, { recursive: true });
      return { cwd: home, env: { HOME: home, PAWL_HOME: path.join(home, 'pawl') } };
    },
    /** In an agent, $(basename $HOME) is its worker's name. */
    async worker(name, flags = [], more = {}) {
      const { cwd, env: own } = p.machine(name);
      const cache = path.join(own.PAWL_HOME, 'cache');
      if (fs.existsSync(BUNDLES)) fs.cpSync(BUNDLES, cache, { recursive: true });
      const worker = p.start(['worker', '--name', name, ...flags], { cwd, env: { ...own, ...more } });
      onTestFailed(() => console.log(`worker ${name}:\n${worker.out.stderr}`));
      await until(() => worker.out.stdout || worker.child.exitCode !== null, `worker ${name}`, 120_000);
      expect(worker.out.stdout, worker.out.stderr).toContain('has joined');
      keepBundles(cache);
      p.workers[name] = worker;
      return worker;
    },
    hand: (agent, ...flags) => p.json(p.goalArgs(agent, '--check', QUICK, '--fleet', '--detach', ...flags)),
    ended: (id) =>
      until(
        async () => ((await p.json(['show', id])).outcome ? p.json(['show', id]) : undefined),
        `run ${id}`,
        150_000,
      ),
    /** Commits the loop files, and pushes them to where the workers read them. */
    publish() {
      p.commit();
      p.git('push', '-q', 'origin', 'main');
    },
    async client() {
      const client = await connectToTemporal(readFleetSettings(p.env));
      onTestFinished(() => client.connection.close());
      return client;
    },
  };
  return p;
}

function keepBundles(cache) {
  fs.mkdirSync(BUNDLES, { recursive: true });
  for (const name of fs.readdirSync(cache).filter((each) => /^workflows-.*js$/.test(each))) {
    const draft = path.join(BUNDLES, '..', `${name}.${process.pid}`);
    fs.copyFileSync(path.join(cache, name), draft);
    fs.renameSync(draft, path.join(BUNDLES, name));
  }
}

/** Every history that Temporal has, oldest first. */
export async function historiesOf(client) {
  const found = [];
  for await (const { workflowId, runId, type, status } of client.workflow.list())
    found.push({
      workflowId,
      type,
      status: status.name,
      history: await client.workflow.getHandle(workflowId, runId).fetchHistory(),
    });
  return found.reverse();
}

/** With PAWL_RECORD set, saves histories for the replay test, without the details that identify the machine. */
export function record(name, histories) {
  if (!process.env.PAWL_RECORD) return;
  const scrub = (key, value) => (['identity', 'stackTrace'].includes(key) ? undefined : value);
  const kept = histories.map(({ workflowId, history }) => ({
    workflowId,
    history: JSON.parse(historyToJSON(history)),
  }));
  const file = path.join(ROOT, 'test/fleet/fixtures', `${process.env.PAWL_RECORD}-${name}.json`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `${JSON.stringify(kept, scrub)}\n`);
}
