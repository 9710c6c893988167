// Each apply has a work folder, named after its process, in a home that belongs to the checkout. The folder is also the
// lock: an apply goes ahead only when its folder is alone there.
import { createHash, randomBytes, randomInt } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SPARE_FOLDER } from '../../core/git/apply/paths.ts';
import { errorCode, OutsideError } from '../../core/shared/errors.ts';
import { listOf } from '../../core/shared/text.ts';
import { isAlive, type Owner, thisProcess } from '../../process/cleanup/owner.ts';
import { statOf } from './disk.ts';
import { recoverMoves, type Site } from './moves.ts';

const WAIT_MS = 120_000;
const NAME = /^(\d+)\.([\w-]*)\.[\da-f]+$/;

/** A place that git does not show, from which a rename reaches the checkout. */
export function homeOf(checkout: string, gitDir: string): string {
  if (onSameMount(gitDir, checkout)) {
    // One git folder can serve several checkouts. A relative path stays the same when both are moved.
    const key = createHash('sha256').update(path.relative(gitDir, checkout)).digest('hex').slice(0, 8);
    return path.join(gitDir, `pawl-apply-${key}`);
  }
  // Git passes over anything named .git, and does not show a folder with nothing else in it.
  return path.join(checkout, SPARE_FOLDER, '.git');
}

function onSameMount(a: string, b: string): boolean {
  const missing = randomBytes(16).toString('hex');
  try {
    // Two mounts can share a device. Linux tells them apart before it looks for the file.
    fs.renameSync(path.join(a, missing), path.join(b, missing));
  } catch (error) {
    if (errorCode(error) === 'EXDEV') return false;
  }
  return fs.statSync(a).dev === fs.statSync(b).dev;
}

/** Waits for any other apply to this checkout, and first settles what a dead one left. */
export async function claimSite(checkout: string, home: string): Promise<Site> {
  if ([path.dirname(home), home].some((folder) => statOf(folder)?.isDirectory() === false))
    throw new OutsideError(`pawl needs ${home} as a folder to work in. Move away what is there, and apply again.`);
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    for (const { folder, owner } of foldersIn(home)) if (!isAlive(owner)) recoverSite({ checkout, folder });
    const site = { checkout, folder: newFolderIn(home) };
    const made = tryMakeFolder(site.folder);
    const other = foldersIn(home).find(({ folder }) => folder !== site.folder);
    if (made && !other) return site;
    removeSite(site);
    if (Date.now() > deadline)
      throw new OutsideError(`Another apply (process ${other?.owner.pid}) is writing to ${checkout}. Try again later.`);
    await sleep(randomInt(20, 120));
  }
}

/** Takes over the folder of an apply that has ended. Only one process can, since it does so by a rename. */
export function recoverSite(abandoned: Site): void {
  const site = { checkout: abandoned.checkout, folder: newFolderIn(path.dirname(abandoned.folder)) };
  if (!unlessGone(() => fs.renameSync(abandoned.folder, site.folder))) return;
  try {
    settleSite(site, recoverMoves);
  } catch (error) {
    // Under this process's name, the folder would hold the lock for as long as the process lives.
    if (unlessGone(() => fs.renameSync(site.folder, abandoned.folder)) && error instanceof Error)
      error.message = error.message.replace(site.folder, abandoned.folder);
    throw error;
  }
}

/** Removes the work folder, once `settle` has left nothing of the user's in it. */
export function settleSite(site: Site, settle: (site: Site, keepIn: string) => string[]): void {
  const keepIn = path.join(path.dirname(site.folder), `kept-${randomBytes(4).toString('hex')}`);
  const kept = settle(site, keepIn);
  removeSite(site);
  if (kept.length > 0)
    throw new OutsideError(
      `An apply was undone, except in ${listOf(kept, 10)}, which something else has changed since. What was there before that apply is in ${keepIn}\nCompare the two, and apply again.`,
    );
}

function removeSite({ checkout, folder }: Site): void {
  const home = path.dirname(folder);
  const spare = path.join(checkout, SPARE_FOLDER);
  try {
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    fs.rmdirSync(home);
    if (path.dirname(home) === spare) fs.rmdirSync(spare);
  } catch {
    // Another apply is using the home, or the next one clears it. The checkout is whole either way.
  }
}

function newFolderIn(home: string): string {
  const { pid, started } = thisProcess();
  return path.join(home, [pid, Buffer.from(started).toString('base64url'), randomBytes(4).toString('hex')].join('.'));
}

/** False if another apply removed the empty home at that moment. */
function tryMakeFolder(folder: string): boolean {
  return unlessGone(() => {
    fs.mkdirSync(path.dirname(folder), { recursive: true });
    fs.mkdirSync(folder, { mode: 0o700 });
  });
}

function foldersIn(home: string): { folder: string; owner: Owner }[] {
  let entries: fs.Dirent[] = [];
  unlessGone(() => {
    entries = fs.readdirSync(home, { withFileTypes: true });
  });
  return entries.flatMap((entry) => {
    const [, pid, started = ''] = NAME.exec(entry.name) ?? [];
    if (!pid || !entry.isDirectory()) return [];
    const owner = { pid: Number(pid), started: Buffer.from(started, 'base64url').toString() };
    return [{ folder: path.join(home, entry.name), owner }];
  });
}

/** False if `work` found a file missing. */
function unlessGone(work: () => void): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return false;
    throw error;
  }
}
