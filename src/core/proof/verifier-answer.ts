import type { CallEnd } from '../journal/agent.ts';
import { answerCounts } from '../journal/agent.ts';
import { type Concern, concernKey } from '../journal/concern.ts';
import type { Verdict } from '../journal/facts.ts';
import type { RunState } from '../journal/state.ts';
import { agentFor } from '../limits/roles.ts';
import type { Mask } from '../security/redact.ts';
import { clip, stripControlCharacters } from '../shared/text.ts';
import { describeConcern } from './concerns/list.ts';
import { goalTextsOf, RULINGS_SCHEMA, type RulingContext, readRulings } from './concerns/rulings.ts';

const VERDICT_KEYS = {
  verdict: { type: 'string', enum: ['approve', 'reject'] },
  reasons: { type: 'array', items: { type: 'string' } },
  missing: { type: 'boolean' },
  constraints: {
    type: 'array',
    items: {
      type: 'object',
      additionalProperties: false,
      required: ['number', 'kept', 'why'],
      properties: { number: { type: 'integer' }, kept: { type: 'boolean' }, why: { type: 'string' } },
    },
  },
};

/** What the verifier is asked for. Every key is required, as strict structured output demands. */
export function verdictSchema(concerns: readonly Concern[]): Record<string, unknown> {
  const properties = { ...VERDICT_KEYS, ...(concerns.length > 0 && { concerns: RULINGS_SCHEMA }) };
  return { type: 'object', additionalProperties: false, required: Object.keys(properties), properties };
}

const REASONS_KEPT = 10;
const REASON_LENGTH = 1000;

/** Null if the verifier gave no verdict. Undefined if it had no chance to, so that the call is not held against it. */
export function verdictOfCall(
  state: RunState,
  concerns: readonly Concern[],
  { end, answer, earlierAnswers = [] }: { end: CallEnd; answer?: unknown; earlierAnswers?: readonly unknown[] },
  mask: Mask,
): Verdict | null | undefined {
  const isModel = !agentFor(state, 'verify').startsWith('cmd:');
  const questions = { constraints: state.spec.goal.constraints, concerns, goalTexts: goalTextsOf(state), isModel };
  const given = new Set([...earlierAnswers, answer].flatMap((each) => (isRecord(each) && each.verdict) || []));
  const isOfOneMind = !(given.has('approve') && given.has('reject'));
  const verdict = answerCounts(end) && isOfOneMind ? readVerdict(answer, questions, mask) : null;
  const hadNoChance = end.kind === 'rate-limit' || end.kind === 'auth' || end.kind === 'aborted';
  return verdict ?? (hadNoChance ? undefined : null);
}

/**
 * The verdict in a verifier's answer, or null: anything unclear is no verdict. An approval that says a constraint was
 * broken, or that does not accept a concern, is a rejection. A model's approval that is silent on a constraint is no
 * verdict.
 */
export function readVerdict(
  answer: unknown,
  questions: RulingContext & { constraints: readonly string[] },
  mask: Mask,
): Verdict | null {
  const { constraints, concerns, isModel } = questions;
  const tidy = (text: string): string => clip(stripControlCharacters(mask(text)).trim(), REASON_LENGTH);
  if (!isRecord(answer) || (answer.verdict !== 'approve' && answer.verdict !== 'reject')) return null;
  const { reasons = [], constraints: given = [] } = answer;
  if (!Array.isArray(reasons) || !reasons.every((reason) => typeof reason === 'string') || !Array.isArray(given))
    return null;

  const answers = given.flatMap((entry: unknown) => {
    if (!isRecord(entry) || typeof entry.kept !== 'boolean') return [];
    const constraint =
      constraints[Number(entry.number) - 1] ?? (typeof entry.constraint === 'string' ? entry.constraint : undefined);
    return constraint === undefined ? [] : [{ constraint, kept: entry.kept, why: tidy(String(entry.why ?? '')) }];
  });
  const rulings = readRulings(answer.concerns, questions, tidy);
  const broken = [
    ...answers
      .filter(({ kept }) => !kept)
      .map(({ constraint, why }) => `The constraint "${constraint}" is broken. ${why}`),
    ...concerns.flatMap((concern) => {
      const ruling = rulings[concernKey(concern)];
      return ruling?.accepted === false
        ? `The goal does not call for this. ${describeConcern(concern)} ${ruling.why}`
        : [];
    }),
  ];
  const details = { constraints: answers, ...(Object.keys(rulings).length > 0 && { rulings }) };
  const stated = reasons.map(tidy).filter(Boolean).slice(0, REASONS_KEPT);
  if (answer.verdict === 'approve' && broken.length === 0) {
    const silent = constraints.some((constraint) => !answers.some((entry) => entry.constraint === constraint));
    return isModel && silent ? null : { verdict: 'approve', reasons: stated, missing: false, ...details };
  }
  const all = [...(answer.verdict === 'reject' ? stated : []), ...broken];
  return all.length === 0 ? null : { verdict: 'reject', reasons: all, missing: answer.missing !== false, ...details };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
