import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { endMarked, GRACE_MS, signalProcess } from './cleanup/kill.ts';
import { listProcesses, markedEnv, markingPrefix } from './cleanup/mark.ts';
import { startWatchdog } from './cleanup/watchdog.ts';
import { createPipePool, type PipePool } from './pipes.ts';
import { type OutputCopy, type Relay, startRelay } from './relay.ts';
import { shellArgv } from './shell.ts';
import type { Env } from './which.ts';

/**
 * No process id is reused within this time. So after a command this short, an id that existed before it cannot be one
 * of its processes.
 */
const NO_PID_REUSE_MS = 1000;

export interface CommandLaunch {
  /** A command line for the shell, or a program with its arguments. */
  command: string | readonly string[];
  cwd: string;
  env: Env;
  /** A file for stdin. By default, stdin is empty. */
  inputFile?: string;
  /** A program and its arguments that confine the command. The command is appended to them. */
  confine?: readonly string[];
  signal?: AbortSignal;
  /** The lines of stdout to copy to a file, so that they survive if pawl dies. */
  copy?: OutputCopy;
  /** The chunk is only valid during the call. If this throws, the process is ended and `run` throws the same error. */
  onStdout(chunk: Buffer): void;
  /** If this is absent, stderr goes to `onStdout`, in the order written. */
  onStderr?(chunk: Buffer): void;
}

export interface Exit {
  /** Null when a signal ended the command. */
  code: number | null;
  signal: string | null;
}

/** Runs one command at a time. When a command ends, so does every process that it started. */
export interface ProcessScope {
  run(launch: CommandLaunch): Promise<Exit>;
  close(): void;
}

/** `parent` holds the scope's pipes while it is open. `mark` comes from `newMark`. */
export function openScope(mark: string, parent: string): ProcessScope {
  fs.mkdirSync(parent, { recursive: true });
  const folder = fs.mkdtempSync(path.join(parent, 'pipes-'));
  const pipes = createPipePool(folder);
  const dismissWatchdog = startWatchdog(mark);
  return {
    run: (launch: CommandLaunch): Promise<Exit> => runMarked(launch, mark, pipes),
    close(): void {
      dismissWatchdog();
      fs.rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function runMarked(launch: CommandLaunch, mark: string, pipes: PipePool): Promise<Exit> {
  if (launch.signal?.aborted) return { code: null, signal: 'SIGTERM' };
  const broken = new AbortController();
  const guarded =
    (listener: (chunk: Buffer) => void) =>
    (chunk: Buffer): void => {
      try {
        if (!broken.signal.aborted) listener(chunk);
      } catch (error) {
        broken.abort(error);
      }
    };
  const stdout = pipes.open(guarded(launch.onStdout));
  const stderr = launch.onStderr && pipes.open(guarded(launch.onStderr));
  const stdin = fs.openSync(launch.inputFile ?? '/dev/null', 'r');
  let exit: Exit;
  let relay: Relay | undefined;
  try {
    if (launch.copy) relay = await startRelay(launch.copy, pipes.link(), stdout.fd);
    const output = relay ?? stdout;
    exit = await supervise(launch, mark, [stdin, output.fd, (stderr ?? output).fd], broken.signal);
  } finally {
    await relay?.close();
    fs.closeSync(stdin);
    stdout.close();
    stderr?.close();
  }
  broken.signal.throwIfAborted();
  return exit;
}

async function supervise(launch: CommandLaunch, mark: string, stdio: number[], broken: AbortSignal): Promise<Exit> {
  const unrelated = new Set(listProcesses());
  const started = performance.now();
  const [program = '', ...args] = buildArgv(launch, mark);
  const env = markedEnv({ ...launch.env, PWD: launch.cwd }, mark);
  const child = spawn(program, args, { cwd: launch.cwd, env, stdio, detached: true });
  const signalGroup = (signal: NodeJS.Signals): void => {
    if (child.pid) signalProcess(-child.pid, signal);
  };

  let killer: NodeJS.Timeout | undefined;
  let ending: Promise<void> | undefined;
  const end = (): void => {
    signalGroup('SIGTERM');
    killer ??= setTimeout(signalGroup, GRACE_MS, 'SIGKILL');
    ending ??= endMarked(mark);
  };
  const signals = launch.signal ? [launch.signal, broken] : [broken];
  for (const signal of signals) signal.addEventListener('abort', end);
  if (launch.signal?.aborted) end();
  try {
    const [code, signal] = await once(child, 'exit');
    // If pawl was frozen, let its overdue timers run first. They record why the command was killed.
    if (signal === 'SIGKILL' || code === 137) await sleep(1);
    return { code, signal };
  } finally {
    for (const signal of signals) signal.removeEventListener('abort', end);
    clearTimeout(killer);
    const wasShort = performance.now() - started < NO_PID_REUSE_MS;
    await (ending ?? endMarked(mark, wasShort ? unrelated : undefined));
    signalGroup('SIGKILL');
  }
}

function buildArgv({ command, confine = [] }: CommandLaunch, mark: string): string[] {
  const prefix = markingPrefix(mark);
  if (typeof command === 'string' && confine.length === 0) return shellArgv(prefix + command);
  const inner = typeof command === 'string' ? shellArgv(command) : command;
  return [...shellArgv(`${prefix}exec "$@"`), 'pawl', ...confine, ...inner];
}
