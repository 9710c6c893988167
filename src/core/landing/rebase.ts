// The rules of a run whose proven work is being put on a newer commit of its branch.

import { testId } from '../checks/findings.ts';
import { excusedTests } from '../checks/known-red.ts';
import { countByKey, passes, resultFor, testsNotCounted } from '../checks/result.ts';
import type { Check } from '../goal/goal.ts';
import type { Action } from '../journal/action.ts';
import { isEditingRole } from '../journal/agent.ts';
import type { Ending } from '../journal/ending.ts';
import type { Decision } from '../journal/events.ts';
import type { Rebase } from '../journal/rebase.ts';
import { bestOf, headOf } from '../journal/selectors.ts';
import type { BeforeRebase, RunState } from '../journal/state.ts';
import type { Step } from '../journal/steps.ts';
import { endWith } from '../journal/steps.ts';
import type { ItemRef } from '../loops/item.ts';
import { formatList, oneLine } from '../shared/text.ts';

/** A branch that moves faster than the checks run would otherwise keep a run going for ever. */
const REBASES_IN_A_ROW = 5;

/** Whether a run that ends like this goes on with its rebase later. */
export function keepsRebaseOpen({ outcome, cause }: Ending): boolean {
  return (outcome === 'needs-human' && cause !== 'stale') || cause === 'shutdown';
}

/** What the run does instead of ending as `wanted`, if that ending gives up its rebase. */
export function giveUpRebase(state: RunState, wanted: Ending): Decision | undefined {
  if (!state.rebase.current || wanted.outcome === 'met' || keepsRebaseOpen(wanted)) return undefined;
  // Its work is on the branch already, or waits only for its actions.
  if (state.delivery.actionPlan && state.rebase.current.by === 'action') return undefined;
  return { kind: 'record', event: { type: 'rebase-dropped', reason: describeFailedRebase(state, wanted) } };
}

function describeFailedRebase(state: RunState, { outcome, reason }: Ending): string {
  const { branch, conflicts } = state.rebase.current as Rebase;
  if (outcome === 'stopped' || outcome === 'check-broken') return reason;
  if (outcome === 'already-met') return `Its agent left nothing of the change on top of ${branch}.`;
  const failing = bestOf(state).judgement?.failures.map(({ test, file, check }) => test ?? file ?? check) ?? [];
  const left = failing.length > 0 ? ` Still failing: ${formatList([...new Set(failing)])}.` : '';
  return `Its agent did not ${conflicts.length > 0 ? 'resolve' : 'fix'} that. ${reason}${left}`;
}

/** Whether an action that could not deliver the work may have the run rebase it. */
export function mayRebaseFor(state: RunState, { needsRebase }: Action): boolean {
  const { assignment, origin } = state.spec;
  if (!needsRebase || assignment?.rebase || state.rebase.count >= REBASES_IN_A_ROW) return false;
  if (needsRebase.objection) return state.rebase.current?.objection?.kind !== 'message';
  // An item that is about the branch's commit has changed with the branch.
  const isAboutBase = ({ revision }: ItemRef): boolean => {
    const [commit = ''] = revision.split('+');
    return commit.length >= 7 && origin.base.startsWith(commit);
  };
  return !assignment?.items.some((item) => item.subject?.type === 'pull' || isAboutBase(item));
}

/** The step that a rebase needs once its new base has been checked, or the ending if no agent should be paid. */
export function nextRebaseStep(state: RunState): Step | undefined {
  const { current } = state.rebase;
  if (!current) return undefined;
  if (state.work.checkpoints.length === 1) return { kind: 'bring-work' };
  const isUntouched = state.agents.calls.length === current.before.calls.length;
  const red = isUntouched && !headOf(state).judgement?.green ? failuresOfBranch(state, current.before) : [];
  if (red.length === 0) return undefined;
  const reason = `${current.branch} fails without this change too, so no agent was called: ${formatList(red)}.`;
  return endWith({ outcome: 'check-broken', reason });
}

/** What fails on the new base and did not on the old one. That is neither the run's job nor its doing. */
function failuresOfBranch(state: RunState, before: BeforeRebase): string[] {
  const { checks, knownRed } = state.spec.goal;
  return (state.work.baseline ?? []).flatMap((result) => {
    const { name, run, judgement } = checks[result.check] as Check;
    const index = before.spec.goal.checks.findIndex((check) => check.run === run);
    const old = resultFor(before.work.baseline ?? [], index);
    if (!old || judgement || passes(result)) return [];
    const excused = excusedTests(knownRed, result, result);
    const tests = testsNotCounted(result, 'failed', countByKey(old, 'failed')).filter(
      (test) => !excused.includes(test),
    );
    if (tests.length > 0) return tests.map((test) => `"${testId(test)}"`);
    return passes(old) && excused.length === 0 ? [`\`${name}\``] : [];
  });
}

/** Whether the rebase has a problem that the run's own checks cannot show, and no agent has had a turn at it. */
export function awaitsAgent(state: RunState): boolean {
  const { current } = state.rebase;
  if (!current) return false;
  const calls = state.agents.calls.slice(current.before.calls.length);
  if (calls.some(({ role, end }) => isEditingRole(role) && end?.kind === 'done')) return false;
  if (headOf(state).by === 'person') return false;
  const { conflicts, objection } = current;
  if (objection?.kind !== 'failures') return conflicts.length > 0 || objection !== undefined;
  const own = state.spec.goal.checks.map(({ name }) => name);
  return objection.failures.some(({ check }) => !own.includes(check));
}

/** A person's approval of the actions holds if the work merged cleanly and no agent has changed it since. */
export function isApprovalKept(state: RunState, commit: string): boolean {
  const { current } = state.rebase;
  if (!current?.before.delivery.actionPlan?.approved || current.conflicts.length > 0) return false;
  if (JSON.stringify(state.delivery.proposals) !== JSON.stringify(current.before.delivery.proposals)) return false;
  return state.work.checkpoints.findLast((each) => each.commit === commit)?.tree === current.work.tree;
}

/** Why work goes back to its run, in a sentence. */
export function describeRebase({
  branch,
  conflicts,
  objection,
}: Pick<Rebase, 'branch' | 'conflicts' | 'objection'>): string {
  if (conflicts.length > 0) return `It conflicts with ${branch} in ${formatList(conflicts.map(({ path }) => path))}.`;
  if (objection?.kind === 'message')
    return `The commit-msg hook refuses its message: ${oneLine(objection.output, 300)}`;
  if (!objection) return `${branch} has moved.`;
  const names = objection.failures.map(({ test, check }) => `"${oneLine(test ?? check, 80)}"`);
  return `Together with ${branch} it fails ${formatList([...new Set(names)], 3)}.`;
}
