// One call of an agent's CLI: start it, read it, and end it when it goes wrong.
import type { AgentError, CallEnd } from '../core/journal/agent.ts';
import { REPEATS, type Repeats, withResult } from '../core/limits/repetition.ts';
import { oneLine } from '../core/shared/text.ts';
import { formatDuration } from '../core/shared/units.ts';
import { atAwakeDeadline, awakeMs, setAwakeTimeout } from '../process/clock.ts';
import { splitLines } from '../process/lines.ts';
import type { CommandLaunch, Exit, ProcessScope } from '../process/scope.ts';
import type { AgentEvent, Conversation } from './adapter.ts';
import { LINE_BYTES, parseLine } from './shared/json-line.ts';

const POLL_MS = 150;
/** How long a CLI may keep running after its final result, or after an error that it cannot recover from. */
const LINGER_MS = { finished: 3000, error: 1000 };
/** How long an agent has to obey `cancel`. A budget must end a turn within half a second. */
const CANCEL_MS = 300;

export interface CallOptions extends Pick<CommandLaunch, 'cwd' | 'env' | 'inputFile' | 'confine' | 'copy'> {
  conversation: Conversation;
  scope: ProcessScope;
  signal: AbortSignal;
  timeoutMs: number;
  idleMs: number;
  onEvent(event: AgentEvent): void;
  /** Receives a line that is outside the protocol. The buffer is valid only until this function returns. */
  onOutput(line: Buffer): void;
  /** Called when a burst of output has been delivered. */
  onQuiet(): void;
  /** Whether a file was edited after this epoch time. An edit through the shell shows in no event. */
  editedSince(time: number): Promise<boolean>;
}

const LAST_LINES = { most: 8, bytes: 1000 };
const ANSWERS_KEPT = 20;

export interface AgentReply {
  end: CallEnd;
  answer?: unknown;
  /** The answers before the last one, if the agent gave several. */
  earlierAnswers?: unknown[];
  /** The last thing that the model said. */
  summary?: string;
  /** The last lines of output that were no event, which is all that a plain command says. */
  lastLines?: string;
}

export async function callAgent(call: CallOptions): Promise<AgentReply> {
  const monitor = new CallMonitor(call);
  const stdout = splitLines(LINE_BYTES, (line) => monitor.readLine(line));
  const stderr = splitLines(LINE_BYTES / 100, (line) => monitor.readError(line));
  const feed =
    (lines: typeof stdout) =>
    (chunk: Buffer): void => {
      monitor.lastOutputAt = awakeMs();
      lines.write(chunk);
      call.onQuiet();
    };
  const { conversation, cwd, confine } = call;
  const inputFile = conversation.inputFile ?? call.inputFile;
  const stopWatching = monitor.watch();
  try {
    const exit = await call.scope.run({
      command: conversation.command,
      cwd,
      inputFile,
      confine,
      signal: monitor.killer.signal,
      copy: call.copy,
      env: { ...call.env, ...conversation.env },
      onStdout: feed(stdout),
      onStderr: feed(stderr),
    });
    stdout.end();
    stderr.end();
    monitor.exited(exit);
    monitor.poll();
    return monitor.reply(exit);
  } finally {
    stopWatching();
  }
}

class CallMonitor {
  /** The abort reason is the `CallEnd` for which pawl ended the process, or an error. */
  readonly #ending = new AbortController();
  /** Kills the process. Aborted together with `#ending`, or `CANCEL_MS` later for an agent that can be cancelled. */
  readonly killer = new AbortController();
  lastOutputAt = awakeMs();
  readonly #call: CallOptions;
  readonly #cancels: (() => void)[] = [];
  #repeats: Repeats = new Map();
  #error?: AgentError;
  readonly #answers: unknown[] = [];
  #summary?: string;
  #lastLines: Buffer[] = [];
  #lastError = '';
  #stopLingering?: () => void;

  constructor(call: CallOptions) {
    this.#call = call;
  }

  /** Starts the timers, and returns a function that stops them. */
  watch(): () => void {
    const { signal, timeoutMs, idleMs } = this.#call;
    const abort = (): void => this.#end({ kind: 'aborted' });
    if (signal.aborted) {
      abort();
      this.killer.abort();
    }
    signal.addEventListener('abort', abort);
    const poller = this.#call.conversation.poll && setInterval(() => this.#guarded(() => this.poll()), POLL_MS);
    this.#cancels.push(
      () => signal.removeEventListener('abort', abort),
      () => clearInterval(poller),
      () => this.#stopLingering?.(),
      setAwakeTimeout(timeoutMs, () =>
        this.#end({ kind: 'cut', cause: 'timeout', message: `it ran for ${formatDuration(timeoutMs)}` }),
      ),
      atAwakeDeadline(
        () => this.lastOutputAt + idleMs,
        () => this.#end({ kind: 'cut', cause: 'silent', message: `it was silent for ${formatDuration(idleMs)}` }),
      ),
    );
    return (): void => {
      for (const cancel of this.#cancels) cancel();
    };
  }

  readLine(line: Buffer): void {
    const { message, error } = parseLine(line);
    if (error) this.#take({ type: 'warning', text: `A line that an agent printed ${error}, so it was not read.` });
    const events = message && this.#call.conversation.read(message);
    if (!events) this.#call.onOutput(line);
    if (!events && line.length < LAST_LINES.bytes)
      this.#lastLines = [...this.#lastLines.slice(1 - LAST_LINES.most), Buffer.from(line)];
    for (const event of events ?? []) this.#take(event);
  }

  readError(line: Buffer): void {
    const events = this.#call.conversation.readError?.(line.toString());
    for (const event of events ?? []) this.#take(event);
    if (events) return;
    if (line.length > 0) this.#lastError = line.toString('utf8', 0, 1000);
    this.#call.onOutput(line);
  }

  exited({ code }: Exit): void {
    if (code === null || this.#ending.signal.aborted) return;
    for (const event of this.#call.conversation.exited?.(code) ?? []) this.#take(event);
  }

  poll(): void {
    const events = this.#call.conversation.poll?.() ?? [];
    if (events.length > 0) this.lastOutputAt = awakeMs();
    for (const event of events) this.#take(event);
    this.#call.onQuiet();
  }

  reply(exit: Exit): AgentReply {
    const { reason } = this.#ending.signal;
    if (reason instanceof Error) throw reason;
    const ended = reason as CallEnd | undefined;
    const cause = exit.signal ? `it was ended by ${exit.signal}` : `it exited with ${exit.code}`;
    const message = [cause, oneLine(this.#lastError, 300)].filter(Boolean).join(': ');
    const own: CallEnd = exit.code === 0 ? { kind: 'done' } : { kind: 'other', message };
    // An error that the agent reported explains more than how its process ended, unless the call was aborted.
    const end = ended?.kind === 'aborted' ? ended : (this.#error ?? ended ?? own);
    return {
      end,
      answer: this.#answers.at(-1),
      earlierAnswers: this.#answers.slice(0, -1),
      summary: this.#summary,
      lastLines: this.#lastLines.join('\n'),
    };
  }

  #take(event: AgentEvent): void {
    this.#call.onEvent(event);
    if (event.type === 'said') this.#summary = event.text;
    else if (event.type === 'answer') this.#keepAnswer(event.value);
    else if (event.type === 'edited') this.#repeats = new Map();
    else if (event.type === 'ran') this.#watchRepeats(event.command, event.output);
    else if (event.type === 'finished') this.#linger(LINGER_MS.finished);
    else if (event.type === 'error') this.#takeError(event.error);
  }

  /** Keeps the first answers and the last one. */
  #keepAnswer(value: unknown): void {
    this.#answers.splice(ANSWERS_KEPT - 1, 1, value);
  }

  #takeError(error: AgentError): void {
    if (this.#error && this.#error.kind !== 'other') return;
    this.#error = { ...error, message: oneLine(error.message, 500) };
    if (error.kind !== 'other') this.#linger(LINGER_MS.error);
  }

  #linger(ms: number): void {
    this.#stopLingering?.();
    this.#stopLingering = setAwakeTimeout(ms, () => this.#end({ kind: 'done' }));
  }

  #watchRepeats(command: string, output: string): void {
    const now = Date.now();
    this.#repeats = withResult(this.#repeats, command, output, now);
    const seen = this.#repeats.get(command);
    if (!seen || seen.times < REPEATS) return;
    // Count this command from one again, in case the turn continues because a file was edited.
    const others = new Map([...this.#repeats].filter(([other]) => other !== command));
    this.#repeats = withResult(others, command, output, now);
    const message = `it ran \`${oneLine(command, 200)}\` ${REPEATS} times with the same result and no edit between`;
    this.#call.editedSince(seen.since).then(
      (edited) => {
        if (!edited) this.#end({ kind: 'cut', cause: 'looping', message });
      },
      // If the files cannot be listed just now, let the turn continue.
      () => {},
    );
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#ending.abort(error);
      this.killer.abort();
    }
  }

  #end(end: CallEnd): void {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort(end);
    const { conversation } = this.#call;
    if (!conversation.cancel) {
      this.killer.abort();
      return;
    }
    this.#cancels.push(setAwakeTimeout(CANCEL_MS, () => this.killer.abort()));
    this.#guarded(() => conversation.cancel?.());
  }
}
