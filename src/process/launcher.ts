// Node starts a program by forking, which blocks it for a time that grows with its memory. A worker of the fleet is large
// and calls git some forty times for a goal, so it has a small process of its own do that.
import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { OutsideError } from '../core/errors.ts';
import { type ProgramCall, type ProgramOutput, spawnProgram } from './program.ts';

export type Order = { id: number; call: ProgramCall };
export type Answer = { id: number } & ({ output: ProgramOutput } | { message: string; code?: string });

class Launcher {
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, { resolve(output: ProgramOutput): void; reject(error: Error): void }>();
  #orders = 0;

  constructor() {
    this.#child = fork(createRequire(import.meta.url).resolve('#listeners/launcher.main.js'), {
      ...{ cwd: '/', env: { ...process.env, NODE_OPTIONS: undefined }, execArgv: ['--max-semi-space-size=1'] },
      ...{ detached: true, stdio: 'ignore', serialization: 'advanced' },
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
    this.#waiting.delete(answer.id);
    if ('output' in answer) waiter?.resolve(answer.output);
    else waiter?.reject(Object.assign(new Error(answer.message), { code: answer.code }));
  }

  /** No call is made again, since it may have had its effect. */
  #giveUp(): void {
    this.close();
    for (const { reject } of this.#waiting.values())
      reject(new OutsideError('The process that starts git for this worker has ended.'));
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
