// The only code that changes the checkout. Each move is a rename between a path in the checkout and a numbered slot in
// the work folder, so nothing is destroyed until all moves are made. The list of moves is written to disk first, so
// that any process can undo them.
import fs from 'node:fs';
import path from 'node:path';
import { isReserved, parentOf, parentsOf } from '../../core/git/apply/paths.ts';
import { errorCode, OutsideError } from '../../core/shared/errors.ts';
import { type Fingerprint, lstat, matchesFingerprint, pathIn, sameInode, withOpenFile } from './disk.ts';

export interface Move {
  /** `out` moves from the checkout to the slot. `in` moves from the slot to the checkout. */
  direction: 'out' | 'in';
  path: string;
  fingerprint: Fingerprint;
}

/** The work folder of one apply, and the checkout that the apply changes. */
export interface WorkFolder {
  checkout: string;
  folder: string;
}

const RECORD = 'moves.json';

export function slotPath({ folder }: WorkFolder, index: number): string {
  return path.join(folder, String(index));
}

/**
 * Returns the paths that someone else changed meanwhile. If there are any, or if this throws, the caller must undo the
 * moves.
 */
export function makeMoves(workFolder: WorkFolder, moves: readonly Move[]): string[] {
  writeMoves(workFolder, moves);
  const edited = moves.filter(
    ({ direction, path: file, fingerprint }) =>
      direction === 'out' &&
      fingerprint.kind !== 'folder' &&
      !matchesFingerprint(pathIn(workFolder.checkout, file), fingerprint),
  );
  if (edited.length > 0) return edited.map((move) => move.path);
  for (const [index, move] of moves.entries()) {
    if (!makeMove(workFolder, move, slotPath(workFolder, index))) return [move.path];
  }
  syncParents(workFolder, moves);
  const editedSince = editedOriginals(workFolder, moves);
  if (editedSince.length === 0) fs.unlinkSync(path.join(workFolder.folder, RECORD));
  return editedSince;
}

function makeMove({ checkout }: WorkFolder, move: Move, slot: string): boolean {
  const file = pathIn(checkout, move.path);
  if (!isReachable(checkout, move.path)) return false;
  if (move.direction === 'in') return moveIfFree(slot, file);
  if (!lstat(file)) return false;
  fs.renameSync(file, slot);
  return true;
}

function editedOriginals(workFolder: WorkFolder, moves: readonly Move[]): string[] {
  return moves
    .filter(
      (move, index) => move.direction === 'out' && !matchesFingerprint(slotPath(workFolder, index), move.fingerprint),
    )
    .map((move) => move.path);
}

/**
 * Recovers after the applying process died. If all moves were made they are kept, and otherwise undone. Returns what
 * `undoMoves` returns.
 */
export function recoverMoves(workFolder: WorkFolder, keepIn: string): string[] {
  const moves = readMoves(workFolder);
  const allMade = moves.every((move, index) => {
    const slotIsFull = lstat(slotPath(workFolder, index)) !== undefined;
    return move.direction === 'out' ? slotIsFull : !slotIsFull;
  });
  if (!allMade || editedOriginals(workFolder, moves).length > 0) return undoMoves(workFolder, keepIn);
  fs.rmSync(path.join(workFolder.folder, RECORD), { force: true });
  return [];
}

/**
 * Undoes the moves that were made. It is safe to interrupt this and call it again.
 * A file that someone has written since its move is left alone. Its original goes to the folder `keepIn`, and its path
 * is returned.
 */
export function undoMoves(workFolder: WorkFolder, keepIn: string): string[] {
  const moves = readMoves(workFolder);
  if (moves.length === 0) return [];
  const kept: string[] = [];
  for (const [index, move] of [...moves.entries()].reverse()) {
    const slot = slotPath(workFolder, index);
    if (move.direction === 'in') undoMoveIn(workFolder, move, slot);
    else if (lstat(slot) && !undoMoveOut(workFolder, move, slot)) {
      fs.mkdirSync(pathIn(keepIn, parentOf(move.path)), { recursive: true, mode: 0o700 });
      if (!moveIfFree(slot, pathIn(keepIn, move.path))) fs.renameSync(slot, pathIn(keepIn, `${move.path}.${index}`));
      kept.push(move.path);
    }
  }
  syncParents(workFolder, moves);
  fs.rmSync(path.join(workFolder.folder, RECORD), { force: true });
  return kept;
}

function undoMoveIn({ checkout }: WorkFolder, move: Move, slot: string): void {
  if (!isReachable(checkout, move.path)) return;
  const file = pathIn(checkout, move.path);
  const inSlot = lstat(slot);
  if (inSlot && !sameInode(inSlot, lstat(file))) return;
  if (!matchesFingerprint(file, move.fingerprint)) return;
  if (inSlot) fs.unlinkSync(file);
  else fs.renameSync(file, slot);
}

/** Moves the original back into the checkout. False if something else is now at its path. */
function undoMoveOut({ checkout }: WorkFolder, move: Move, slot: string): boolean {
  const file = pathIn(checkout, move.path);
  if (isReachable(checkout, move.path) && (sameInode(lstat(slot), lstat(file)) || moveIfFree(slot, file))) return true;
  return move.fingerprint.kind === 'folder' && matchesFingerprint(slot, move.fingerprint);
}

/** Whether every parent of the path is a real folder, and not a link. */
function isReachable(checkout: string, file: string): boolean {
  return parentsOf(file).every((folder) => lstat(pathIn(checkout, folder))?.isDirectory());
}

/**
 * Moves a file unless `to` exists. A rename would replace a file that appeared a moment ago. A hard link cannot, so it
 * is tried first.
 */
function moveIfFree(from: string, to: Buffer): boolean {
  if (lstat(from)?.isFile() && tryLink(from, to)) {
    fs.unlinkSync(from);
    return true;
  }
  if (lstat(to)) return false;
  fs.renameSync(from, to);
  return true;
}

function tryLink(from: string, to: Buffer): boolean {
  try {
    fs.linkSync(from, to);
    return true;
  } catch {
    return false;
  }
}

function writeMoves({ folder }: WorkFolder, moves: readonly Move[]): void {
  const draft = path.join(folder, `${RECORD}.draft`);
  fs.writeFileSync(draft, JSON.stringify(moves), { flag: 'wx' });
  syncToDisk(draft);
  fs.renameSync(draft, path.join(folder, RECORD));
  syncToDisk(folder);
}

/**
 * Empty if no move was started, or if the apply is finished. The record is validated, because in an agent's worktree
 * the agent may have written it.
 */
function readMoves({ folder }: WorkFolder): Move[] {
  const file = path.join(folder, RECORD);
  if (!lstat(file)) return [];
  try {
    const moves: Move[] = JSON.parse(withOpenFile(file, (fd) => fs.readFileSync(fd, 'utf8')));
    if (moves.every((move) => !isReserved(move.path) && typeof move.fingerprint.id === 'string')) return moves;
  } catch (error) {
    if (errorCode(error)) throw error;
  }
  throw new OutsideError(
    `An earlier apply was interrupted, and its record is damaged. Take what you need from ${folder}, remove that folder, and apply again.`,
  );
}

function syncParents({ checkout }: WorkFolder, moves: readonly Move[]): void {
  const reachable = moves.filter((move) => isReachable(checkout, move.path));
  for (const folder of new Set(reachable.map((move) => parentOf(move.path))))
    syncToDisk(pathIn(checkout, folder || '.'));
}

/** Makes a file's bytes, or a folder's names, survive a power cut, if the file system supports that. */
export function syncToDisk(file: fs.PathLike): void {
  try {
    withOpenFile(file, fs.fsyncSync);
  } catch (error) {
    if (!['EINVAL', 'ENOTSUP', 'ENOSYS'].includes(errorCode(error) ?? '')) throw error;
  }
}
