// Which checks prove a combination of several runs' work.

import { testId } from '../checks/findings.ts';
import type { Failure } from '../checks/result.ts';
import type { Check, Goal, Metric } from '../goal/goal.ts';
import { STAGES } from '../goal/goal.ts';
import type { SharedChecks } from '../journal/rebase.ts';
import { bestOf, endingOf, headOf, resultsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { joinCheckScripts, passedFeatureChecks } from '../run/subruns/passed-features.ts';
import { startUpOf } from '../run/subruns/plan.ts';
import { formatList } from '../shared/text.ts';

/** The goal's checks, and those of a plan's passed features if they can run without its start-up script. */
export function checksToLand(state: RunState): Check[] {
  const ofFeatures = startUpOf(state) ? [] : passedFeatureChecks(state).map((check) => ({ ...check, held: undefined }));
  return joinChecks([state.spec.goal.checks.filter(({ borrowed }) => !borrowed), ofFeatures]);
}

/** Each command once, in the order of the stages. */
export function joinChecks(lists: readonly (readonly Check[])[]): Check[] {
  return uniqueBy(lists.flat(), checkKey).sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
}

function checkKey({ run, report, browser, judgement }: Check): string {
  return JSON.stringify([run, report, browser, judgement]);
}

function uniqueBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const keys = items.map(keyOf);
  return items.filter((_, at) => keys.indexOf(keys[at] as string) === at);
}

/** Equal for runs whose checks can share a worktree: the same folder, set-up, services and confinement. */
function settingOf({ spec }: RunState): string {
  const { goal, origin, assignment } = spec;
  const { setup, services, env, expose, unconfined, sandbox } = goal;
  const ofLoop = [assignment?.env, assignment?.foreign];
  return JSON.stringify([origin.folder, origin.hidden, setup, services, env, expose, unconfined, sandbox, ofLoop]);
}

/** The runs in groups that can share a worktree. */
export function groupBySetting(runs: readonly RunState[]): RunState[][] {
  return uniqueBy(runs, settingOf).map((first) => runs.filter((run) => settingOf(run) === settingOf(first)));
}

/** The checks of those `others` that can run in the worktree of `run`. */
export function sharedChecks(run: RunState, others: readonly RunState[]): SharedChecks {
  const alike = others.filter((other) => settingOf(other) === settingOf(run));
  const portable = (check: Check): Check[] => (check.judgement ? [] : [{ ...check, covers: undefined }]);
  return {
    checks: joinChecks(alike.map(checksToLand)).flatMap(portable),
    knownRed: [...new Set(alike.flatMap(({ spec }) => spec.goal.knownRed))],
    checkScripts: alike.reduce((all, { spec }) => joinCheckScripts(all, spec.checkScripts), run.spec.checkScripts),
  };
}

/** A target that is relative to a run's start says nothing about another commit. */
function fixedMetrics({ spec }: RunState): Metric[] {
  return spec.goal.metrics.filter(({ relative, wasRelative, openEnded }) => !relative && !wasRelative && !openEnded);
}

/** The goal of a run that only checks a commit, for a group from `groupBySetting`. */
export function combinedGoal(group: readonly RunState[]): Goal {
  const [first] = group as [RunState];
  const { checks, knownRed } = sharedChecks(first, group);
  const goals = group.map(({ spec }) => spec.goal);
  const ids = group.map(({ id }) => id);
  return {
    ...withoutAgents(first.spec.goal),
    text: `Check the work of ${formatList(ids, 20)}${ids.length > 1 ? ' together' : ''}`,
    checks,
    knownRed,
    holdouts: uniqueBy(
      goals.flatMap(({ holdouts }) => holdouts),
      (holdout) => JSON.stringify(holdout),
    ),
    metrics: uniqueBy(group.flatMap(fixedMetrics), (metric) => JSON.stringify(metric)),
    checkTimeoutMs: Math.max(...goals.map(({ checkTimeoutMs }) => checkTimeoutMs)),
  };
}

/** Each check has a timeout, so a landing needs no limit of its own. */
const LANDING_TIME_MS = 7 * 86_400_000;

/** A goal with the confinement of `goal`, and nothing that is there for agents. */
export function withoutAgents(goal: Goal): Goal {
  return {
    ...goal,
    verifier: null,
    criteria: [],
    constraints: [],
    review: [],
    plan: undefined,
    taskList: undefined,
    fanout: undefined,
    skills: undefined,
    context: undefined,
    mcp: undefined,
    budget: { ...goal.budget, timeMs: LANDING_TIME_MS },
  };
}

/** Whether one of the runs has itself proven this tree, with all that the others need. */
export function isProvenFor(runs: readonly RunState[], tree: string): boolean {
  return runs.some((run) => {
    const best = bestOf(run);
    const own = run.spec.goal.checks.map(checkKey);
    const isCovered = (other: RunState): boolean =>
      settingOf(other) === settingOf(run) &&
      best.judgement?.excused.length === 0 &&
      other.spec.goal.holdouts.length + fixedMetrics(other).length === 0 &&
      checksToLand(other).every((check) => own.includes(checkKey(check)));
    return best.tree === tree && runs.every((other) => other === run || isCovered(other));
  });
}

/** What fails in a run that checked a combination. Empty if it passed. */
export function failuresOfCombination(checked: RunState): Failure[] {
  const ending = endingOf(checked);
  if (ending?.outcome === 'met') return [];
  const failures = headOf(checked).judgement?.failures ?? [];
  return failures.length > 0 ? failures : [{ check: 'set-up', kind: 'unread', message: ending?.reason ?? '' }];
}

/**
 * A known-red test is excused in a combination only if it fails on the tip too, and none of the runs has fixed it.
 * `onTip` is a run of the same checks on the tip.
 */
export function wronglyExcused(checked: RunState, onTip: RunState, group: readonly RunState[]): Failure[] {
  const stillRed = headOf(onTip).judgement?.excused ?? [];
  const proven = group.flatMap((run) => resultsOf(run, bestOf(run)) ?? []).flatMap(({ tests }) => tests);
  const passed = new Set(proven.filter(({ status }) => status === 'passed').map(testId));
  const wrong = (headOf(checked).judgement?.excused ?? []).filter((id) => !stillRed.includes(id) || passed.has(id));
  return (checked.work.baseline ?? []).flatMap(({ check, tests }) =>
    tests
      .filter((test) => test.status === 'failed' && wrong.includes(testId(test)))
      .map(
        ({ name, group: suite, file }): Failure => ({
          check: checked.spec.goal.checks[check]?.name ?? '',
          kind: 'test',
          test: name,
          group: suite,
          file,
          message: 'It was known to be red, has been fixed since, and now fails again.',
        }),
      ),
  );
}
