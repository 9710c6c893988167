// Each apply has a work folder, named after its process. All work folders of a checkout are in one parent folder,
// called the home here. A work folder is also the lock: an apply proceeds only when its folder is the only one in the
// home.
import { createHash, randomBytes, randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SPARE_FOLDER } from '../../core/git/apply/paths.ts';
import { errorCode, OutsideError } from '../../core/shared/errors.ts';
import { formatList } from '../../core/shared/text.ts';
import { isAlive, type ProcessIdentity, thisProcess } from '../../process/cleanup/owner.ts';
import { lstat } from './disk.ts';
import { recoverMoves, type WorkFolder } from './moves.ts';

const WAIT_MS = 120_000;
const NAME = /^(\d+)\.([\w-]*)\.[\da-f]+$/;

/** Chooses the home. Git must not show it as untracked, and it must be on the checkout's mount so that renames work. */
export function chooseHome(checkout: string, gitDir: string): string {
  if (onSameMount(gitDir, checkout)) {
    // One git folder can serve several checkouts. The key uses a relative path, which stays the same when both are
    // moved.
    const key = createHash('sha256').update(path.relative(gitDir, checkout)).digest('hex').slice(0, 8);
    return path.join(gitDir, `pawl-apply-${key}`);
  }
  // Git ignores anything named .git, and does not show a folder that holds nothing else.
  return path.join(checkout, SPARE_FOLDER, '.git');
}

function onSameMount(a: string, b: string): boolean {
  const missing = randomBytes(16).toString('hex');
  try {
    // Two mounts can share a device. A rename between mounts fails with EXDEV on Linux, even if the file does not
    // exist.
    fs.renameSync(path.join(a, missing), path.join(b, missing));
  } catch (error) {
    if (errorCode(error) === 'EXDEV') return false;
  }
  return fs.statSync(a).dev === fs.statSync(b).dev;
}

/**
 * Creates a work folder once no other apply is writing to this checkout. First recovers the folders of processes that
 * died.
 */
export async function claimWorkFolder(checkout: string, home: string): Promise<WorkFolder> {
  if ([path.dirname(home), home].some((folder) => lstat(folder)?.isDirectory() === false))
    throw new OutsideError(`pawl needs ${home} as a folder to work in. Move away what is there, and apply again.`);
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    for (const { folder, owner } of listWorkFolders(home)) if (!isAlive(owner)) recoverWorkFolder({ checkout, folder });
    const workFolder = { checkout, folder: newFolderIn(home) };
    const made = tryMakeFolder(workFolder.folder);
    const other = listWorkFolders(home).find(({ folder }) => folder !== workFolder.folder);
    if (made && !other) return workFolder;
    removeWorkFolder(workFolder);
    if (Date.now() > deadline)
      throw new OutsideError(`Another apply (process ${other?.owner.pid}) is writing to ${checkout}. Try again later.`);
    await sleep(randomInt(20, 120));
  }
}

/**
 * Recovers the work folder of an apply that died. The folder is taken over by a rename, so only one process can
 * succeed.
 */
export function recoverWorkFolder(abandoned: WorkFolder): void {
  const workFolder = { checkout: abandoned.checkout, folder: newFolderIn(path.dirname(abandoned.folder)) };
  if (!ignoreMissing(() => fs.renameSync(abandoned.folder, workFolder.folder))) return;
  try {
    closeWorkFolder(workFolder, recoverMoves);
  } catch (error) {
    // Rename the folder back. Under this process's name, it would hold the lock for as long as this process lives.
    if (ignoreMissing(() => fs.renameSync(workFolder.folder, abandoned.folder)) && error instanceof Error)
      error.message = error.message.replace(workFolder.folder, abandoned.folder);
    throw error;
  }
}

/** Calls `settle`, which moves the user's files out of the work folder, and then removes the folder. */
export function closeWorkFolder(
  workFolder: WorkFolder,
  settle: (workFolder: WorkFolder, keepIn: string) => string[],
): void {
  const keepIn = path.join(path.dirname(workFolder.folder), `kept-${randomBytes(4).toString('hex')}`);
  const kept = settle(workFolder, keepIn);
  removeWorkFolder(workFolder);
  if (kept.length > 0)
    throw new OutsideError(
      `An apply was undone, except in ${formatList(kept, 10)}, which something else has changed since. What was there before that apply is in ${keepIn}\nCompare the two, and apply again.`,
    );
}

function removeWorkFolder({ checkout, folder }: WorkFolder): void {
  const home = path.dirname(folder);
  const spare = path.join(checkout, SPARE_FOLDER);
  try {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    fs.rmdirSync(home);
    if (path.dirname(home) === spare) fs.rmdirSync(spare);
  } catch {
    // Another apply is using the home, or the next apply will clear it. The checkout is consistent either way.
  }
}

function newFolderIn(home: string): string {
  const { pid, started } = thisProcess();
  return path.join(home, [pid, Buffer.from(started).toString('base64url'), randomBytes(4).toString('hex')].join('.'));
}

/** False if another apply removed the empty home at that moment. */
function tryMakeFolder(folder: string): boolean {
  return ignoreMissing(() => {
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    fs.mkdirSync(folder, { mode: 0o700 });
  });
}

function listWorkFolders(home: string): { folder: string; owner: ProcessIdentity }[] {
  let entries: fs.Dirent[] = [];
  ignoreMissing(() => {
    entries = fs.readdirSync(home, { withFileTypes: true });
  });
  return entries.flatMap((entry) => {
    const [, pid, started = ''] = NAME.exec(entry.name) ?? [];
    if (!pid || !entry.isDirectory()) return [];
    const owner = { pid: Number(pid), started: Buffer.from(started, 'base64url').toString() };
    return [{ folder: path.join(home, entry.name), owner }];
  });
}

/** Runs `work`. False if it failed because a file was missing. */
function ignoreMissing(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}
