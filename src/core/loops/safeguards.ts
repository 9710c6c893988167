// What a loop must have before it may work at its level.
import type { Permit } from '../actions/action.ts';
import { RULES } from '../actions/vet.ts';
import type { Loop } from './loop.ts';

/** What a loop's files give it. */
export interface Given {
  checks: boolean;
  verifier: boolean;
  /** A budget of its own, and not the default. */
  daily: boolean;
}

export function deliversCode(permits: readonly Permit[]): boolean {
  return permits.some(({ kind }) => RULES[kind].delivers);
}

/** Everything that is missing, in one message. */
export function lacksOf(loop: Loop, given: Given): string | undefined {
  if (!loop.edits && deliversCode(loop.permits))
    return 'with "edits: false" there is no change for its actions to deliver.';
  if (loop.level === 'report' || !loop.edits) return undefined;
  const auto = loop.level === 'auto';
  const lacks = [
    !given.checks && 'checks: commands that prove the work, as in "checks: [npm test]"',
    auto && !given.verifier && 'verifier: a second agent that reviews the change, as in "verifier: codex"',
    auto && !loop.branches?.length && 'branches: the only ones that it may work on, as in "branches: [main]"',
    auto && !given.daily && 'daily: what it may spend in a day, as in "daily: { tokens: 2M }"',
  ].filter((lack) => lack !== false);
  if (lacks.length === 0) return undefined;
  return `a loop that changes code at ${loop.level} is refused without:\n${lacks.map((lack) => `  ${lack}`).join('\n')}`;
}
