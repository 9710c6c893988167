import { table } from '../config/parse/table.ts';
import { type Locate, validateAs } from '../config/parse/validate.ts';
import { oneOf, scalar, text, type Value } from '../config/parse/values.ts';
import { type Insights, Survey } from '../core/learning/insights/insights.ts';
import { DAY_MS, PERIODS, type Period, parseMoment, periodFor } from '../core/learning/insights/periods.ts';
import { reviewOf } from '../core/learning/insights/weekly-review.ts';
import { InputError } from '../core/shared/errors.ts';
import type { Store } from '../store/store.ts';
import { firstRunAt } from '../store/tables/run-summaries.ts';
import { type Selection, tracesOf } from './summaries.ts';

export type Question = Selection & { period?: Period };

const moment = (edge: 'start' | 'end'): Value<number> =>
  scalar('a duration such as 7d, or a date such as 2027-01-31', (written) => parseMoment(written, Date.now(), edge));

const questionSchema = table({
  since: moment('start'),
  until: moment('end'),
  period: oneOf(...PERIODS),
  loop: text('the name of a loop'),
  repository: text('a path'),
});

export function questionOf(given: unknown, locate: Locate): Question {
  const question = validateAs(questionSchema, given, locate);
  if ((question.since ?? 0) <= (question.until ?? Date.now())) return question;
  throw new InputError(
    `${locate(['since'])}: that is ${question.until ? `after ${locate(['until'])}` : 'in the future'}.`,
  );
}

export async function insightsOf(store: Store, { period, ...selection }: Question): Promise<Insights> {
  const { until = Date.now() } = selection;
  const first = (await store.withRetry((db) => firstRunAt(db, selection))) ?? until;
  const survey = new Survey({ ...selection, until, period: period ?? periodFor(Math.min(until, Date.now()) - first) });
  for await (const trace of tracesOf(store, selection)) survey.add(trace);
  return survey.insights(Date.now());
}

/**
 * Covers the last seven days unless the query says otherwise, and compares them with the same length of time before.
 */
export async function weeklyReview(store: Store, question: Question): Promise<Insights & { markdown: string }> {
  const { until = Date.now(), since = until + 1 - 7 * DAY_MS } = question;
  const insights = await insightsOf(store, { ...question, since, until });
  const before = await insightsOf(store, { ...question, since: 2 * since - until - 1, until: since - 1 });
  return { ...insights, markdown: reviewOf(insights, before) };
}
