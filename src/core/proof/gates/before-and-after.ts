import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import { factsOf, greenAtStart } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import { noticesNoFault, writtenTests } from '../reruns/new-tests.ts';
import { steadyFixes, supportsOf } from '../support.ts';
import type { GateEvidence, GateInput, ProofGate } from './gate.ts';
import { NOT_REACHED } from './gate.ts';

/** Tries the change's tests on the base. This adds evidence, and never fails. */
export const BEFORE_AND_AFTER_GATE: ProofGate<'before-and-after'> = {
  appliesTo: 'change',
  next,
  concerns,
  evidence: { part: 'before-and-after', label: 'before and after', position: 6, describe },
};

function next({ facts }: GateInput): Step | undefined {
  const writesTests = facts.reading?.testFiles.some(({ after }) => after !== '');
  return writesTests && !facts.failOnBase ? { kind: 'try-new-tests' } : undefined;
}

/** Tests that assert nothing only look like evidence. That matters when there is no other. */
function concerns({ state, head, facts }: GateInput): Concern[] {
  const written = facts.reading ? writtenTests(facts.reading) : [];
  const added = written.filter(({ status }) => status === 'added');
  if (written.some(({ asserts }) => asserts) || supportsOf(state, head).length > 0) return [];
  return added.map(({ file, line, title }) => ({
    kind: 'empty-test',
    file,
    line,
    test: title,
    detail: `The new test "${title}" asserts nothing, and no other test shows that the goal is met.`,
  }));
}

/** Says whether any test shows a difference between the base and the change. */
function describe(state: RunState, checkpoint: Checkpoint): GateEvidence {
  if (checkpoint.judgement?.green === false) return NOT_REACHED;
  const facts = factsOf(state, checkpoint);
  const { failOnBase = [], baseUntried, repeats } = facts;
  const fixed = steadyFixes(state, checkpoint);
  const tests = fixed.filter(({ test }) => test).length;
  const flaky = [...new Set([...(repeats?.passOnBase ?? []), ...(repeats?.failAgain ?? [])])];
  const again = repeats?.runs ? `, also in ${count(repeats.runs, 'more run')}` : '';
  const turned = `${tests > 0 ? count(tests, 'test') : 'The checks'} failed on the base and ${tests === 1 ? 'passes' : 'pass'} now${again}.`;
  const sentences = [
    greenAtStart(state) && 'The checks passed before any work.',
    (fixed.length > 0 || (!greenAtStart(state) && flaky.length === 0)) && turned,
    flaky.length > 0 && `Flaky, and so no evidence: ${formatList(flaky)}.`,
    failOnBase.length > 0 && `New tests fail on the base: ${formatList(failOnBase)}.`,
    failOnBase.length > 0 && noticesNoFault(facts) && 'But they notice no planted fault, so they are no evidence.',
    baseUntried && 'The new tests could not be run alone on the base.',
    greenAtStart(state) && failOnBase.length === 0 && !baseUntried && 'No new test fails on the base.',
  ];
  return {
    status: supportsOf(state, checkpoint).length > 0 ? 'passed' : 'none',
    detail: sentences.filter(Boolean).join(' '),
  };
}
