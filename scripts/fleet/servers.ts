// A real PostgreSQL and a real Temporal on loopback, for `npm run fleet:dev`, the tests and the benchmarks.
import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reservePort } from '../../src/process/port.ts';
import { programPath } from '../tools/path.ts';

/** PostgreSQL and Gitea refuse to run as root. */
export const NOBODY = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;
const START_MS = 60_000;

export interface Server {
  /** What PAWL_DATABASE_URL or PAWL_TEMPORAL_ADDRESS takes. */
  address: string;
  /** Holds its data and its log. */
  folder: string;
  pid(): number;
  /** Its data stays. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  start(): Promise<void>;
  /** Stops it, and removes its data. */
  close(): Promise<void>;
}

export interface Servers {
  postgres: Server;
  temporal: Server;
  env: { PAWL_DATABASE_URL: string; PAWL_TEMPORAL_ADDRESS: string };
  close(): Promise<void>;
}

/** It is kept until this process ends, so that nothing takes it from a server that is being restarted. */
export async function ownPort(): Promise<string> {
  const { number } = await reservePort();
  if (number === undefined) throw new Error('Nothing can listen on loopback.');
  return String(number);
}

function succeeds([program = '', ...args]: string[], options: SpawnOptions): Promise<boolean> {
  return once(spawn(programPath(program), args, options), 'exit').then(([code]) => code === 0);
}

interface Recipe {
  folder: string;
  address: string;
  command: string[];
  probe: string[];
  user?: typeof NOBODY;
  env?: Record<string, string>;
}

export async function serve({
  folder,
  address,
  command: [name = '', ...args],
  probe,
  user,
  ...recipe
}: Recipe): Promise<Server> {
  const log = path.join(folder, 'log');
  const env = { HOME: folder, LC_ALL: 'C', ...recipe.env };
  let child: ChildProcess | undefined;
  const running = (): boolean => child?.exitCode === null && child.signalCode === null;
  const server: Server = {
    address,
    folder,
    pid: (): number => child?.pid ?? 0,
    async start(): Promise<void> {
      const fd = fs.openSync(log, 'a');
      // In a group of its own, so that Ctrl-C reaches the workers first.
      child = spawn(programPath(name), args, { ...user, cwd: folder, env, detached: true, stdio: ['ignore', fd, fd] });
      fs.closeSync(fd);
      for (const end = Date.now() + START_MS; running() && Date.now() < end; await sleep(100))
        if (await succeeds(probe, { env, stdio: 'ignore' })) return;
      await server.stop();
      throw new Error(`${name} did not start:\n${fs.readFileSync(log, 'utf8').slice(-2000)}`);
    },
    async stop(signal = 'SIGINT'): Promise<void> {
      if (child && running() && child.kill(signal)) await once(child, 'exit');
    },
    async close(): Promise<void> {
      await server.stop(name === 'postgres' ? 'SIGQUIT' : 'SIGKILL');
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await server.start();
  return server;
}

export async function startPostgres(): Promise<Server> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-postgres-'));
  const port = await ownPort();
  const password = randomBytes(12).toString('hex');
  fs.writeFileSync(path.join(folder, 'password'), password);
  if (NOBODY) fs.chownSync(folder, NOBODY.uid, NOBODY.gid);
  const flags = '-D data -U pawl -E UTF8 --no-locale --no-sync -A scram-sha-256 --pwfile password'.split(' ');
  const made = spawnSync(programPath('initdb'), flags, { ...NOBODY, cwd: folder, env: {}, encoding: 'utf8' });
  if (made.status !== 0) throw new Error(`initdb failed: ${made.error?.message ?? made.stderr}`);
  return serve({
    folder,
    user: NOBODY,
    address: `postgres://pawl:${password}@127.0.0.1:${port}/postgres`,
    command: ['postgres', '-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', ''],
    probe: ['pg_isready', '-h', '127.0.0.1', '-p', port, '-U', 'pawl', '-d', 'postgres'],
  });
}

/** A PgBouncer in front of `postgres`, with its default settings and this many connections to the server. */
export async function startPgBouncer(postgres: Server, mode: 'session' | 'transaction', size: number): Promise<Server> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-pgbouncer-'));
  const address = new URL(postgres.address);
  const databases = `[databases]\n* = host=127.0.0.1 port=${address.port}`;
  address.port = await ownPort();
  const settings = [
    'listen_addr = 127.0.0.1',
    `listen_port = ${address.port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    'auth_file = users',
    `pool_mode = ${mode}`,
    `default_pool_size = ${size}`,
  ];
  fs.writeFileSync(path.join(folder, 'pgbouncer.ini'), `${databases}\n[pgbouncer]\n${settings.join('\n')}\n`);
  fs.writeFileSync(path.join(folder, 'users'), `"${address.username}" "${address.password}"\n`);
  if (NOBODY) fs.chownSync(folder, NOBODY.uid, NOBODY.gid);
  return serve({
    folder,
    user: NOBODY,
    address: address.href,
    command: ['pgbouncer', 'pgbouncer.ini'],
    probe: ['pg_isready', '-h', '127.0.0.1', '-p', address.port, '-U', 'pawl', '-d', 'postgres'],
  });
}

/** `flags` go to `temporal server start-dev`. */
export async function startTemporal(flags: string[] = ['--headless']): Promise<Server> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-temporal-'));
  const port = await ownPort();
  const address = `127.0.0.1:${port}`;
  return serve({
    folder,
    address,
    command: ['temporal', 'server', 'start-dev', '--ip', '127.0.0.1', '--port', port, '-f', 'temporal.db', ...flags],
    probe: ['temporal', 'operator', 'namespace', 'describe', '-n', 'default', '--address', address],
  });
}

export async function startServers(temporalFlags?: string[]): Promise<Servers> {
  const temporal = await startTemporal(temporalFlags);
  const postgres = await startPostgres().catch(async (error) => {
    await temporal.close();
    throw error;
  });
  return {
    postgres,
    temporal,
    env: { PAWL_DATABASE_URL: postgres.address, PAWL_TEMPORAL_ADDRESS: temporal.address },
    close: async (): Promise<void> => void (await Promise.all([postgres.close(), temporal.close()])),
  };
}
