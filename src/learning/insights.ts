import { table } from '../config/parse/table.ts';
import { type Locate, validateAs } from '../config/parse/validate.ts';
import { oneOf, scalar, text, type Validator } from '../config/parse/values.ts';
import { type Insights, InsightsBuilder } from '../core/learning/insights/insights.ts';
import { DAY_MS, PERIODS, type Period, parseTime, periodFor } from '../core/learning/insights/periods.ts';
import { formatReview } from '../core/learning/insights/weekly-review.ts';
import { InputError } from '../core/shared/errors.ts';
import type { Store } from '../store/store.ts';
import { firstRunAt } from '../store/tables/run-summaries.ts';
import { type RunSelection, readSummaries } from './summaries.ts';

export type InsightsQuery = RunSelection & { period?: Period };

const timeValue = (edge: 'start' | 'end'): Validator<number> =>
  scalar('a duration such as 7d, or a date such as 2027-01-31', (written) => parseTime(written, Date.now(), edge));

const querySchema = table({
  since: timeValue('start'),
  until: timeValue('end'),
  period: oneOf(...PERIODS),
  loop: text('the name of a loop'),
  repository: text('a path'),
});

export function parseInsightsQuery(given: unknown, locate: Locate): InsightsQuery {
  const query = validateAs(querySchema, given, locate);
  if ((query.since ?? 0) <= (query.until ?? Date.now())) return query;
  throw new InputError(
    `${locate(['since'])}: that is ${query.until ? `after ${locate(['until'])}` : 'in the future'}.`,
  );
}

export async function readInsights(store: Store, { period, ...selection }: InsightsQuery): Promise<Insights> {
  const { until = Date.now() } = selection;
  const first = (await store.withRetry((db) => firstRunAt(db, selection))) ?? until;
  const builder = new InsightsBuilder({
    ...selection,
    until,
    period: period ?? periodFor(Math.min(until, Date.now()) - first),
  });
  for await (const summary of readSummaries(store, selection)) builder.add(summary);
  return builder.insights(Date.now());
}

/**
 * Covers the last seven days unless the query says otherwise, and compares them with the same length of time before.
 */
export async function weeklyReview(store: Store, query: InsightsQuery): Promise<Insights & { markdown: string }> {
  const { until = Date.now(), since = until + 1 - 7 * DAY_MS } = query;
  const insights = await readInsights(store, { ...query, since, until });
  const before = await readInsights(store, { ...query, since: 2 * since - until - 1, until: since - 1 });
  return { ...insights, markdown: formatReview(insights, before) };
}
