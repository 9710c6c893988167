// The only changes that a tuning's proposer may ask for, and the rule for when a tested change is worth showing.

import type { ConfigChange, Evaluation, Tuning, Variant } from '../../../journal/experiment.ts';
import { LESSON_LIMITS, lessonText } from '../../../learning/lesson.ts';
import type { Mask } from '../../../security/redact.ts';
import { formatList, oneLine } from '../../../shared/text.ts';

export const GUIDANCE_CHARACTERS = 1500;
export const MIN_CASES = 3;
const MOST_RUNGS = 4;
/** A saving below this share of the cost is not worth a change, even if it is statistically certain. */
const LEAST_SAVING = 0.1;
const KINDS = ['prompt', 'lesson', 'ladder', 'patience', 'none'];
/** An agent's name, with an optional model. */
const MODEL_SPEC = /^([^:]+)(?::\w[\w.:/@[\]-]{0,100})?$/;

const strings = { type: 'array', items: { type: 'string' } };

/** Every key is required, as strict structured output demands. */
export const CHANGE_SCHEMA: Record<string, unknown> = {
  type: 'object',
  additionalProperties: false,
  required: ['kind', 'why', 'text', 'when', 'agents', 'patience'],
  properties: {
    kind: { type: 'string', enum: KINDS },
    why: { type: 'string' },
    text: { type: 'string' },
    when: strings,
    agents: strings,
    patience: { type: 'integer' },
  },
};

/** The part of an agent's manifest that says who receives the code. */
interface Cli {
  name: string;
  /** Null if the CLI's models are written as PROVIDER/MODEL. */
  provider: string | null;
}

type ChangeOrError = { change: ConfigChange } | { error: string };

/** A key for who receives the code: the CLI, and also the provider if the model names one. Undefined for a command. */
function vendorKey(spec: string, clis: readonly Cli[]): string | undefined {
  const name = MODEL_SPEC.exec(spec)?.[1];
  const cli = clis.find((each) => each.name === name);
  if (!cli) return undefined;
  return cli.provider === null ? /^[^:]+:[^/]+\//.exec(spec)?.[0] : cli.name;
}

/**
 * An agent's spec can be a command that pawl would run. So a proposer may only pick an agent that a person named, or
 * another model from the vendor of such an agent.
 */
function mayUse({ present, agents }: Tuning, spec: string, clis: readonly Cli[]): boolean {
  const known = [...present.agent, ...agents];
  if (known.includes(spec)) return true;
  const vendor = vendorKey(spec, clis);
  return vendor !== undefined && known.some((each) => vendorKey(each, clis) === vendor);
}

function readList(value: unknown): string[] {
  return Array.isArray(value) ? value.map((each) => String(each).trim()) : [];
}

function readText(
  kind: 'prompt' | 'lesson',
  answer: Record<string, unknown>,
  tuning: Tuning,
  mask: Mask,
): ChangeOrError {
  if (kind === 'lesson' && tuning.lessonsOff) return { error: `${tuning.file} switches lessons off.` };
  const text = typeof answer.text === 'string' ? oneLine(mask(answer.text), 2 * GUIDANCE_CHARACTERS) : '';
  const limit = kind === 'prompt' ? GUIDANCE_CHARACTERS : LESSON_LIMITS.each;
  if (text === '' || text.length > limit) return { error: `A ${kind} needs a "text" of at most ${limit} characters.` };
  if (text.includes('{{')) return { error: 'The text may not hold "{{".' };
  if (text === tuning.present.guidance || tuning.present.lessons.includes(text))
    return { error: 'That is said already.' };
  if (kind === 'prompt') return { change: { kind, text } };
  const when = readList(answer.when)
    .map((each) => oneLine(mask(each), 100))
    .filter(Boolean)
    .slice(0, 5);
  const loops = tuning.loop ? [tuning.loop] : [];
  const runs = [...new Set(tuning.modes.flatMap(({ examples }) => examples))].slice(0, 5);
  return { change: { kind, lesson: { text: lessonText(text), when, loops, runs } } };
}

function readPatience(value: unknown, { present }: Tuning): ChangeOrError {
  const turns = Number(value);
  if (Number.isInteger(turns) && turns >= 1 && turns <= present.turns && turns !== present.patience) {
    return { change: { kind: 'patience', turns } };
  }
  return { error: `Patience is a whole number from 1 to ${present.turns}, other than ${present.patience}.` };
}

function readLadder(value: unknown, tuning: Tuning, mask: Mask, clis: readonly Cli[]): ChangeOrError {
  const specs = [...new Set(readList(value))];
  const forbidden = specs.find((spec) => !mayUse(tuning, spec, clis));
  if (forbidden !== undefined) {
    return { error: `The agent "${oneLine(mask(forbidden), 80)}" is not among those that a ladder may have.` };
  }
  if (specs.length === 0 || specs.length > MOST_RUNGS) return { error: `A ladder has 1 to ${MOST_RUNGS} agents.` };
  if (specs.join('\0') === tuning.present.agent.join('\0')) return { error: 'That is the present ladder.' };
  return { change: { kind: 'ladder', agents: specs } };
}

function readChange(answer: Record<string, unknown>, tuning: Tuning, mask: Mask, clis: readonly Cli[]): ChangeOrError {
  const { kind } = answer;
  if (kind === 'prompt' || kind === 'lesson') return readText(kind, answer, tuning, mask);
  if (kind === 'patience') return readPatience(answer.patience, tuning);
  if (kind === 'ladder') return readLadder(answer.agents, tuning, mask, clis);
  return {
    error: `"${oneLine(String(kind), 40)}" is nothing that tuning may change. The kinds are ${formatList(KINDS)}.`,
  };
}

/** Validates the proposer's answer. A result without `change` means that the proposer found nothing worth trying. */
export function readProposal(
  answer: unknown,
  tuning: Tuning,
  mask: Mask,
  clis: readonly Cli[],
): { change?: ConfigChange; why: string } | { error: string } {
  const given = Object(answer) as Record<string, unknown>;
  const why = oneLine(mask(typeof given.why === 'string' ? given.why : ''), 600);
  if (given.kind === 'none') return { why };
  const read = readChange(given, tuning, mask, clis);
  return 'error' in read ? read : { change: read.change, why };
}

export function describeChange(change: ConfigChange): string {
  if (change.kind === 'patience') return `a patience of ${change.turns}`;
  if (change.kind === 'ladder') return `the ladder ${change.agents.map((spec) => oneLine(spec, 100)).join(', ')}`;
  return change.kind === 'prompt' ? `the guidance "${change.text}"` : `the lesson "${change.lesson.text}"`;
}

export function withChange(baseline: Variant, change: ConfigChange): Variant {
  const variant = { ...baseline, label: `with the ${change.kind}` };
  if (change.kind === 'prompt') return { ...variant, guidance: change.text };
  if (change.kind === 'lesson') return { ...variant, lessons: [...(baseline.lessons ?? []), change.lesson] };
  if (change.kind === 'ladder') return { ...variant, agent: change.agents };
  return { ...variant, budget: { ...baseline.budget, patience: change.turns } };
}

/**
 * A gain is real if the candidate passes more often, or as often at a lower cost. A gain on a single case does not
 * count, because it may not carry over to other cases.
 */
export function assessGain(
  { baseline, candidate, passRate, cost, cases }: Evaluation,
  kind: ConfigChange['kind'],
): { real: boolean; why: string } {
  const no = (why: string): { real: false; why: string } => ({ real: false, why });
  if (cases.filter(({ trials }) => trials > 0).length < MIN_CASES)
    return no(`fewer than ${MIN_CASES} cases could be replayed`);
  const lead = cases.reduce((sum, each) => sum + Math.sign(each.candidate - each.baseline), 0);
  if (passRate?.verdict === 'better')
    return lead >= 2 ? { real: true, why: 'it passes more often' } : no('its gain rests on a single case');
  if (passRate?.verdict === 'worse') return no('it passes less often');
  if (cost?.verdict === 'worse') return no('it only costs more');
  if (cost?.verdict !== 'better') return no('the difference is only noise');
  if (candidate.passed < baseline.passed || candidate.passed === 0) return no('it costs less, but passes too seldom');
  if (kind === 'ladder' && cost.unit === 'tokens')
    return no('it uses fewer tokens, but of models whose price is not known');
  const saving = -cost.value / (baseline[cost.unit]?.value ?? Number.POSITIVE_INFINITY);
  return saving >= LEAST_SAVING ? { real: true, why: 'it passes as often for less' } : no('it saves less than a tenth');
}
