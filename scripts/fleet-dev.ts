// `npm run fleet:dev`: PostgreSQL, Temporal and two workers on loopback, until Ctrl-C. Nothing of it is kept.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { errorMessage } from '../src/core/shared/errors.ts';
import { startServers } from './fleet/servers.ts';
import { installServers } from './tools/install.ts';

const WORKERS = ['one', 'two'];

function startWorker(name: string, env: NodeJS.ProcessEnv, folder: string): ChildProcess {
  const args = [path.resolve('dist/pawl.cjs'), 'worker', '--name', name, '--drain', '1s'];
  const own = { ...env, PAWL_HOME: path.join(folder, name) };
  return spawn(process.execPath, args, { cwd: folder, env: own, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
}

async function main(): Promise<void> {
  const usersEnv = { ...process.env };
  process.env.PATH = installServers();
  const stopped = new Promise((resolve) => ['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => process.on(name, resolve)));
  const servers = await startServers();
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-fleet-'));
  const workers = WORKERS.map((name) => startWorker(name, { ...usersEnv, ...servers.env }, folder));
  const ended = Promise.all(workers.map((worker) => once(worker, 'exit')));
  const exports = Object.entries(servers.env).map(([name, value]) => `  export ${name}=${value}`);
  const joined = workers.map(({ stdout }) => stdout?.pipe(process.stdout) && once(stdout, 'data'));
  void Promise.all(joined).then(() =>
    console.log(`\nIn another terminal, in a repository that has an origin:\n\n${exports.join('\n')}
  pawl goal "Make the tests pass" --check "npm test" --fleet\n\nCtrl-C ends this fleet, and removes its runs.`),
  );
  await Promise.race([stopped, ended]);
  for (const worker of workers) worker.kill('SIGTERM');
  await ended;
  await servers.close();
  fs.rmSync(folder, { recursive: true, force: true });
}

await main().catch((error) => {
  console.error(errorMessage(error));
  process.exitCode = 1;
});
