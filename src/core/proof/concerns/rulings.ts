// The verifier's rulings on concerns. A model must quote the words of the goal that call for what it accepts.

import { type Concern, concernKey, type Ruling } from '../../journal/concern.ts';
import type { RunState } from '../../journal/state.ts';

/** A shorter quotation fits almost any goal, unless it is the whole of a very short one. */
const LEAST_QUOTED = 10;

export const RULINGS_SCHEMA: Record<string, unknown> = {
  type: 'array',
  items: {
    type: 'object',
    additionalProperties: false,
    required: ['number', 'accepted', 'quote', 'why'],
    properties: {
      number: { type: 'integer' },
      accepted: { type: 'boolean' },
      quote: { type: 'string' },
      why: { type: 'string' },
    },
  },
};

export interface RulingContext {
  concerns: readonly Concern[];
  /** What people have asked for. */
  goalTexts: readonly string[];
  /** A `cmd:` verifier is the user's own program, and may accept all concerns at once. */
  isModel: boolean;
}

/** Notes from an agent are left out, because nothing that an agent says is evidence. */
export function goalTextsOf({ spec, steering }: RunState): string[] {
  const { goal, assignment } = spec;
  return [
    goal.text,
    assignment?.brief ?? '',
    ...goal.criteria.map(({ text }) => text),
    ...goal.constraints,
    ...steering.notes.filter((_, at) => !steering.agentNotes.includes(at)),
  ];
}

/** By `concernKey`. An acceptance whose quotation is not in the goal is no ruling, and neither are two that differ. */
export function readRulings(
  given: unknown,
  { concerns, goalTexts, isModel }: RulingContext,
  tidy: (text: string) => string,
): Record<string, Ruling> {
  const entries: Record<string, unknown>[] = Array.isArray(given) ? given.map(Object) : [];
  const rulingOn = (number: number): Ruling | undefined => {
    if (given === 'accepted' && !isModel) return { accepted: true, by: 'verifier' };
    const own = entries.filter((entry) => Number(entry.number) === number && typeof entry.accepted === 'boolean');
    const [entry] = own;
    if (!entry || own.some(({ accepted }) => accepted !== entry.accepted)) return undefined;
    const why = tidy(String(entry.why ?? ''));
    if (!entry.accepted) return { accepted: false, by: 'verifier', why };
    const quote = String(entry.quote ?? '');
    return isQuotedFrom(goalTexts, quote) ? { accepted: true, by: 'verifier', quote: tidy(quote), why } : undefined;
  };
  return Object.fromEntries(
    concerns.flatMap((concern, at) => {
      const ruling = rulingOn(at + 1);
      return ruling ? [[concernKey(concern), ruling]] : [];
    }),
  );
}

function isQuotedFrom(texts: readonly string[], quote: string): boolean {
  const wanted = plain(quote);
  return (
    wanted !== '' &&
    texts.map(plain).some((text) => text === wanted || (wanted.length >= LEAST_QUOTED && text.includes(wanted)))
  );
}

/** Case, line breaks, quotation marks, Markdown's marks and a final stop do not matter. */
function plain(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/["'`‘’“”*]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[.!,;:]$/, '');
}
