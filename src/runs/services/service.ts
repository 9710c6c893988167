// One service: starts it, waits until it is ready, and ends it.
import { setTimeout as sleep } from 'node:timers/promises';
import { Excerpt } from '../../checks/parse/excerpt.ts';
import { portVariable, portVariables, type Service } from '../../core/goal/services.ts';
import { clip, stripControlCharacters } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { EXITED_LINE, serverScript, startInBackground } from '../../process/background.ts';
import { type CapturedOutput, captureOutput } from '../../process/capture.ts';
import { awakeMs } from '../../process/clock.ts';
import { splitLines } from '../../process/lines.ts';
import type { CommandLaunch, Exit, ProcessScope } from '../../process/scope.ts';
import type { Log } from '../../store/log-file.ts';
import { closedPorts } from './probe.ts';

const LINE_BYTES = 64_000;
const OUTPUT_BYTES = 1_000_000;
const STOP_MS = 60_000;
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 500;
const NOT_FOUND = 127;
/** How long a daemon's port may stay closed, as it does while a server reloads. */
const RELOAD_MS = 1000;

/** Where and how a service's commands run. */
export type ServiceLaunch = Pick<CommandLaunch, 'cwd' | 'env' | 'confine'>;

export interface ServiceCall {
  service: Service;
  launch: ServiceLaunch;
  /** What enters the service's network, if that is not the machine's. */
  enterNetwork?: string[];
  /** For the commands that end: `ready` and `setup`. */
  scope: ProcessScope;
  mark: string;
  log: Log;
  setupMs: number;
}

export interface StartedService {
  /** Waits until the service can be used. Returns why it cannot, if it cannot. */
  prepare(signal: AbortSignal): Promise<string | undefined>;
  /** Says how the service has ended by itself, if it has. */
  death(signal: AbortSignal): Promise<string | undefined>;
  end(): Promise<void>;
}

export function startService(call: ServiceCall): StartedService {
  const { service, launch, log } = call;
  const excerpt = new Excerpt();
  let isDaemon = false;
  let listensOn: string[] = [];
  const lines = splitLines(LINE_BYTES, (line) => {
    isDaemon ||= line.includes(EXITED_LINE);
    log.line(line);
    excerpt.add(stripControlCharacters(line.toString()));
  });
  note(log, `$ ${service.run}`);
  const onStdout = (chunk: Buffer): void => {
    lines.write(chunk);
    log.flush();
  };
  const command = startInBackground({ ...launch, command: serverScript(service.run), onStdout }, call.mark);
  const died = new AbortController();
  const noteExit = (exit: Exit): void => {
    lines.end();
    died.abort(exit.code === null ? `was ended by ${exit.signal}` : `exited with ${exit.code}`);
  };
  command.exited.then(noteExit, () => died.abort('could not be run'));
  const explain = (what: string): string =>
    `${titleOf(service)} ${what}\nIt printed${excerpt.lines > 0 ? `:\n${excerpt.text()}` : ' nothing.'}`;

  return {
    async prepare(signal: AbortSignal): Promise<string | undefined> {
      const either = AbortSignal.any([signal, died.signal]);
      const problem = (await awaitReady(call, either)) ?? (await runSetup(call, either));
      if (!problem) listensOn = await openPorts(call, signal);
      signal.throwIfAborted();
      if (died.signal.aborted) return explain(`${died.signal.reason} before it was ready.`);
      note(log, problem ? '[not ready]' : '[ready]');
      return problem && explain(problem);
    },
    async death(signal: AbortSignal): Promise<string | undefined> {
      if (died.signal.aborted) return explain(`${died.signal.reason}.`);
      // A daemon is no child of pawl's, so only its ports show that it has ended.
      if (!isDaemon || listensOn.length === 0) return undefined;
      const [closed] = (await probePorts(call, listensOn, RELOAD_MS, signal)) ?? [];
      return closed && explain(`no longer listens on $${closed}.`);
    },
    async end(): Promise<void> {
      note(log, died.signal.aborted ? `[${died.signal.reason}]` : '[stopping]');
      await command.end();
    },
  };
}

export function titleOf({ name, run }: Service): string {
  return name === 'service' ? `The service \`${clip(run, 200)}\`` : `The service "${name}"`;
}

function note(log: Log, text: string): void {
  log.line(text);
  log.flush();
}

function outputOf({ stdout, stderr }: CapturedOutput): string {
  return stripControlCharacters(stdout + stderr).trim();
}

function describeEnd(output: CapturedOutput): string {
  const excerpt = new Excerpt();
  for (const line of outputOf(output).split('\n')) excerpt.add(line);
  const ending = output.code === null ? 'did not finish' : `exited with ${output.code}`;
  return excerpt.lines > 0 ? `${ending}:\n${excerpt.text()}` : `${ending}.`;
}

function runOwnCommand(
  { scope, launch }: Pick<ServiceCall, 'scope' | 'launch'>,
  command: string,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<CapturedOutput> {
  return captureOutput(scope, { ...launch, command, signal }, { timeoutMs, bytes: OUTPUT_BYTES });
}

function logCommand(log: Log, command: string, output: CapturedOutput): void {
  note(log, `$ ${command}\n${outputOf(output)}`.trimEnd());
}

/** Returns why the service is not ready, to follow its name in a sentence. */
async function awaitReady(call: ServiceCall, signal: AbortSignal): Promise<string | undefined> {
  const { ready, readyMs } = call.service;
  if (!ready) return awaitPorts(call, signal);
  const deadline = awakeMs() + readyMs;
  let last: CapturedOutput | undefined;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(LONGEST_PAUSE_MS, pauseMs * 2)) {
    const output = await runOwnCommand(call, ready, deadline - awakeMs(), signal);
    if (output.code === 0) return undefined;
    // A try that the deadline has cut short says less than the one before it.
    if (!last || output.code !== null) last = output;
    if (output.code === NOT_FOUND || signal.aborted || awakeMs() >= deadline) break;
    await sleep(pauseMs);
  }
  logCommand(call.log, ready, last);
  const what = last.code === NOT_FOUND ? 'cannot be awaited' : `was not ready within ${formatDuration(readyMs)}`;
  return `${what}: \`${ready}\` ${describeEnd(last)}`;
}

function probePorts(
  { scope, launch, enterNetwork }: ServiceCall,
  names: readonly string[],
  waitMs: number,
  signal: AbortSignal,
): Promise<string[] | undefined> {
  return closedPorts(names, { scope, env: launch.env, enterNetwork, waitMs, signal });
}

/** The variables of the ports on which a service that has just become ready listens. */
async function openPorts(call: ServiceCall, signal: AbortSignal): Promise<string[]> {
  const { name, ports, ready } = call.service;
  if (!ready) return (ports.length > 0 ? ports : [name]).map(portVariable);
  const names = portVariables([call.service]);
  const closed = (await probePorts(call, names, 0, signal)) ?? names;
  return names.filter((each) => !closed.includes(each));
}

async function awaitPorts(call: ServiceCall, signal: AbortSignal): Promise<string | undefined> {
  const { service } = call;
  const names = service.ports.length > 0 ? service.ports.map(portVariable) : ['PORT'];
  const closed = await probePorts(call, names, service.readyMs, signal);
  if (closed?.length === 0) return undefined;
  const ports = names.map((name) => `$${name}`).join(' and ');
  return `did not listen on ${ports} within ${formatDuration(service.readyMs)}. If it needs no port, give it a "ready" command.`;
}

async function runSetup(call: ServiceCall, signal: AbortSignal): Promise<string | undefined> {
  const { setup } = call.service;
  if (!setup) return undefined;
  const output = await runOwnCommand(call, setup, call.setupMs, signal);
  logCommand(call.log, setup, output);
  return output.code === 0 ? undefined : `could not be set up: \`${setup}\` ${describeEnd(output)}`;
}

/** Runs the service's `stop` command, which nothing interrupts. Returns how it failed, if it did. */
export async function runStop(
  call: Pick<ServiceCall, 'service' | 'scope' | 'launch' | 'log'>,
): Promise<string | undefined> {
  const { stop } = call.service;
  if (!stop) return undefined;
  const output = await runOwnCommand(call, stop, STOP_MS);
  logCommand(call.log, stop, output);
  return output.code === 0
    ? undefined
    : `${titleOf(call.service)} may not have stopped: \`${stop}\` ${describeEnd(output)}`;
}
