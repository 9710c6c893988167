import type { CallEnd } from '../journal/agent.ts';
import { answerCounts } from '../journal/agent.ts';
import type { Verdict } from '../journal/facts.ts';
import type { RunState } from '../journal/state.ts';
import { agentFor } from '../limits/roles.ts';
import type { Mask } from '../security/redact.ts';
import { clip, stripControlCharacters } from '../shared/text.ts';

/** What the verifier is asked for. Every key is required, as strict structured output demands. */
export const VERDICT_SCHEMA: Record<string, unknown> = {
  type: 'object',
  additionalProperties: false,
  required: ['verdict', 'reasons', 'missing', 'constraints'],
  properties: {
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
  },
};

const REASONS_KEPT = 10;
const REASON_LENGTH = 1000;

/** Null if the verifier gave no verdict. Undefined if it had no chance to, so that the call is not held against it. */
export function verdictOfCall(state: RunState, end: CallEnd, answer: unknown, mask: Mask): Verdict | null | undefined {
  // A `cmd:` verifier need not answer for each constraint. Its approval covers them all.
  const mustAnswer = !agentFor(state, 'verify').startsWith('cmd:');
  const verdict = answerCounts(end) ? readVerdict(answer, state.spec.goal.constraints, mustAnswer, mask) : null;
  const hadNoChance = end.kind === 'rate-limit' || end.kind === 'auth' || end.kind === 'aborted';
  return verdict ?? (hadNoChance ? undefined : null);
}

/**
 * The verdict in a verifier's answer, or null: anything unclear is no verdict. An approval that says a constraint was
 * broken is a rejection. With `mustAnswer`, an approval that is silent on a constraint is no verdict.
 */
export function readVerdict(
  answer: unknown,
  constraints: readonly string[],
  mustAnswer: boolean,
  mask: Mask,
): Verdict | null {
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
  const broken = answers
    .filter(({ kept }) => !kept)
    .map(({ constraint, why }) => `The constraint "${constraint}" is broken. ${why}`);
  const stated = reasons.map(tidy).filter(Boolean).slice(0, REASONS_KEPT);
  if (answer.verdict === 'approve' && broken.length === 0) {
    const silent = constraints.some((constraint) => !answers.some((entry) => entry.constraint === constraint));
    return mustAnswer && silent ? null : { verdict: 'approve', reasons: stated, missing: false, constraints: answers };
  }
  const all = [...(answer.verdict === 'reject' ? stated : []), ...broken];
  return all.length === 0
    ? null
    : { verdict: 'reject', reasons: all, missing: answer.missing !== false, constraints: answers };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
