// The paths that a confined command may reach. docs/reference/running/confinement.md describes the rules for users.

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
  /**
   * If true, paths that no rule names are read-only, and other programs' sockets cannot be reached. If false, the
   * command has the user's normal access to them.
   */
  strict: boolean;
  /** Outermost first, so that a later rule overrides an earlier one. */
  rules: PathRule[];
  network: boolean;
  /** The command may use the system's keychain, where an agent CLI keeps its login on macOS. */
  keychain: boolean;
}

/**
 * Sorts rules, outermost path first. Of two rules for one path, the later wins. `wanted` are paths that the command
 * seems to need: each becomes readable if a `private` rule covers it, but never if it is hidden.
 */
export function orderRules(rules: readonly PathRule[], wanted: readonly string[]): PathRule[] {
  const byDepth = (list: readonly PathRule[]): PathRule[] =>
    [...new Map(list.map((rule) => [rule.path, rule])).values()].sort((a, b) => a.path.length - b.path.length);
  const given = byDepth(rules);
  const shown = wanted.filter((path) => {
    const over = given.findLast((rule) => isInside(path, rule.path));
    return over?.access === 'private' && over.path !== path;
  });
  return byDepth([...shown.map((path): PathRule => ({ path, access: 'read' })), ...given]);
}
