// Reads the summaries of many runs in little memory. A journal is read once, and again only after it has changed.
import { setImmediate } from 'node:timers/promises';
import type { JournalEntry } from '../core/journal/events.ts';
import { type RunSummary, summarizeRun } from '../core/learning/insights/run-summary.ts';
import type { Store } from '../store/store.ts';
import { keepTraces, type TraceFilter, tracedRuns } from '../store/tables/run-summaries.ts';

/**
 * The summary of a run that changed this recently is not stored, because the run may change again with the same
 * timestamp.
 */
const SETTLED_MS = 1000;

export interface Selection extends TraceFilter {
  loop?: string;
}

async function journalsOf(store: Store, id: string): Promise<JournalEntry[][]> {
  const journals = [await store.entries(id)];
  for (const entry of journals[0] ?? [])
    if (entry.type === 'child-started') journals.push(...(await journalsOf(store, entry.child.id)));
  return journals;
}

export async function readTrace(store: Store, id: string): Promise<RunSummary> {
  return summarizeRun(await journalsOf(store, id));
}

/** The summaries of the runs that have ended, newest first. A subrun is part of its parent's summary. */
export async function* tracesOf(store: Store, { loop, ...filter }: Selection): AsyncGenerator<RunSummary> {
  let page: TraceFilter | undefined = filter;
  while (page) {
    const wanted: TraceFilter = page;
    const { runs, next } = await store.withRetry((db) => tracedRuns(db, wanted));
    const fresh = runs.filter(({ trace }) => !trace);
    const settled = fresh.filter(({ changedAt }) => changedAt < Date.now() - SETTLED_MS);
    for (const run of fresh) run.trace = await readTrace(store, run.id);
    // If this fails, as on a full disk, the summaries are rebuilt next time.
    if (settled.length > 0) await store.lockedTransaction((db) => keepTraces(db, settled)).catch(() => {});
    for (const { trace } of runs) if (trace && (loop === undefined || trace.loop === loop)) yield trace;
    page = next;
    // Lets a server answer other requests between pages.
    await setImmediate();
  }
}

export async function latestTraces(
  store: Store,
  selection: Selection,
  most: number,
  wanted: (trace: RunSummary) => boolean = (): boolean => true,
): Promise<RunSummary[]> {
  const traces: RunSummary[] = [];
  for await (const trace of tracesOf(store, selection)) {
    if (!wanted(trace)) continue;
    traces.push(trace);
    if (traces.length === most) break;
  }
  return traces;
}
