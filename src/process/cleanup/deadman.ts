import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { KILL_MARKED, killerEnv } from './watchdog.ts';

const LOOKS = 4;
/** It counts the looks that found no sign of life. It stays after a freeze, for the next, and goes with its file or with pawl. */
const SCRIPT = `silent=0
while sleep "$2"; [ -e "$1" ]; do
  if [ -s "$1" ]; then : > "$1"; silent=0; else silent=$((silent + 1)); fi
  [ $silent = ${LOOKS} ] && { ${KILL_MARKED}; }
  [ $silent -lt ${LOOKS} ] || kill -0 $PPID || exit
done`;

/**
 * Starts a small shell that ends the marked processes within `ms` of pawl's last sign of life, as when it is frozen, and
 * never before four fifths of that. Returns the function that dismisses it.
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
  const args = ['-c', SCRIPT, 'sh', file, String(ms / (LOOKS + 1) / 1000)];
  const child = spawn('/bin/sh', args, { cwd: '/', env: killerEnv(mark), detached: true, stdio: 'ignore' });
  child.on('error', () => {}).unref();
  return (): void => {
    clearInterval(timer);
    fs.closeSync(fd);
    child.kill();
    fs.rmSync(file, { force: true });
  };
}
