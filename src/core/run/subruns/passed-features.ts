// Keeps a plan's passed features passing. Their checks go through the same rules as a goal's own checks, with the
// features' work in the place of the base.

import { assess } from '../../checks/assessment.ts';
import { type CheckResult, type Failure, resultFor } from '../../checks/result.ts';
import type { Check } from '../../goal/goal.ts';
import type { CheckScripts } from '../../journal/check-scripts.ts';
import type { ChangeRefusal, Checkpoint, Snapshot } from '../../journal/checkpoint.ts';
import { factsOf, headOf, resultsOf, scoreContextOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { judgeTestEdits } from '../../proof/test-edits.ts';
import { judgeVanishedTests } from '../../proof/vanished-tests.ts';
import { oneLine } from '../../shared/text.ts';
import { featuresWith } from './plan.ts';

/** Results by command and not by index, since a person may reorder or drop features. */
export type ResultsByCommand = Record<string, CheckResult>;

/** One check for each distinct command of the passed features. */
export function passedFeatureChecks(state: RunState): Check[] {
  const byCommand = new Map(featuresWith(state, 'passed').map((feature) => [feature.check, feature]));
  return [...byCommand.values()].map(({ title, check }) => ({
    run: check,
    stage: 'test',
    held: true,
    name: `passed feature (${oneLine(title, 80)}): ${check}`,
  }));
}

export function byCommand(checks: readonly Check[], results: readonly CheckResult[]): ResultsByCommand {
  return Object.fromEntries(results.map((result) => [checks[result.check]?.run, result]));
}

/** The results that belong to `checks`, with their indexes in that list. */
export function resultsAmong(checks: readonly Check[], shown: ResultsByCommand = {}): CheckResult[] {
  return checks.flatMap(({ run }, check) =>
    Object.hasOwn(shown, run) ? { ...(shown[run] as CheckResult), check } : [],
  );
}

/** The results that a feature's run has for its own check and for those of the earlier features. */
export function featureResults(feature: RunState, snapshot: Snapshot): ResultsByCommand {
  return byCommand(feature.spec.goal.checks, resultsOf(feature, snapshot) ?? []);
}

export function joinCheckScripts(known: CheckScripts, more: CheckScripts | undefined): CheckScripts {
  return {
    ...known,
    scripts: [...new Set([...known.scripts, ...(more?.scripts ?? [])])],
    makeTargets: [...new Set([...known.makeTargets, ...(more?.makeTargets ?? [])])],
  };
}

/** The checkpoint at which the run adopted the features' work, or a later one whose test edits a person approved. */
export function featuresBase(state: RunState): Checkpoint | undefined {
  if (!state.work.checkpoints.some(({ by }) => by === 'features')) return undefined;
  return state.work.checkpoints.findLast(
    (checkpoint) => checkpoint.by === 'features' || factsOf(state, checkpoint).waived?.includes('tests'),
  );
}

/** The state as if the passed features' checks were the goal, and the run had begun at `base`. */
export function featuresAsGoal(state: RunState, base: Checkpoint): RunState {
  const checks = passedFeatureChecks(state);
  const { featuresSeen, featuresClean } = factsOf(state, base);
  const head = headOf(state);
  const untouched = { protectedEdits: [], restored: undefined, releasedTests: undefined };
  const since = head.tree === base.tree ? undefined : head.sinceFeatures;
  return {
    ...state,
    spec: {
      ...state.spec,
      goal: { ...state.spec.goal, checks, metrics: [], criteria: [], knownRed: [] },
      origin: { ...state.spec.origin, tree: base.tree },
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

/** Undefined if all passed features still pass. Otherwise the step that finds out, or what is wrong. */
export function checkPassedFeatures(
  state: RunState,
): Step | { refusal: ChangeRefusal } | { broken: Failure[] } | undefined {
  const base = featuresBase(state);
  const view = base && featuresAsGoal(state, base);
  if (!view?.spec.goal.checks.length) return undefined;
  const { checks } = view.spec.goal;
  const head = headOf(view);
  const resultsOn = (snapshot: Snapshot): CheckResult[] => resultsAmong(checks, factsOf(state, snapshot).featuresClean);
  const unchecked = [head, head.restored ?? head].find((each) => resultsOn(each).length < checks.length);
  if (unchecked) return { kind: 'recheck', snapshot: { commit: unchecked.commit, tree: unchecked.tree } };

  const results = resultsOn(head);
  const { green, failures } = assess(scoreContextOf(view, head), results);
  const old = head.restored ? resultsOn(head.restored) : [];
  const refusal =
    judgeTestEdits(view, results, old).refusal ?? (green ? judgeVanishedTests(view, results).refusal : undefined);
  if (refusal) return { refusal: { ...refusal, reason: `${refusal.reason} That is a passed feature’s check.` } };
  return green ? undefined : { broken: failures };
}

/** A passed feature's result at the start of a new feature, if the previous feature's run already has it. */
export function inheritedResult(state: RunState, check: number): CheckResult | undefined {
  const { inherited = [] } = state.subruns;
  const known = !state.work.baseline && state.spec.goal.checks[check]?.held ? resultFor(inherited, check) : undefined;
  return known && { ...known, runs: 0, flaky: [] };
}
