// Writes the new content of every changed file into the work folder.
import fs from 'node:fs';
import { dominantLineEnding, withLineEnding } from '../../core/git/apply/line-endings.ts';
import type { ApplyRefusal } from '../../core/git/apply/refusal.ts';
import {
  chooseMergeAction,
  type FileVersion,
  isFile,
  permissionsAfter,
  sameContent,
} from '../../core/git/apply/versions.ts';
import { attributesAfter } from './attributes.ts';
import type { Converter, Versions } from './converter.ts';
import { type CurrentFiles, currentVersions, fileVersions } from './current.ts';
import { pathIn, withOpenFile } from './disk.ts';
import { type CheckoutView, refuse, type TargetFile } from './inspect-checkout.ts';

export interface FileEdit extends TargetFile {
  /** The new file or link, in the work folder. Undefined if the path is removed. */
  draft: Buffer | undefined;
}

/** The new version of each path. Undefined for a file that is removed. */
type Results = ReadonlyMap<string, FileVersion | undefined>;

export async function draftEdits(
  checkout: CheckoutView,
  converter: Converter,
  targets: readonly TargetFile[],
): Promise<FileEdit[] | ApplyRefusal> {
  const current = await currentVersions(converter, targets);
  const results = await mergeVersions(converter, targets, current.versions);
  const conflicts = targets.filter((target) => !results.has(target.path));
  if (conflicts.length > 0) {
    const neverInGit = conflicts.every((target) => !target.before && !checkout.index.has(target.path));
    return refuse(neverInGit ? 'in-the-way' : 'conflict', conflicts);
  }

  const changed = new Set(targets.filter(({ path }) => !sameContent(results.get(path), current.versions.get(path))));
  const written = new Map<string, FileVersion>();
  const removed: string[] = [];
  for (const { path } of changed) {
    const version = results.get(path);
    if (version) written.set(path, version);
    else removed.push(path);
  }
  const folder = await converter.toFiles(written, await attributesAfter(checkout, converter, written, removed));
  const drafted = [...changed].map(
    (target): FileEdit => ({ ...target, draft: written.has(target.path) ? pathIn(folder, target.path) : undefined }),
  );
  const lossy: FileEdit[] = [];
  for (const edit of drafted) if (!(await keepUnstoredBytes(checkout, converter, current, edit))) lossy.push(edit);
  if (lossy.length > 0) return refuse('lossy', lossy);

  const modeOnly = targets.filter((target) => !changed.has(target) && changesPermissions(target));
  return [...drafted, ...modeOnly.map((target) => copyOriginal(checkout, converter, target))];
}

/** A file with a conflict is left out of the result. */
async function mergeVersions(
  converter: Converter,
  targets: readonly TargetFile[],
  current: Versions,
): Promise<Results> {
  const results = new Map<string, FileVersion | undefined>();
  const toMerge = new Map<string, FileVersion>();
  for (const target of targets) {
    const version = current.get(target.path);
    const outcome = chooseMergeAction(target, version);
    if (outcome === 'keep') results.set(target.path, version);
    if (outcome === 'take') results.set(target.path, target.after);
    if (outcome === 'merge' && version) toMerge.set(target.path, version);
  }
  const merging = targets.filter((target) => toMerge.has(target.path));
  const merged = await converter.merge(fileVersions(merging, 'before'), toMerge, fileVersions(merging, 'after'));
  return new Map([...results, ...merged]);
}

/**
 * A filter may keep part of the user's file out of git. This merges that part into the draft. False if that is not
 * possible.
 */
async function keepUnstoredBytes(
  { root }: CheckoutView,
  converter: Converter,
  { lossy }: CurrentFiles,
  edit: FileEdit,
): Promise<boolean> {
  const { path, original, after, draft } = edit;
  const restoredFile = lossy.get(path);
  if (!restoredFile || !original) return true;
  if (!draft || !isFile(after)) return false;
  const own = readBytes(pathIn(root, original.path));
  if (await mergeIntoDraft(converter, restoredFile, own, draft)) return true;
  // Text that git fills in, such as $Id$, is still that of the version before the change. Try that version as the base.
  const earlier = pathIn(await converter.toFiles(fileVersions([edit], 'before')), path);
  return mergeIntoDraft(converter, earlier, own, draft);
}

async function mergeIntoDraft(converter: Converter, baseFile: Buffer, own: Buffer, draft: Buffer): Promise<boolean> {
  const baseBytes = readBytes(baseFile);
  const ending = dominantLineEnding(own);
  const adapt = dominantLineEnding(baseBytes) !== ending;
  const adapted = (bytes: Buffer): Buffer => (adapt ? withLineEnding(bytes, ending) : bytes);
  const merged = await converter.mergeBytes(adapted(baseBytes), own, adapted(readBytes(draft)));
  if (merged) fs.writeFileSync(draft, merged);
  return merged !== undefined;
}

function readBytes(file: Buffer): Buffer {
  return withOpenFile(file, (fd) => fs.readFileSync(fd));
}

function changesPermissions({ before, after, original }: TargetFile): boolean {
  if (!after || original?.kind !== 'file') return false;
  return permissionsAfter(original.permissions, before, after) !== original.permissions;
}

function copyOriginal({ root }: CheckoutView, converter: Converter, target: TargetFile): FileEdit {
  const draft = Buffer.from(converter.newPath());
  fs.copyFileSync(pathIn(root, target.original?.path ?? target.path), draft, fs.constants.COPYFILE_FICLONE);
  return { ...target, draft };
}
