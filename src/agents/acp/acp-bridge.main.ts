// Starts an ACP agent, takes it through one prompt, and prints what happens as lines of `{"event":…}`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ndJsonStream, RequestError } from '@agentclientprotocol/sdk/unstable';
import { errorMessage } from '../../core/errors.ts';
import { shellArgv } from '../../process/shell.ts';
import type { AgentEvent } from '../adapter.ts';
import type { Job } from './job.ts';
import { takeTurn } from './session.ts';
import { troubleIn } from './trouble.ts';

/** An agent exits when its stdin closes. One that stays is ended with the rest of the call's processes. */
const EXIT_MS = 1000;

function emit(event: AgentEvent): void {
  process.stdout.write(`${JSON.stringify({ event })}\n`);
}

const job = (await json(process.stdin)) as Job;
const [shell = '', ...args] = shellArgv(job.command);
const agent = spawn(shell, args, { stdio: ['pipe', 'pipe', 'inherit'] });
// A child of the agent may hold the pipe open after the agent has died.
const exited = once(agent, 'exit').then(async ([code, signal]) => {
  setTimeout(() => agent.stdout.destroy(), EXIT_MS).unref();
  return signal ? `it was ended by ${signal}` : `it exited with ${code}`;
});
agent.stdin.on('error', () => {});

let failure: unknown;
try {
  const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout) as ReadableStream<Uint8Array>);
  await takeTurn(stream, job, emit);
} catch (error) {
  failure = error;
}
if (failure instanceof RequestError) emit({ type: 'trouble', trouble: troubleIn(failure) });
else if (failure !== undefined) {
  const exit = await Promise.race([exited, sleep(EXIT_MS)]);
  const message = exit ? `The ACP agent did not finish its turn: ${exit}` : errorMessage(failure);
  emit({ type: 'trouble', trouble: { kind: 'other', message } });
}
agent.stdin.end();
await Promise.race([exited, sleep(EXIT_MS)]);
process.stdout.write('', () => process.exit(failure === undefined ? 0 : 1));
