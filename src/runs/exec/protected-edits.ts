// Finds a change's edits to protected files, and builds the same change without them.
import { posix } from 'node:path';
import { testId } from '../../core/checks/findings.ts';
import type { ProtectedEdit, ProtectedFacts } from '../../core/journal/checkpoint.ts';
import { parentOf, type RunState } from '../../core/journal/state.ts';
import { natureOf } from '../../core/protect/edit-kind.ts';
import { type MixedFormat, mixedFormat } from '../../core/protect/formats/index.ts';
import {
  actsEverywhere,
  isUnprotected,
  kindByResults,
  kindOfNewFile,
  protectedKind,
} from '../../core/protect/patterns.ts';
import {
  commitTree,
  type Difference,
  editTree,
  hasPath,
  objectIn,
  readObjects,
  type TreeEdit,
  writeBlob,
} from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';

/** `undo` is absent for an edit that stays in the restored change. */
type Found = { edit: ProtectedEdit; undo?: TreeEdit } | undefined;

export async function findProtectedEdits(
  repository: Repository,
  state: RunState,
  tree: string,
  changes: Difference[],
  message: string,
): Promise<ProtectedFacts> {
  const found: NonNullable<Found>[] = [];
  for (const change of changes.filter(({ path }) => !isUnprotected(state.goal, path))) {
    const one = (await wholeFile(repository, state, change)) ?? (await byKey(repository, state, change));
    if (one) found.push(one);
  }
  const facts = {
    protectedEdits: found.map(({ edit }) => edit),
    releasedTests: await releasedTests(repository, state, changes),
  };
  const undos = found.flatMap(({ undo }) => undo ?? []);
  if (undos.length === 0) return facts;
  const restored = await editTree(repository, tree, undos);
  const commit =
    state.checkpoints.find((earlier) => earlier.tree === restored)?.commit ??
    (await commitTree(repository, restored, parentOf(state), message));
  return { ...facts, restored: { commit, tree: restored } };
}

async function wholeFile(repository: Repository, state: RunState, change: Difference): Promise<Found> {
  const { path, status } = change;
  const kind =
    protectedKind(state.goal, state.judges, path) ??
    (status === 'added' ? kindOfNewFile(state.judges, path) : kindByResults(state.baseline ?? [], path));
  if (!kind) return undefined;
  const edit = { path, kind, status, onlyAdds: status !== 'deleted' && change.removed === 0 && change.added > 0 };
  const undo = { path, entry: change.entryBefore };
  if (status === 'changed' && kind !== 'fixture') {
    return { edit: { ...edit, nature: natureOf(...(await textsOf(repository, change))) }, undo };
  }
  if (status !== 'added') return { edit, undo };
  if (kind === 'config') return (await governsOldCode(repository, state, path)) ? { edit, undo } : undefined;
  // A goal whose check names a test that is yet to be written, or that had no tests at all, is met by writing them.
  const wanted =
    state.parent?.partial ||
    state.goal.checks.some(({ run }) => run.includes(posix.basename(path))) ||
    !state.baseline?.some(
      ({ tests, findings }) => tests.length > 0 || findings.some((finding) => finding.kind === 'load'),
    );
  return wanted ? { edit } : { edit, undo };
}

async function textsOf(repository: Repository, { entryBefore, entry }: Difference): Promise<[string, string]> {
  const [before = '', after = ''] = await readObjects(repository, [entryBefore, entry].map(objectIn));
  return [before, after];
}

async function governsOldCode(repository: Repository, { goal, origin }: RunState, path: string): Promise<boolean> {
  const folder = posix.dirname(path);
  return folder === '.' || actsEverywhere(goal, path) || hasPath(repository, origin.tree, folder);
}

async function byKey(repository: Repository, state: RunState, change: Difference): Promise<Found> {
  const { path, status } = change;
  const format = mixedFormat(path, state.judges);
  if (!format) return undefined;
  if (status === 'added' && (format.kind === 'test' || !(await governsOldCode(repository, state, path))))
    return undefined;
  const restoration = tryRestore(format, ...(await textsOf(repository, change)));
  if (!restoration) return undefined;
  const edit = { path, status, kind: format.kind, keys: restoration.keys, onlyAdds: false };
  if (restoration.text === undefined || status === 'deleted')
    return { edit, undo: { path, entry: change.entryBefore } };
  return {
    edit,
    undo: { path, entry: `${change.entry.split(' ')[0]} ${await writeBlob(repository, restoration.text)}` },
  };
}

/** A file that no longer parses is put back whole. One that did not parse at the start had no keys to protect. */
function tryRestore(
  format: MixedFormat,
  before: string,
  after: string,
): { keys?: string[]; text?: string } | undefined {
  try {
    format.restore(before, before);
  } catch {
    return undefined;
  }
  try {
    return format.restore(before, after);
  } catch {
    return {};
  }
}

/** The tests from the start that stood in unprotected files which the change has edited. */
async function releasedTests(
  repository: Repository,
  { goal, baseline = [] }: RunState,
  changes: Difference[],
): Promise<string[] | undefined> {
  const edited = changes.filter(({ path, status }) => status !== 'added' && isUnprotected(goal, path));
  if (edited.length === 0) return undefined;
  const texts = await readObjects(
    repository,
    edited.map(({ entryBefore }) => objectIn(entryBefore)),
  );
  const stoodThere = ({ name, file }: { name: string; file?: string }): boolean =>
    file === undefined
      ? name.split(' > ').some((part) => texts.some((text) => text?.includes(part)))
      : edited.some(({ path }) => path === file);
  return baseline.flatMap(({ tests }) => tests.filter(stoodThere).map(testId));
}
