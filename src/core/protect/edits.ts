// Which of a change's edits touch protected files, and what the same change looks like with them undone.

import { posix } from 'node:path';
import type { TestCase } from '../checks/findings.ts';
import { testId } from '../checks/findings.ts';
import type { TreeChange } from '../goal/scope.ts';
import type { ProtectedEdit, ProtectedKind } from '../journal/checkpoint.ts';
import type { RunState } from '../journal/state.ts';
import { classifyEdit } from './edit-kind.ts';
import type { MixedFormat } from './formats/index.ts';
import { mixedFormat } from './formats/index.ts';
import type { Restoration } from './formats/types.ts';
import { affectsAllTests, isUnprotected, kindByResults, kindOfNewFile, protectedKind } from './patterns.ts';

/** Whether a file is protected as a whole or only in some of its keys. */
export type FileProtection = { whole: ProtectedKind } | { byKey: MixedFormat };

/** What the rules need to know about a changed file, beyond its path. */
export interface FileVersions {
  /** The file's texts, if `needsTexts` asks for them. A version that does not exist is empty. */
  before: string;
  after: string;
  /** For a new file: whether its folder existed at the start. */
  inOldFolder: boolean;
}

export interface FoundEdit {
  edit: ProtectedEdit;
  /** What the restored change has for this file: the edited file, the file as in the base, or this text. */
  restored: 'as-edited' | 'as-before' | { text: string };
}

export function findProtection(state: RunState, { path, status }: TreeChange): FileProtection | undefined {
  const { goal, checkScripts } = state.spec;
  if (isUnprotected(goal, path)) return undefined;
  const whole =
    protectedKind(goal, checkScripts, path) ??
    (status === 'added' ? kindOfNewFile(checkScripts, path) : kindByResults(state.work.baseline ?? [], path));
  if (whole) return { whole };
  const format = mixedFormat(path, checkScripts);
  return format && { byKey: format };
}

export function needsTexts(protection: FileProtection, { status }: TreeChange): boolean {
  if ('whole' in protection) return status === 'changed' && protection.whole !== 'fixture';
  return status !== 'added' || protection.byKey.kind !== 'test';
}

/** Whether `FileVersions.inOldFolder` matters for this file. */
export function needsFolder(protection: FileProtection, { status }: TreeChange): boolean {
  return (
    status === 'added' && ('whole' in protection ? protection.whole === 'config' : protection.byKey.kind !== 'test')
  );
}

/** Undefined if the change to this file leaves everything protected as it was. */
export function findEdit(
  state: RunState,
  change: TreeChange,
  protection: FileProtection,
  versions: FileVersions,
): FoundEdit | undefined {
  // New settings in a new folder apply only to new code.
  if (needsFolder(protection, change) && !affectsOldCode(state, change.path, versions)) return undefined;
  return 'whole' in protection
    ? wholeFileEdit(state, change, protection.whole, versions)
    : editByKey(change, protection.byKey, versions);
}

function affectsOldCode({ spec }: RunState, path: string, { inOldFolder }: FileVersions): boolean {
  return posix.dirname(path) === '.' || affectsAllTests(spec.goal, path) || inOldFolder;
}

function wholeFileEdit(state: RunState, change: TreeChange, kind: ProtectedKind, versions: FileVersions): FoundEdit {
  const { path, status } = change;
  const edit = { path, kind, status, onlyAdds: status !== 'deleted' && change.removed === 0 && change.added > 0 };
  if (needsTexts({ whole: kind }, change))
    return { edit: { ...edit, nature: classifyEdit(versions.before, versions.after) }, restored: 'as-before' };
  const stays = status === 'added' && kind !== 'config' && isTestToWrite(state, path);
  return { edit, restored: stays ? 'as-edited' : 'as-before' };
}

/**
 * Whether the goal is met by writing this test: a check names a test that does not exist yet, or the base had no tests.
 */
function isTestToWrite({ spec, work }: RunState, path: string): boolean {
  const hadTests = work.baseline?.some(
    ({ tests, findings }) => tests.length > 0 || findings.some(({ kind }) => kind === 'load'),
  );
  const isNamedByCheck = spec.goal.checks.some(({ run }) => run.includes(posix.basename(path)));
  return Boolean(spec.parent?.partial) || isNamedByCheck || !hadTests;
}

function editByKey({ path, status }: TreeChange, format: MixedFormat, versions: FileVersions): FoundEdit | undefined {
  if (status === 'added' && format.kind === 'test') return undefined;
  const restoration = tryRestore(format, versions);
  if (!restoration) return undefined;
  const { keys, text } = restoration;
  const edit = { path, status, kind: format.kind, keys, onlyAdds: false };
  return { edit, restored: text === undefined || status === 'deleted' ? 'as-before' : { text } };
}

/**
 * If the edited file no longer parses, the whole file is restored. A file that did not parse in the base has no keys to
 * protect.
 */
function tryRestore(format: MixedFormat, { before, after }: FileVersions): Partial<Restoration> | undefined {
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

/** The ids of the baseline tests that were in these files. `before` is each file's text in the base. */
export function testsInFiles(state: RunState, files: readonly { path: string; before?: string }[]): string[] {
  const wasThere = ({ name, file }: TestCase): boolean =>
    file === undefined
      ? name.split(' > ').some((part) => files.some(({ before }) => before?.includes(part)))
      : files.some(({ path }) => path === file);
  return (state.work.baseline ?? []).flatMap(({ tests }) => tests.filter(wasThere).map(testId));
}
