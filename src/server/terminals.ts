// Terminals in the worktrees that people have taken over. A terminal survives a reload of the page, and ends when the
// takeover ends.

import path from 'node:path';
import type { IPty } from '@lydell/node-pty';
import type { WebSocket } from 'ws';
import { isHeldByPerson } from '../core/journal/selectors.ts';
import { errorMessage, InputError, OutsideError } from '../core/shared/errors.ts';
import { formatList } from '../core/shared/text.ts';
import { endMarked } from '../process/cleanup/kill.ts';
import { markedEnv, newMark } from '../process/cleanup/mark.ts';
import { runProgram } from '../process/program.ts';
import type { Host } from '../runs/host.ts';
import { commandFor, startTakeover } from '../runs/lifecycle/takeover.ts';
import { isDriven, readRun } from '../runs/queries/runs.ts';

const REPLAY_CHARACTERS = 200_000;
/** A client that is this far behind is disconnected. It gets the latest output when it reconnects. */
const MAX_BUFFERED_BYTES = 4_000_000;
const POLL_MS = 1000;
const PS_TIMEOUT_MS = 10_000;

interface Terminal {
  pty: IPty;
  mark: string;
  worktree: string;
  isShell: boolean;
  replay: string;
  sockets: Set<WebSocket>;
  timer: NodeJS.Timeout;
  /** Set once the run has been resumed. The terminal then accepts no more input. */
  detached?: boolean;
}

export class Terminals {
  readonly #host: Host;
  readonly #open = new Map<string, Terminal>();

  constructor(host: Host) {
    this.#host = host;
  }

  has(id: string): boolean {
    return this.#open.has(id) && !this.#open.get(id)?.detached;
  }

  /** Takes the run over, and returns its worktree. */
  async open(id: string, shell: boolean, actor?: string): Promise<string> {
    const { spawn } = await import('@lydell/node-pty').catch((error) => {
      throw new OutsideError(`No terminal can be opened here (${errorMessage(error)}). Use: pawl takeover ${id}`);
    });
    await this.requireIdle(id);
    const handover = await startTakeover({ ...this.#host, actor }, id);
    const [program, ...args] = await commandFor(handover, shell);
    await this.close(id);
    const { worktree } = handover;
    const mark = newMark();
    const env = markedEnv({ ...handover.env, PWD: worktree }, mark);
    const given = Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined));
    const pty = spawn(program, args, { name: 'xterm-256color', cwd: worktree, env: given, cols: 100, rows: 30 });
    const timer = setInterval(() => this.#closeIfResumed(id, terminal).catch(() => {}), POLL_MS);
    const terminal: Terminal = { pty, mark, worktree, isShell: shell, timer, replay: '', sockets: new Set() };
    this.#open.set(id, terminal);
    pty.onData((data) => {
      terminal.replay = (terminal.replay + data).slice(-REPLAY_CHARACTERS);
      for (const socket of terminal.sockets) {
        if (socket.bufferedAmount > MAX_BUFFERED_BYTES) socket.terminate();
        else socket.send(data);
      }
    });
    pty.onExit(() => {
      if (this.#open.get(id) === terminal) void this.close(id);
    });
    return worktree;
  }

  /** A message is `{"input":"…"}` or `{"cols":80,"rows":24}`. */
  attach(id: string, socket: WebSocket): void {
    const terminal = this.has(id) ? this.#open.get(id) : undefined;
    if (!terminal) {
      socket.close(1000, 'No terminal is open.');
      return;
    }
    terminal.sockets.add(socket);
    socket.on('close', () => terminal.sockets.delete(socket));
    socket.send(terminal.replay);
    socket.on('message', (message) => {
      if (!terminal.sockets.has(socket)) return;
      try {
        const { input, cols, rows } = JSON.parse(String(message));
        if (typeof input === 'string') terminal.pty.write(input);
        else if ([cols, rows].every((size) => Number.isInteger(size) && size > 0 && size <= 1000))
          terminal.pty.resize(cols, rows);
      } catch {
        socket.close(1003, 'A message must be a JSON object.');
      }
    });
  }

  /** Refuses while the shell runs a program, or has suspended one. An editor may hold what is not saved. */
  async requireIdle(id: string): Promise<void> {
    const terminal = this.has(id) ? this.#open.get(id) : undefined;
    if (!terminal?.isShell) return;
    const { pty, worktree: cwd } = terminal;
    const args = ['-A', '-o', 'ppid=', '-o', 'comm='];
    const { stdout } = await runProgram({ program: 'ps', args, cwd, env: this.#host.env, timeoutMs: PS_TIMEOUT_MS });
    const children = stdout.toString().matchAll(new RegExp(`^ *${pty.pid} +(.+)$`, 'gm'));
    const programs = [...new Set([...children].map(([, name = '']) => path.basename(name)))];
    if (programs.length > 0)
      throw new InputError(
        `The terminal still has ${formatList(programs)} open. What is not saved there would be lost.`,
        {
          code: 'program-open',
        },
      );
  }

  /** Ends the terminal's program, and every process that was started in it. */
  async close(id: string): Promise<void> {
    const terminal = this.#open.get(id);
    if (!terminal) return;
    this.#open.delete(id);
    clearInterval(terminal.timer);
    detach(terminal);
    await endMarked(terminal.mark);
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.close(id)));
  }

  /**
   * A `pawl resume` may have been typed in this very terminal. So the terminal is detached at once, but is closed only
   * when no process drives the run any more.
   */
  async #closeIfResumed(id: string, terminal: Terminal): Promise<void> {
    if (isHeldByPerson((await readRun(this.#host, id)).state)) return;
    detach(terminal);
    const run = await this.#host.store.find(id);
    if (this.#open.get(id) === terminal && !isDriven(run)) await this.close(id);
  }
}

function detach(terminal: Terminal): void {
  terminal.detached = true;
  for (const socket of terminal.sockets) socket.close(1000, 'The terminal has ended.');
  terminal.sockets.clear();
}
