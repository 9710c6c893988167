// The safeguards that a loop must have before it may work at its level.

import { ACTION_RULES } from '../actions/rules.ts';
import type { Action, ActionPermission } from '../journal/action.ts';
import { newBranchOf } from '../journal/action.ts';
import { branchRefusal } from './admission.ts';
import { type Loop, type LoopState, levelOf } from './loop.ts';
import { isOutside } from './source.ts';
import { findTemplateError } from './template.ts';

export const SANDBOX_REQUIRED =
  'sandbox: it acts on text that outside people can write, so it needs "sandbox: true", or "sandbox: false" in its own file to waive that';

/** The safeguards that are set in a loop's files. */
export interface Safeguards {
  checks: boolean;
  verifier: boolean;
  /** The loop sets its own daily budget, and does not use the default. */
  daily: boolean;
  sandbox: boolean;
}

/** Whether people outside the team can write the text of the loop's items. */
export function readsOutsideText({ source, on }: Loop): boolean {
  return source ? source.some(isOutside) : Boolean(on.github ?? on.handOff);
}

export function deliversCode(permits: readonly ActionPermission[]): boolean {
  return permits.some(({ kind }) => ACTION_RULES[kind].delivers);
}

function findConflictOfActions(loop: Loop): string | undefined {
  const has = (kind: ActionPermission['kind']): boolean => loop.permits.some((permit) => permit.kind === kind);
  if (has('rebase') && !has('push')) return 'the action "rebase" needs "push" beside it.';
  const newBranch = newBranchOf(loop.permits);
  if (newBranch && has('rebase')) return 'the action "rebase" replaces a branch, so "push" cannot make a new one.';
  const badName = newBranch && findTemplateError(newBranch, loop.digest);
  if (badName) return `the branch of "push": ${badName.error}`;
  if (has('open-pr') && has('push')) return 'work is delivered by "push" or by "open-pr", and not by both.';
  return undefined;
}

/** One message that lists every missing safeguard or a conflict in the settings. Undefined if the loop is valid. */
export function findMissingSafeguards(loop: Loop, given: Safeguards): string | undefined {
  if (!loop.edits && deliversCode(loop.permits))
    return 'with "edits: false" there is no change for its actions to deliver.';
  if (loop.tune && (loop.edits || loop.source))
    return 'a loop that tunes has no checks and no source, and changes no code.';
  const conflict = findConflictOfActions(loop);
  if (conflict) return conflict;
  if (loop.level === 'report' || !loop.edits) return undefined;
  const auto = loop.level === 'auto';
  const gaps = [
    !given.checks && 'checks: commands that prove the work, as in "checks: [npm test]"',
    auto && !given.verifier && 'verifier: a second agent that reviews the change, as in "verifier: codex"',
    auto && !loop.branches?.length && 'branches: the only ones that it may work on, as in "branches: [main]"',
    auto && !given.daily && 'daily: what it may spend in a day, as in "daily: { tokens: 2M }"',
    readsOutsideText(loop) && !given.sandbox && !loop.waivesSandbox && SANDBOX_REQUIRED,
  ].filter((gap) => gap !== false);
  if (gaps.length === 0) return undefined;
  return `a loop that changes code at ${loop.level} is refused without:\n${gaps.map((gap) => `  ${gap}`).join('\n')}`;
}

/**
 * Why a loop's current settings no longer let a run perform an action without approval, or undefined if they still do.
 */
export function whyActionWithdrawn(
  loop: Loop | undefined,
  state: LoopState,
  { kind, branch }: Action,
): string | undefined {
  if (!loop) return 'Its loop is gone.';
  if (levelOf(loop, state) !== 'auto') return 'Its loop is no longer at auto.';
  return loop.permits.some((permit) => permit.kind === kind)
    ? branchRefusal(loop, branch)
    : 'Its loop no longer lists that action.';
}
