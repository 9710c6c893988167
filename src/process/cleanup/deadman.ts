import fs from 'node:fs';
import { spawnDetached } from '../spawn-detached.ts';
import { KILL_MARKED, killerEnv } from './watchdog.ts';

const CHECKS = 4;
/**
 * pawl appends to the file $1, and the script empties it every $2 seconds. After `CHECKS` checks in a row that find the
 * file empty, the script kills the marked processes. It keeps running, in case pawl freezes again, and exits when the
 * file or pawl is gone.
 */
const SCRIPT = `silent=0
while sleep "$2"; [ -e "$1" ]; do
  if [ -s "$1" ]; then : > "$1"; silent=0; else silent=$((silent + 1)); fi
  [ $silent = ${CHECKS} ] && { ${KILL_MARKED}; }
  [ $silent -lt ${CHECKS} ] || kill -0 $PPID || exit
done`;

/**
 * Starts a small shell that kills the marked processes when pawl's heartbeat stops, as when pawl is frozen. It does so
 * between four fifths of `ms` and `ms` after the last heartbeat. Returns the function that stops the shell.
 */
export function startDeadman(mark: string, file: string, ms: number): () => void {
  // Append, because a file that is overwritten is empty for a moment, which would look like a missed heartbeat.
  const fd = fs.openSync(file, 'a');
  const beat = (): void => {
    try {
      fs.writeSync(fd, 'x');
    } catch {
      // The disk is full, so the run cannot continue anyway.
    }
  };
  beat();
  const timer = setInterval(beat, ms / 10);
  const args = ['-c', SCRIPT, 'sh', file, String(ms / (CHECKS + 1) / 1000)];
  const child = spawnDetached('/bin/sh', args, { cwd: '/', env: killerEnv(mark), stdio: 'ignore' });
  child.on('error', () => {}).unref();
  return (): void => {
    clearInterval(timer);
    fs.closeSync(fd);
    child.kill();
    fs.rmSync(file, { force: true });
  };
}
