// Turns edits into moves, and puts each new file or folder into its slot.
import fs from 'node:fs';
import path from 'node:path';
import { planLayout } from '../../core/git/apply/layout.ts';
import type { ApplyRefusal } from '../../core/git/apply/refusal.ts';
import { permissionsAfter } from '../../core/git/apply/versions.ts';
import type { FileEdit } from './contents.ts';
import { EMPTY_FOLDER, type Fingerprint, lstat, pathIn, readFingerprint } from './disk.ts';
import { type CheckoutView, repositoriesAround } from './inspect-checkout.ts';
import { type Move, slotPath, syncToDisk, type WorkFolder } from './moves.ts';

/** `deleted` has all paths that the change deletes, including those that are already missing from the checkout. */
export function prepareMoves(
  checkout: CheckoutView,
  workFolder: WorkFolder,
  edits: readonly FileEdit[],
  deleted: readonly string[],
): Move[] | ApplyRefusal {
  const writes = edits.filter((edit) => edit.draft);
  const removals = edits.filter((edit) => !edit.draft);
  const layout = planLayout(checkout.disk, {
    leaving: edits.flatMap((edit) => edit.original?.path ?? []),
    arriving: writes.map(destination),
    deleted,
    currentFolder: currentFolderIn(checkout.root),
  });
  const added = writes.filter((edit) => !edit.original).map(destination);
  const inTheWay = [...layout.inTheWay, ...repositoriesAround(checkout, added)];
  if (inTheWay.length > 0) return { reason: 'in-the-way', paths: inTheWay };

  const moves: Move[] = [];
  const moveOut = ({ original }: FileEdit): void => {
    if (original) moves.push({ direction: 'out', path: original.path, fingerprint: original });
  };
  for (const edit of removals) moveOut(edit);
  for (const folder of layout.oldFolders) moves.push({ direction: 'out', path: folder, fingerprint: EMPTY_FOLDER });
  for (const folder of layout.newFolders) {
    fs.mkdirSync(slotPath(workFolder, moves.length));
    inheritOwner(slotPath(workFolder, moves.length), checkout.root);
    moves.push({ direction: 'in', path: folder, fingerprint: EMPTY_FOLDER });
  }
  const renamedFrom = new Map(removals.map((edit) => [edit.before?.id, edit]));
  for (const edit of writes) {
    moveOut(edit);
    const source = edit.original ? edit : renamedFrom.get(edit.after?.id);
    const fingerprint = fillSlot(checkout.root, slotPath(workFolder, moves.length), edit, source);
    moves.push({ direction: 'in', path: destination(edit), fingerprint });
  }
  return moves;
}

function destination(edit: FileEdit): string {
  return edit.original?.path ?? edit.path;
}

function currentFolderIn(root: string): string {
  try {
    return path.relative(root, process.cwd());
  } catch {
    return '';
  }
}

/** The new file gets the owner and permissions of `source`, which is the file that it replaces or is renamed from. */
function fillSlot(root: string, slot: string, { draft, after }: FileEdit, source: FileEdit | undefined): Fingerprint {
  if (!draft || !after) throw new Error('Only an edit with a draft has a slot to fill.');
  fs.renameSync(draft, slot);
  const original = source?.original;
  inheritOwner(slot, pathIn(root, original?.path ?? ''));
  if (lstat(slot)?.isFile()) {
    if (original?.kind === 'file') fs.chmodSync(slot, permissionsAfter(original.permissions, source?.before, after));
    syncToDisk(slot);
  }
  const fingerprint = readFingerprint(slot, after.id);
  if (!fingerprint) throw new Error(`${slot} is gone.`);
  return fingerprint;
}

function inheritOwner(file: string, from: fs.PathLike): void {
  const wanted = lstat(from);
  const present = lstat(file);
  if (!wanted || (wanted.uid === present?.uid && wanted.gid === present.gid)) return;
  try {
    fs.lchownSync(file, process.getuid?.() === 0 ? Number(wanted.uid) : -1, Number(wanted.gid));
  } catch {
    // A user may only give a file to a group that they are a member of. The file then keeps its group.
  }
}
