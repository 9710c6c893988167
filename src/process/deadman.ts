import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { KILL_MARKED, killerEnv } from './watchdog.ts';

export interface Deadman {
  beat(): void;
  dismiss(): void;
}

/** Starts a small shell that ends the marked processes unless pawl shows a sign of life in every `ms`, as when it is frozen. */
export function startDeadman(mark: string, file: string, ms: number): Deadman {
  const beat = (): void => fs.writeFileSync(file, 'x');
  beat();
  const script = `while [ -s "$1" ]; do : > "$1"; sleep "$2"; done; [ -e "$1" ] || exit; ${KILL_MARKED}`;
  const args = ['-c', script, 'sh', file, String(ms / 1000)];
  const child = spawn('/bin/sh', args, { cwd: '/', env: killerEnv(mark), detached: true, stdio: 'ignore' });
  child.on('error', () => {}).unref();
  return { beat, dismiss: (): void => fs.rmSync(file, { force: true }) };
}
