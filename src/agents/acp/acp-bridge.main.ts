// The bridge: a program that starts an ACP agent, sends it one prompt, and prints each event as a `{"event":…}` line.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ndJsonStream, RequestError } from '@agentclientprotocol/sdk/unstable';
import { errorMessage } from '../../core/shared/errors.ts';
import { shellArgv } from '../../process/shell.ts';
import { toAgentError } from './errors.ts';
import type { BridgeJob } from './job.ts';
import { opencodeServer } from './opencode-usage.ts';
import { takeTurn } from './session.ts';
import type { BridgeEvent } from './totals.ts';

/** How long to wait for the agent to exit after its stdin closes. Later it is ended with the call's other processes. */
const EXIT_MS = 1000;

function emit(event: BridgeEvent): void {
  process.stdout.write(`${JSON.stringify({ event })}\n`);
}

const job = (await json(process.stdin)) as BridgeJob;
const server = job.opencode ? await opencodeServer(job.cwd) : undefined;
const [shell = '', ...args] = shellArgv(server ? `${job.command} ${server.flags}` : job.command);
const agent = spawn(shell, args, { env: { ...process.env, ...server?.env }, stdio: ['pipe', 'pipe', 'inherit'] });
const exited = once(agent, 'exit').then(([code, signal]): number => {
  // A child of the agent may hold the pipe open after the agent has died.
  setTimeout(() => agent.stdout.destroy(), EXIT_MS);
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
});
const exitSoon = (): Promise<number | undefined> => Promise.race([exited, sleep(EXIT_MS, undefined)]);
agent.stdin.on('error', () => {});

/** A crashed agent is reported like any program: by its exit code and its last line on stderr. */
async function exitCodeFor(error: unknown): Promise<number> {
  const crash = error instanceof RequestError ? undefined : await exitSoon();
  if (crash) return crash;
  const message = crash === 0 ? 'The command ended before its turn did. Does it speak ACP?' : errorMessage(error);
  emit({ type: 'error', error: error instanceof RequestError ? toAgentError(error) : { kind: 'other', message } });
  return 1;
}

const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout) as ReadableStream<Uint8Array>);
const code = await takeTurn(stream, job, emit, server?.read).then(() => 0, exitCodeFor);
agent.stdin.end();
await exitSoon();
process.stdout.write('', () => process.exit(code));
