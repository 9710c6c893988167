// A run that changes nothing and writes a report.

import type { ActionPermission } from '../../journal/action.ts';
import type { Decision, Report } from '../../journal/events.ts';
import { callsOfAttempt, headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import type { Step } from '../../journal/steps.ts';
import { endWith } from '../../journal/steps.ts';
import { nextProofStep } from '../../proof/proof.ts';
import type { Mask } from '../../security/redact.ts';
import { clip, stripControlCharacters } from '../../shared/text.ts';
import type { RunKind } from './kind.ts';

const REPORT_CHARACTERS = 60_000;
/** The run gives up after this many calls that finish without a report. */
const TRIES = 2;

export const REPORT_KIND: RunKind = {
  next(state: RunState): Decision {
    const checksToRun = state.spec.goal.checks.length > 0 && !headOf(state).judgement && !state.delivery.report;
    return checksToRun ? nextProofStep(state) : nextReportStep(state);
  },
};

/** Every key is required, as strict structured output demands. */
export function reportSchema(permits: readonly ActionPermission[]): Record<string, unknown> {
  const object = (properties: Record<string, object>): Record<string, unknown> => ({
    type: 'object',
    additionalProperties: false,
    required: Object.keys(properties),
    properties,
  });
  const text = { type: 'string' };
  const action = object({
    kind: { ...text, ...(permits.length > 0 && { enum: permits.map(({ kind }) => kind) }) },
    target: text,
    title: text,
    body: text,
    values: { type: 'array', items: text },
  });
  return object({ report: text, quiet: { type: 'boolean' }, memory: text, actions: { type: 'array', items: action } });
}

export function readReport(answer: unknown, mask: Mask): Report | undefined {
  const { report, quiet, memory } = Object(answer) as Record<string, unknown>;
  const tidy = (text: unknown, limit: number): string =>
    typeof text === 'string' ? clip(stripControlCharacters(mask(text)).trim(), limit) : '';
  const text = tidy(report, REPORT_CHARACTERS);
  return text ? { text, quiet: quiet === true || undefined, memory: tidy(memory, 1000) || undefined } : undefined;
}

/** The next step of a report, after its checks have run. */
export function nextReportStep(state: RunState): Step {
  if (state.delivery.report) return endWith({ outcome: 'reported', reason: 'The report is written.' });
  const silent = callsOfAttempt(state).filter(({ end }) => end?.kind === 'done' || end?.kind === 'cut');
  if (silent.length < TRIES) return { kind: 'report' };
  const end = silent.at(-1)?.end;
  const cause = end?.kind === 'cut' ? ` The last was cut short because ${end.message}.` : '';
  return endWith({ outcome: 'agent-failed', reason: `The agent gave no report in ${TRIES} calls.${cause}` });
}
