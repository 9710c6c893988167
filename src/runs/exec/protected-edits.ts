// Finds a change's edits to protected files, and builds the same change without them.

import { posix } from 'node:path';
import type { ProtectedEdit, ProtectedFacts } from '../../core/journal/checkpoint.ts';
import { parentCommitOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { FileProtection, FileVersions } from '../../core/protect/edits.ts';
import { findEdit, findProtection, needsFolder, needsTexts, testsInFiles } from '../../core/protect/edits.ts';
import { isUnprotected } from '../../core/protect/patterns.ts';
import {
  commitTree,
  type Difference,
  editTree,
  entryObjectId,
  hasPath,
  readObjects,
  type TreeEdit,
  writeBlob,
} from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';

export async function findProtectedEdits(
  repository: Repository,
  state: RunState,
  tree: string,
  changes: Difference[],
  message: string,
): Promise<ProtectedFacts> {
  const protectedEdits: ProtectedEdit[] = [];
  const undos: TreeEdit[] = [];
  for (const change of changes) {
    const protection = findProtection(state, change);
    if (!protection) continue;
    const found = findEdit(state, change, protection, await readVersions(repository, state, change, protection));
    if (!found) continue;
    protectedEdits.push(found.edit);
    if (found.restored !== 'as-edited') undos.push(await buildUndo(repository, change, found.restored));
  }
  const facts = { protectedEdits, releasedTests: await releasedTests(repository, state, changes) };
  if (undos.length === 0) return facts;
  const restored = await editTree(repository, tree, undos);
  const commit =
    state.work.checkpoints.find((earlier) => earlier.tree === restored)?.commit ??
    (await commitTree(repository, restored, parentCommitOf(state), message));
  return { ...facts, restored: { commit, tree: restored } };
}

async function readVersions(
  repository: Repository,
  state: RunState,
  change: Difference,
  protection: FileProtection,
): Promise<FileVersions> {
  const objects = [change.entryBefore, change.entry].map(entryObjectId);
  const [before = '', after = ''] = needsTexts(protection, change) ? await readObjects(repository, objects) : [];
  const folder = posix.dirname(change.path);
  const inOldFolder =
    needsFolder(protection, change) && folder !== '.' && (await hasPath(repository, state.spec.origin.tree, folder));
  return { before, after, inOldFolder };
}

async function buildUndo(
  repository: Repository,
  { path, entry, entryBefore }: Difference,
  restored: 'as-before' | { text: string },
): Promise<TreeEdit> {
  if (restored === 'as-before') return { path, entry: entryBefore };
  const [mode] = entry.split(' ');
  return { path, entry: `${mode} ${await writeBlob(repository, restored.text)}` };
}

/** The baseline's tests that are in unprotected files which the change has edited. */
async function releasedTests(
  repository: Repository,
  state: RunState,
  changes: Difference[],
): Promise<string[] | undefined> {
  const edited = changes.filter(({ path, status }) => status !== 'added' && isUnprotected(state.spec.goal, path));
  if (edited.length === 0) return undefined;
  const objects = edited.map(({ entryBefore }) => entryObjectId(entryBefore));
  const texts = await readObjects(repository, objects);
  const files = edited.map(({ path }, at) => ({ path, before: texts[at] }));
  return testsInFiles(state, files);
}
