import type { Checkpoint } from '../../journal/checkpoint.ts';
import type { Concern } from '../../journal/concern.ts';
import { factsOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import { redChecks } from '../reruns/fixed-tests.ts';
import { writtenTests } from '../reruns/new-tests.ts';
import { steadyFixes, supportsOf, whyNoSupport } from '../support.ts';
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

/** Tests that assert nothing only look like evidence. That matters when there is no other, and they catch no crash. */
function concerns({ state, head, facts }: GateInput): Concern[] {
  const written = facts.reading && facts.failOnBase ? writtenTests(facts.reading) : [];
  const added = written.filter(({ status }) => status === 'added');
  if (facts.crashesOnBase || written.some(({ asserts }) => asserts) || supportsOf(state, head).length > 0) return [];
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
  const { failOnBase = [], repeats } = facts;
  const fixed = steadyFixes(state, checkpoint);
  const tests = fixed.filter(({ test }) => test).length;
  const flaky = [...new Set([...(repeats?.passOnBase ?? []), ...(repeats?.failAgain ?? [])])];
  const again = repeats?.runs ? `, also in ${count(repeats.runs, 'more run')}` : '';
  const turned = `${tests > 0 ? count(tests, 'test') : 'The checks'} failed on the base and ${tests === 1 ? 'passes' : 'pass'} now${again}.`;
  const sentences = [
    (fixed.length > 0 || (redChecks(state).length > 0 && flaky.length === 0)) && turned,
    flaky.length > 0 && `Flaky, and so no evidence: ${formatList(flaky)}.`,
    failOnBase.length > 0 && `New tests fail on the base: ${formatList(failOnBase)}.`,
  ].filter((sentence) => sentence !== false);
  const supports = supportsOf(state, checkpoint);
  if (supports.length > 0) return { status: 'passed', detail: sentences.join(' ') || `${formatList(supports)}.` };
  const why = whyNoSupport(state, checkpoint).replace(/^./, (first) => first.toUpperCase());
  return { status: 'none', detail: [...sentences, `${why}.`].join(' ') };
}
