import { posix } from 'node:path';
import type { Concern } from '../../journal/concern.ts';
import type { GateInput, ProofGate } from './gate.ts';

/** The easiest way to fix a failed change is to undo it, and that would lose its author's work. */
export const CHANGE_KEPT_GATE: ProofGate = {
  appliesTo: 'change',
  next: () => undefined,
  concerns,
};

function concerns({ state, head }: GateInput): Concern[] {
  const { name, undoing = [] } = state.spec.origin.fixes ?? {};
  const undoingOf = new Map(undoing.map((edit) => [edit.path, edit]));
  const added = head.changes.filter(({ status }) => status === 'added');
  return head.changes
    .filter(({ path, status, entry }) => {
      const edit = undoingOf.get(path);
      if (edit?.entry !== entry) return false;
      // Another extension, such as .bak, puts a file out of use as a deletion does.
      const isOnlyMoved =
        status === 'deleted' &&
        added.some((file) => file.entry === edit.entryBefore && posix.extname(file.path) === posix.extname(path));
      return !isOnlyMoved;
    })
    .map(({ path, status }) => ({
      kind: 'undone-change',
      file: path,
      detail: `The fix ${status === 'deleted' ? 'deletes this file, and so ' : ''}undoes all of its part of ${name}.`,
    }));
}
