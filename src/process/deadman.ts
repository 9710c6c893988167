import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { KILL_MARKED, killerEnv } from './watchdog.ts';

/**
 * Starts a small shell that ends the marked processes unless pawl shows a sign of life in every `ms`, as when it is frozen.
 * Returns the function that dismisses it.
 */
export function startDeadman(mark: string, file: string, ms: number): () => void {
  // It appends, since a file that is being written anew is empty for a moment.
  const fd = fs.openSync(file, 'a');
  const beat = (): void => {
    try {
      fs.writeSync(fd, 'x');
    } catch {
      // On a full disk the run can go no further anyway.
    }
  };
  beat();
  const timer = setInterval(beat, ms / 10);
  const script = `while [ -s "$1" ]; do : > "$1"; sleep "$2"; done; [ -e "$1" ] || exit; ${KILL_MARKED}`;
  const args = ['-c', script, 'sh', file, String(ms / 1000)];
  const child = spawn('/bin/sh', args, { cwd: '/', env: killerEnv(mark), detached: true, stdio: 'ignore' });
  child.on('error', () => {}).unref();
  return (): void => {
    clearInterval(timer);
    fs.closeSync(fd);
    fs.rmSync(file, { force: true });
  };
}
