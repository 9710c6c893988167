import type { Concern } from '../../journal/concern.ts';
import type { Step } from '../../journal/steps.ts';
import { count } from '../../shared/units.ts';
import { findPossibleFlakes } from '../reruns/fixed-tests.ts';
import { supportsOf } from '../support.ts';
import type { GateFailure, GateInput, ProofGate } from './gate.ts';

/** Reruns what went from red to green, on the base and on the change. A test that passes by chance is no fix. */
export const FLAKY_FIXES_GATE: ProofGate = {
  appliesTo: 'change',
  next,
  concerns,
  afterResume: ({ repeats }) => (repeats?.failAgain.length ? { repeats: undefined } : {}),
};

function next({ state, head, facts }: GateInput): Step | GateFailure | undefined {
  const suspects = findPossibleFlakes(state);
  if (suspects.length === 0) return undefined;
  if (!facts.repeats) return { kind: 'repeat-fixed' };
  const { passOnBase, failAgain } = facts.repeats;
  // A test that was flaky already is not the agent's job, as long as something else shows the goal to be met.
  const hasOtherSupport = supportsOf(state, head).length > 0;
  const unfixed = suspects.filter(
    ({ name }) => failAgain.includes(name) && !(passOnBase.includes(name) && hasOtherSupport),
  );
  const failures = unfixed.map(({ check, test }) => ({
    check: state.spec.goal.checks[check]?.name ?? '',
    kind: test ? ('test' as const) : ('unread' as const),
    test: test?.name,
    group: test?.group,
    file: test?.file,
    message: 'It passed once, and failed again on the same code.',
  }));
  return failures.length > 0 ? { setback: 'flaky', failures } : undefined;
}

/** No number of passes proves that a flaky test is fixed. */
function concerns({ state, head, facts: { repeats } }: GateInput): Concern[] {
  if (!repeats || supportsOf(state, head).length > 0) return [];
  return findPossibleFlakes(state)
    .filter(({ name }) => repeats.passOnBase.includes(name))
    .map(({ name, test }) => ({
      kind: 'flaky-test',
      file: test?.file ?? head.changes[0]?.path ?? '',
      test: name,
      detail: `"${name}" is flaky: it also passes on the base. It passed in ${count(repeats.runs, 'run')} on the change, which may be luck.`,
    }));
}
