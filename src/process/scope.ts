import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { endMarked, GRACE_MS, signalProcess } from './cleanup/kill.ts';
import { listProcesses, markingScript } from './cleanup/mark.ts';
import { startWatchdog } from './cleanup/watchdog.ts';
import { drain, pipesScript, readChunks } from './pipes.ts';
import { type OutputCopy, type Relay, startRelay } from './relay.ts';
import { shellArgv } from './shell.ts';
import { spawnDetached } from './spawn-detached.ts';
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
  /** The time between SIGTERM and SIGKILL once `signal` has fired, if the command needs more than the usual. */
  graceMs?: number;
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

/** `mark` comes from `newMark`. */
export function openScope(mark: string): ProcessScope {
  return {
    run: (launch: CommandLaunch): Promise<Exit> => runMarked(launch, mark),
    close: startWatchdog(mark),
  };
}

async function runMarked(launch: CommandLaunch, mark: string): Promise<Exit> {
  if (launch.signal?.aborted) return { code: null, signal: 'SIGTERM' };
  const broken = new AbortController();
  const outputs: Readable[] = [];
  const read = (stream: Readable | null, listener?: (chunk: Buffer) => void): void => {
    if (!stream) return;
    outputs.push(stream);
    readChunks(stream, (chunk) => {
      try {
        if (!broken.signal.aborted) listener?.(chunk);
      } catch (error) {
        broken.abort(error);
      }
    });
  };
  const relay = launch.copy && (await startRelay(launch.copy));
  let exit: Exit;
  try {
    const unrelated = new Set(listProcesses());
    const child = startCommand(launch, mark, relay);
    read(relay?.output ?? child.stdout, launch.onStdout);
    read(child.stderr, launch.onStderr);
    const signals = launch.signal ? [launch.signal, broken.signal] : [broken.signal];
    exit = await supervise({ child, mark, unrelated, outputs, graceMs: launch.graceMs ?? GRACE_MS }, signals);
  } finally {
    await relay?.close();
  }
  broken.signal.throwIfAborted();
  return exit;
}

/** A shell sets up the pipes and then the mark, so that the forwarders carry no mark. It then becomes the command. */
function startCommand(launch: CommandLaunch, mark: string, relay: Relay | undefined): ChildProcess {
  const { command, confine = [], cwd, env, onStderr } = launch;
  const script = [pipesScript(mark, !onStderr), markingScript(env, mark), 'exec "$@"'].join('\n');
  const inner = typeof command === 'string' ? shellArgv(command) : command;
  const [program = '', ...args] = [...shellArgv(script), 'pawl', ...confine, ...inner];
  const stdin = fs.openSync(launch.inputFile ?? '/dev/null', 'r');
  try {
    return spawnDetached(program, args, {
      cwd,
      env: { ...env, PWD: cwd },
      stdio: [stdin, relay?.input ?? 'pipe', onStderr ? 'pipe' : 'ignore'],
    });
  } finally {
    fs.closeSync(stdin);
    relay?.input.destroy();
  }
}

interface StartedCommand {
  child: ChildProcess;
  mark: string;
  /** The ids of the processes that existed before the command. */
  unrelated: ReadonlySet<string>;
  outputs: readonly Readable[];
  graceMs: number;
}

/** Waits for the command, or ends it when one of `signals` aborts. Then ends what it left, and reads its last output. */
async function supervise(
  { child, mark, unrelated, outputs, graceMs }: StartedCommand,
  signals: readonly AbortSignal[],
): Promise<Exit> {
  const started = performance.now();
  const signalGroup = (signal: NodeJS.Signals): void => {
    if (child.pid) signalProcess(-child.pid, signal);
  };

  let killer: NodeJS.Timeout | undefined;
  let ending: Promise<void> | undefined;
  const end = (): void => {
    // The search comes first, because on macOS some processes can be found only while their parents are alive.
    ending ??= endMarked(mark, undefined, graceMs);
    signalGroup('SIGTERM');
    killer ??= setTimeout(signalGroup, graceMs, 'SIGKILL');
  };
  for (const signal of signals) signal.addEventListener('abort', end);
  if (signals.some(({ aborted }) => aborted)) end();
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
    // The forwarders are in the group too. They ignore SIGTERM, and end when they have passed everything on.
    signalGroup('SIGTERM');
    await drain(outputs);
    signalGroup('SIGKILL');
  }
}
