// Which of the base's tests must run on the change's code, to judge its edits to protected files.

import { posix } from 'node:path';
import { checkFindings } from '../../checks/result.ts';
import type { ProtectedEdit } from '../../journal/checkpoint.ts';
import type { ChangeReading } from '../../journal/reading.ts';
import { headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { metricsOfChecks } from '../../metrics/reruns.ts';
import { redChecks, redTests } from './fixed-tests.ts';
import type { ChosenTest } from './narrowing.ts';

const SNAPSHOT = /__snapshots__\/(.*)\.snap$/;

/** The tests that the edits can affect, and those that were the job. Undefined if that may be any test. */
export function chooseOldTests(state: RunState, reading: ChangeReading): ChosenTest[] | undefined {
  const { protectedEdits } = headOf(state);
  if (metricsOfChecks(state.spec.goal).length > 0) return undefined;
  const ofEdits = protectedEdits.map((edit) => testsAffectedBy(edit, reading));
  const ofJob = redChecks(state).flatMap((start) => [
    redTests(state, start).map(({ name, file }): ChosenTest => (file ? { file } : { name })),
    ...checkFindings(start)
      .filter(({ kind }) => kind !== 'test')
      .map(({ kind, file }) => (kind === 'load' && file ? [{ file }] : undefined)),
  ]);
  const all = [...ofEdits, ...ofJob];
  return all.every((tests) => tests !== undefined) ? all.flat() : undefined;
}

function testsAffectedBy(
  { path, kind, status, keys }: ProtectedEdit,
  reading: ChangeReading,
): ChosenTest[] | undefined {
  if (kind === 'config' || kind === 'judge' || /(^|\/)__mocks__\//.test(path)) return undefined;
  if (status === 'added') return [];
  const snapshotOf = SNAPSHOT.exec(path)?.[1];
  if (snapshotOf) return [{ file: posix.join(posix.dirname(path), '..', snapshotOf) }];
  const edited = reading.testFiles.find(({ file }) => file === path);
  if (!edited?.holdsTests && !path.endsWith('.rs')) return undefined;
  // Another file may inherit a test. In Go none can, and every file of the package would count as a user.
  return [{ file: path, withUsers: !keys && (!path.endsWith('.go') || edited?.changesSharedCode) }];
}
