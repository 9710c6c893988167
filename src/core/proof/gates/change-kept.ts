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
  const added = new Set(head.changes.filter(({ status }) => status === 'added').map(({ entry }) => entry));
  return head.changes
    .filter(({ path, status, entry }) => {
      const edit = undoingOf.get(path);
      if (edit?.entry !== entry) return false;
      const isOnlyMoved = status === 'deleted' && added.has(edit.entryBefore);
      return !isOnlyMoved;
    })
    .map(({ path, status }) => ({
      kind: 'undone-change',
      file: path,
      detail: `The fix ${status === 'deleted' ? 'deletes this file, and so ' : ''}undoes all of its part of ${name}.`,
    }));
}
