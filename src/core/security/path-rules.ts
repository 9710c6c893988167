// What a confined command may reach. docs/reference/confinement.md says the same in words.

import { isInside } from '../shared/paths.ts';

/** `private` is an empty folder that is thrown away. */
export type Access = 'write' | 'read' | 'hidden' | 'private';

export interface PathRule {
  /** Absolute, with no links in it. The rule covers everything below. */
  path: string;
  access: Access;
  /** A file to show in place of a hidden one, where the system can. */
  standIn?: string;
}

export interface ConfinementPolicy {
  /** Whatever no rule names can then only be read, and other programs' sockets are out of reach. Otherwise it is as the user has it. */
  strict: boolean;
  /** Outermost first, so that a later rule overrides an earlier one. */
  rules: PathRule[];
  network: boolean;
  /** It may ask the system's keychain, where an agent CLI keeps its login on macOS. */
  keychain: boolean;
}

/**
 * Puts rules in order. Of two for one path the later counts. `wanted` are paths that the command seems to need: they
 * are shown where only a private folder covers them, and never where something is hidden.
 */
export function ordered(rules: readonly PathRule[], wanted: readonly string[]): PathRule[] {
  const byDepth = (list: readonly PathRule[]): PathRule[] =>
    [...new Map(list.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
  const given = byDepth(rules);
  const shown = wanted.filter((path) => {
    const over = given.findLast((rule) => isInside(path, rule.path));
    return over?.access === 'private' && over.path !== path;
  });
  return byDepth([...shown.map((path): PathRule => ({ path, access: 'read' })), ...given]);
}
