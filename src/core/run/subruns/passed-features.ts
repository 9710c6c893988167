// Holding the features that have passed. Their checks are judged by the rules for a goal's own, with the work as it
// stood when they passed in the place of the base.

import { type CheckResult, type Failure, resultFor } from '../../checks/result.ts';
import { assess } from '../../checks/score.ts';
import type { Check } from '../../goal/goal.ts';
import type { Checkpoint, Refusal, Snapshot } from '../../journal/checkpoint.ts';
import type { CheckScripts } from '../../journal/events.ts';
import { factsOf, headOf, resultsOf, scoreContextOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { vanishedRefusal } from '../../proof/vanished-tests.ts';
import { weakenedTestsRefusal } from '../../proof/weakened-tests.ts';
import { oneLine } from '../../shared/text.ts';
import { featuresWith } from './plan.ts';

/** Results by command, since a person may reorder or drop features. */
export type Shown = Record<string, CheckResult>;

/** One check for each command among the passed features'. */
export function passedFeatureChecks(state: RunState): Check[] {
  const byCommand = new Map(featuresWith(state, 'passed').map((feature) => [feature.check, feature]));
  return [...byCommand.values()].map(({ title, check }) => ({
    run: check,
    stage: 'test',
    held: true,
    name: `passed feature (${oneLine(title, 80)}): ${check}`,
  }));
}

export function byCommand(checks: readonly Check[], results: readonly CheckResult[]): Shown {
  return Object.fromEntries(results.map((result) => [checks[result.check]?.run, result]));
}

/** Those of `shown` that belong to `checks`, numbered as these are. */
export function resultsAmong(checks: readonly Check[], shown: Shown = {}): CheckResult[] {
  return checks.flatMap(({ run }, check) =>
    Object.hasOwn(shown, run) ? { ...(shown[run] as CheckResult), check } : [],
  );
}

/** What a feature's run saw of its own check and of those before it. */
export function shownBy(feature: RunState, snapshot: Snapshot): Shown {
  return byCommand(feature.spec.goal.checks, resultsOf(feature, snapshot) ?? []);
}

export function joinCheckScripts(known: CheckScripts, more: CheckScripts | undefined): CheckScripts {
  return {
    ...known,
    scripts: [...new Set([...known.scripts, ...(more?.scripts ?? [])])],
    makeTargets: [...new Set([...known.makeTargets, ...(more?.makeTargets ?? [])])],
  };
}

/** The features' work as the run took it over, or as a person has since approved its tests. */
export function featuresBase(state: RunState): Checkpoint | undefined {
  if (!state.work.checkpoints.some(({ by }) => by === 'features')) return undefined;
  return state.work.checkpoints.findLast(
    (checkpoint) => checkpoint.by === 'features' || factsOf(state, checkpoint).waived?.includes('tests'),
  );
}

/** The run as if the passed features' checks were its goal, and it had begun at `floor`. */
export function seenFrom(state: RunState, floor: Checkpoint): RunState {
  const checks = passedFeatureChecks(state);
  const { featuresSeen, featuresClean } = factsOf(state, floor);
  const head = headOf(state);
  const untouched = { protectedEdits: [], restored: undefined, releasedTests: undefined };
  const since = head.tree === floor.tree ? undefined : head.sinceFeatures;
  return {
    ...state,
    spec: {
      ...state.spec,
      goal: { ...state.spec.goal, checks, metrics: [], criteria: [], knownRed: [] },
      origin: { ...state.spec.origin, tree: floor.tree },
      checkScripts: joinCheckScripts(state.spec.checkScripts, state.subruns.featureScripts),
    },
    work: {
      ...state.work,
      baseline: resultsAmong(checks, featuresSeen ?? featuresClean),
      facts: {},
      checkpoints: state.work.checkpoints.with(-1, { ...head, ...untouched, ...since }),
    },
  };
}

/** What stands between the latest checkpoint and the word that every passed feature still holds. */
export function featuresHold(state: RunState): Step | { refusal: Refusal } | { broken: Failure[] } | undefined {
  const floor = featuresBase(state);
  const view = floor && seenFrom(state, floor);
  if (!view?.spec.goal.checks.length) return undefined;
  const { checks } = view.spec.goal;
  const head = headOf(view);
  const resultsOn = (snapshot: Snapshot): CheckResult[] => resultsAmong(checks, factsOf(state, snapshot).featuresClean);
  const unchecked = [head, head.restored ?? head].find((each) => resultsOn(each).length < checks.length);
  if (unchecked) return { kind: 'recheck', snapshot: { commit: unchecked.commit, tree: unchecked.tree } };

  const results = resultsOn(head);
  const { green, failures } = assess(scoreContextOf(view, head), results);
  const refusal =
    (head.restored && weakenedTestsRefusal(view, results, resultsOn(head.restored))) ??
    (green ? vanishedRefusal(view, results) : undefined);
  if (refusal) return { refusal: { ...refusal, reason: `${refusal.reason} That is a passed feature’s check.` } };
  return green ? undefined : { broken: failures };
}

/** A passed feature's result on the tree that a feature starts from, where the feature before it has seen that. */
export function inheritedResult(state: RunState, check: number): CheckResult | undefined {
  const { inherited = [] } = state.subruns;
  const known = !state.work.baseline && state.spec.goal.checks[check]?.held ? resultFor(inherited, check) : undefined;
  return known && { ...known, runs: 0, flaky: [] };
}
