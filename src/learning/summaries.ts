// Reads the summaries of many runs in little memory. A journal is read once, and again only after it has changed.
import { setImmediate } from 'node:timers/promises';
import type { JournalEntry } from '../core/journal/events.ts';
import { type RunSummary, summarizeRun } from '../core/learning/insights/run-summary.ts';
import type { Store } from '../store/store.ts';
import { readSummaryPage, type SummaryFilter, saveSummaries } from '../store/tables/run-summaries.ts';

/**
 * The summary of a run that changed this recently is not stored, because the run may change again with the same
 * timestamp.
 */
const SETTLED_MS = 1000;

export interface RunSelection extends SummaryFilter {
  loop?: string;
}

async function readJournals(store: Store, id: string): Promise<JournalEntry[][]> {
  const journals = [await store.entries(id)];
  for (const entry of journals[0] ?? [])
    if (entry.type === 'child-started') journals.push(...(await readJournals(store, entry.child.id)));
  return journals;
}

export async function readSummary(store: Store, id: string): Promise<RunSummary> {
  return summarizeRun(await readJournals(store, id));
}

/** The summaries of the runs that have ended, newest first. A subrun is part of its parent's summary. */
export async function* readSummaries(store: Store, { loop, ...filter }: RunSelection): AsyncGenerator<RunSummary> {
  let page: SummaryFilter | undefined = filter;
  while (page) {
    const wanted: SummaryFilter = page;
    const { runs, next } = await store.withRetry((db) => readSummaryPage(db, wanted));
    const fresh = runs.filter(({ summary }) => !summary);
    const settled = fresh.filter(({ changedAt }) => changedAt < Date.now() - SETTLED_MS);
    for (const run of fresh) run.summary = await readSummary(store, run.id);
    // If this fails, as on a full disk, the summaries are rebuilt next time.
    if (settled.length > 0) await store.lockedTransaction((db) => saveSummaries(db, settled)).catch(() => {});
    for (const { summary } of runs) if (summary && (loop === undefined || summary.loop === loop)) yield summary;
    page = next;
    // Lets a server answer other requests between pages.
    await setImmediate();
  }
}

export async function latestSummaries(
  store: Store,
  selection: RunSelection,
  most: number,
  wanted: (summary: RunSummary) => boolean = (): boolean => true,
): Promise<RunSummary[]> {
  const summaries: RunSummary[] = [];
  for await (const summary of readSummaries(store, selection)) {
    if (!wanted(summary)) continue;
    summaries.push(summary);
    if (summaries.length === most) break;
  }
  return summaries;
}
