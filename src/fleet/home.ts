import fs from 'node:fs';
import path from 'node:path';
import { InputError } from '../core/shared/errors.ts';
import { isAlive, type ProcessIdentity, thisProcess } from '../process/cleanup/owner.ts';
import { clearMirrorLocks } from '../workspace/mirrors/upkeep.ts';

/**
 * Takes `home` for this worker, or throws if another worker has it. Two workers in one home could not take over each
 * other's runs, because they would share the run's worktree.
 */
export function claimHome(home: string): void {
  const file = path.join(home, 'worker.json');
  const text = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  const other: ProcessIdentity | undefined = text.endsWith('}') ? JSON.parse(text) : undefined;
  if (other && isAlive(other))
    throw new InputError(
      `Another worker, process ${other.pid}, has its home in ${home}. Give this worker its own home with PAWL_HOME, or raise --runs on the other worker.`,
    );
  // Remove the heartbeat files (see process/cleanup/deadman.ts) that a killed worker left.
  for (const name of fs.readdirSync(home))
    if (name.startsWith('alive-')) fs.rmSync(path.join(home, name), { force: true });
  clearMirrorLocks(home);
  fs.writeFileSync(file, JSON.stringify(thisProcess()));
}
