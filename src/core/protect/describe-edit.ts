import type { ProtectedEdit } from '../journal/checkpoint.ts';

export function describeEdit({ path, keys }: ProtectedEdit): string {
  return keys ? `${path} (${keys.join(', ')})` : path;
}

/** Edits to how the checks run. Edits to tests and their data are judged test by test, and need no mention. */
export function editsToChecks(edits: readonly ProtectedEdit[]): string[] {
  return edits.filter(({ kind }) => kind === 'config' || kind === 'judge').map(describeEdit);
}
