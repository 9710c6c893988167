// What a proposer may ask for, and when that has earned a person's attention. There is no way to say anything else.

import type { ConfigChange, Evaluation, Tuning, Variant } from '../../../journal/experiment.ts';
import { LESSON_LIMITS, lessonText } from '../../../learning/lesson.ts';
import type { Mask } from '../../../security/redact.ts';
import { listOf, oneLine } from '../../../shared/text.ts';

export const GUIDANCE_CHARACTERS = 1500;
export const FEWEST_CASES = 3;
const MOST_RUNGS = 4;
/** A saving below this share is not worth a change, however sure it is. */
const LEAST_SAVING = 0.1;
const KINDS = ['prompt', 'lesson', 'ladder', 'patience', 'none'];
const MODEL = /^(claude|codex|gemini|opencode)(?::\w[\w.:/@[\]-]{0,100})?$/;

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

/** The CLI, and for opencode the provider too: its models are PROVIDER/MODEL, and the code goes to that provider. */
function vendorOf(spec: string): string | undefined {
  const cli = MODEL.exec(spec)?.[1];
  return cli === 'opencode' ? /^opencode:[^/]+\//.exec(spec)?.[0] : cli;
}

/** An agent is a command that pawl would run, so a proposer may only choose a model, or among those that a person named. */
function mayUse({ present, agents }: Tuning, spec: string): boolean {
  const known = [...present.agent, ...agents];
  const vendor = vendorOf(spec);
  return known.includes(spec) || (vendor !== undefined && known.some((each) => vendorOf(each) === vendor));
}

function readWords(kind: 'prompt' | 'lesson', text: string, when: string[], tuning: Tuning): ConfigChange | string {
  if (kind === 'lesson' && tuning.lessonsOff) return `${tuning.file} switches lessons off.`;
  const limit = kind === 'prompt' ? GUIDANCE_CHARACTERS : LESSON_LIMITS.each;
  if (text === '' || text.length > limit) return `A ${kind} needs a "text" of at most ${limit} characters.`;
  if (text.includes('{{')) return 'The text may not hold "{{".';
  if (text === tuning.present.guidance || tuning.present.lessons.includes(text)) return 'That is said already.';
  if (kind === 'prompt') return { kind, text };
  const runs = [...new Set(tuning.modes.flatMap(({ examples }) => examples))].slice(0, 5);
  return { kind, lesson: { text: lessonText(text), when, loops: tuning.loop ? [tuning.loop] : [], runs } };
}

function readChange(answer: Record<string, unknown>, tuning: Tuning, mask: Mask): ConfigChange | string {
  const { kind, text, when, agents, patience } = answer;
  const { present } = tuning;
  const list = (value: unknown): string[] => (Array.isArray(value) ? value.map((each) => String(each).trim()) : []);
  if (kind === 'prompt' || kind === 'lesson') {
    const signs = list(when).map((each) => oneLine(mask(each), 100));
    const words = typeof text === 'string' ? oneLine(mask(text), 2 * GUIDANCE_CHARACTERS) : '';
    return readWords(kind, words, signs.filter(Boolean).slice(0, 5), tuning);
  }
  if (kind === 'patience') {
    const turns = Number(patience);
    const fits = Number.isInteger(turns) && turns >= 1 && turns <= present.turns && turns !== present.patience;
    return fits
      ? { kind, turns }
      : `Patience is a whole number from 1 to ${present.turns}, other than ${present.patience}.`;
  }
  if (kind !== 'ladder')
    return `"${oneLine(String(kind), 40)}" is nothing that tuning may change. The kinds are ${listOf(KINDS)}.`;
  const specs = [...new Set(list(agents))];
  const stranger = specs.find((spec) => !mayUse(tuning, spec));
  if (stranger !== undefined)
    return `The agent "${oneLine(mask(stranger), 80)}" is not among those that a ladder may have.`;
  if (specs.length === 0 || specs.length > MOST_RUNGS) return `A ladder has 1 to ${MOST_RUNGS} agents.`;
  return specs.join('\0') === present.agent.join('\0') ? 'That is the present ladder.' : { kind, agents: specs };
}

/** With no `change`, the proposer sees nothing worth trying. */
export function readProposal(
  answer: unknown,
  tuning: Tuning,
  mask: Mask,
): { change?: ConfigChange; why: string } | { fault: string } {
  const given = Object(answer) as Record<string, unknown>;
  const why = oneLine(mask(typeof given.why === 'string' ? given.why : ''), 600);
  if (given.kind === 'none') return { why };
  const change = readChange(given, tuning, mask);
  return typeof change === 'string' ? { fault: change } : { change, why };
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

/** It passes more often, or as often for less. A gain on one case alone may be nothing but that case. */
export function gainOf(
  { baseline, candidate, passRate, cost, cases }: Evaluation,
  kind: ConfigChange['kind'],
): { real: boolean; why: string } {
  const no = (why: string): { real: false; why: string } => ({ real: false, why });
  if (cases.filter(({ trials }) => trials > 0).length < FEWEST_CASES)
    return no(`fewer than ${FEWEST_CASES} cases could be replayed`);
  const lead = cases.reduce((sum, each) => sum + Math.sign(each.candidate - each.baseline), 0);
  if (passRate?.verdict === 'better')
    return lead >= 2 ? { real: true, why: 'it passes more often' } : no('its gain rests on a single case');
  if (passRate?.verdict === 'worse') return no('it passes less often');
  if (cost?.verdict !== 'better')
    return no(cost?.verdict === 'worse' ? 'it only costs more' : 'the difference is only noise');
  if (candidate.passed < baseline.passed || candidate.passed === 0) return no('it costs less, but passes too seldom');
  if (kind === 'ladder' && cost.unit === 'tokens')
    return no('it uses fewer tokens, but of models whose price is not known');
  const saving = -cost.value / (baseline[cost.unit]?.value ?? Number.POSITIVE_INFINITY);
  return saving >= LEAST_SAVING ? { real: true, why: 'it passes as often for less' } : no('it saves less than a tenth');
}
