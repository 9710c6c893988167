import { uncoveredCriteria } from '../goal/criteria.ts';
import type { Ending } from '../journal/ending.ts';
import { factsOf, headOf, resultsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { editsToChecks } from '../protect/describe-edit.ts';
import { describeChoice } from '../run/subruns/pick-winner.ts';
import { describeGreenBefore, featuresWith } from '../run/subruns/plan.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import { nameConcerns } from './concerns/list.ts';
import { supportsOf, whyNoSupport } from './support.ts';

/** The ending of a run whose latest checkpoint passed the proof. Its reason says how strong the evidence is. */
export function provenEnding(state: RunState): Ending | undefined {
  const head = headOf(state);
  if (!head.judgement?.proven) return undefined;
  const uncovered = uncoveredCriteria(state.spec.goal, resultsOf(state, head) ?? []).map(({ id }) => id);
  const setAside = featuresWith(state, 'set-aside').map(({ title }) => `"${title}"`);
  const { concerns = [] } = head.judgement;
  const settings = editsToChecks(head.protectedEdits);
  const caveats = [
    state.subruns.plan &&
      `${featuresWith(state, 'passed').length} of ${count(state.subruns.plan.features.length, 'feature')} passed.`,
    setAside.length > 0 && `Set aside: ${formatList(setAside)}.`,
    describeGreenBefore(state),
    describeChoice(state),
    head.judgement.excused.length > 0 && `Known red and excused: ${formatList(head.judgement.excused)}.`,
    concerns.length > 0 && `Accepted: ${nameConcerns(concerns)}.`,
    settings.length > 0 && `Protected files were edited: ${formatList(settings)}.`,
    uncovered.length > 0 && `No test or check covers ${formatList(uncovered)}.`,
  ].filter(Boolean);
  const unchanged = head.tree === state.spec.origin.tree;
  const headline = unchanged
    ? 'The checks passed before any work, so they show nothing about the goal.'
    : describeEvidence(state);
  return { outcome: unchanged ? 'already-met' : 'met', reason: [headline, ...caveats].join(' ') };
}

function describeEvidence(state: RunState): string {
  if (state.spec.parent?.partial) return `Its checks pass. The proof is that of run ${state.spec.parent.run}.`;
  const head = headOf(state);
  const { verdict, waived = [] } = factsOf(state, head);
  const approvers = [verdict?.verdict === 'approve' && 'the verifier', waived.length > 0 && 'a person'].filter(
    (who) => who !== false,
  );
  const supports = supportsOf(state, head);
  const approved = approvers.length > 0 ? `, and ${formatList(approvers)} approved` : '';
  if (supports.length > 0) return `${supports.join(', ')}${approved}.`;
  if (approvers.length === 0 && state.spec.outside?.kind === 'check')
    return `The change passes the proof, but no test shows what it adds: ${whyNoSupport(state, head)}.`;
  const grounds =
    approvers.length > 0
      ? `Only the word of ${formatList(approvers)} supports this`
      : 'Nothing shows that the goal is met';
  return `${grounds}: ${whyNoSupport(state, head)}.`;
}
