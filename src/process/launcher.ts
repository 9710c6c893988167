// Node starts a program by forking, which blocks it for a time that grows with its memory. A worker of the fleet is large
// and calls git some forty times for a goal, so it has a small process of its own do that.
import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { signalProcess } from './cleanup/kill.ts';
import { type ProgramCall, type ProgramOutput, spawnProgram } from './program.ts';

export type Order = { id: number; call: ProgramCall };
export type Answer = { id: number } & (
  | { pid: number }
  | { output: ProgramOutput }
  | { message: string; code?: string }
);

class Launcher {
  readonly #child: ChildProcess;
  readonly #waiting = new Map<
    number,
    { pid?: number; resolve(output: ProgramOutput): void; reject(error: Error): void }
  >();
  #orders = 0;

  constructor() {
    this.#child = fork(createRequire(import.meta.url).resolve('#dist/launcher.main.js'), {
      cwd: '/',
      env: { ...process.env, NODE_OPTIONS: undefined },
      execArgv: ['--max-semi-space-size=1'],
      detached: true,
      stdio: 'ignore',
      serialization: 'advanced',
    });
    this.#child.on('message', (answer: Answer) => this.#settle(answer));
    for (const event of ['error', 'disconnect']) this.#child.on(event, () => this.#giveUp());
  }

  get alive(): boolean {
    return this.#child.connected;
  }

  run(call: ProgramCall): Promise<ProgramOutput> {
    const order: Order = { id: this.#orders++, call };
    return new Promise((resolve, reject) => {
      this.#child.send(order);
      this.#waiting.set(order.id, { resolve, reject });
    });
  }

  close(): void {
    if (this.alive) this.#child.disconnect();
  }

  #settle(answer: Answer): void {
    const waiter = this.#waiting.get(answer.id);
    if (!waiter) return;
    if ('pid' in answer) waiter.pid = answer.pid;
    else this.#waiting.delete(answer.id);
    if ('output' in answer) waiter.resolve(answer.output);
    if ('message' in answer) waiter.reject(Object.assign(new Error(answer.message), { code: answer.code }));
  }

  /** Nothing else would ever end its programs. */
  #giveUp(): void {
    this.close();
    for (const { pid, resolve } of this.#waiting.values()) {
      if (pid) signalProcess(-pid, 'SIGTERM');
      resolve({ code: -1, stdout: Buffer.alloc(0), stderr: 'the process that started it has ended' });
    }
    this.#waiting.clear();
  }
}

let launcher: Launcher | undefined;

export function runProgram(call: ProgramCall): Promise<ProgramOutput> {
  if (launcher && !launcher.alive) launcher = new Launcher();
  return launcher ? launcher.run(call) : spawnProgram(call);
}

/** While `work` lasts, `runProgram` goes through a launcher. One that dies is replaced at the next call. */
export async function withLauncher<T>(work: () => Promise<T>): Promise<T> {
  launcher = new Launcher();
  try {
    return await work();
  } finally {
    launcher.close();
    launcher = undefined;
  }
}
