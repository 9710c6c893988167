// Follows a run's stored journal and sends its spans. Only stored events become spans, so a crash cannot undo an event
// whose span was sent.
import type { SpanContext } from '@opentelemetry/api';
import { parseTraceParent } from '@opentelemetry/core';
import type { JournalEntry } from '../../core/journal/events.ts';
import type { Mask } from '../../core/security/redact.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { SpanExporter } from './exporter.ts';
import { isSampled } from './sample.ts';
import { SpanReader } from './span-reader.ts';

const POLL_MS = 250;

export interface Journals {
  entries(run: string, from?: number): Promise<JournalEntry[]>;
}

export interface TracedRun {
  id: string;
  env: Env;
  journals: Journals;
  mask: Mask;
  /** Called with the reason whenever spans are lost. */
  onLoss(why: string): void;
}

/** None of these functions rejects. */
export interface RunTracer {
  /**
   * Follows a child run that this process drives. The child shares this run's exporter, and does not wait for it to
   * send.
   */
  child(id: string, mask: Mask): Promise<RunTracer>;
  /** Sends the remaining spans, within a time limit. */
  end(): Promise<void>;
}

const NOTHING: RunTracer = { child: async () => NOTHING, end: async () => {} };

/**
 * Sends the spans that end from now on. An earlier driver of the run was responsible for those that have already ended.
 */
export async function follow(run: TracedRun, shared?: SpanExporter): Promise<RunTracer> {
  const { id, env, journals, onLoss } = run;
  try {
    const exporter = shared ?? new SpanExporter(env, onLoss);
    const { reader, length, caller } = await readSoFar(run, id);
    if (!isSampled(env, reader.positionOf(id).traceId, caller)) return NOTHING;
    let position = length;
    let reading = Promise.resolve();
    const readNew = async (): Promise<void> => {
      const entries = await journals.entries(id, position);
      position += entries.length;
      exporter.add(entries.flatMap((entry) => reader.read(entry)));
    };
    const poll = (): void => {
      reading = reading.then(readNew).catch((error) => onLoss(errorMessage(error)));
    };
    const timer = setInterval(poll, POLL_MS).unref();
    return {
      child: (child, mask) => follow({ ...run, id: child, mask }, exporter),
      async end(): Promise<void> {
        clearInterval(timer);
        poll();
        await reading;
        if (!shared) await exporter.close();
      },
    };
  } catch (error) {
    onLoss(errorMessage(error));
    return NOTHING;
  }
}

/**
 * Also reads the ancestors' journals: a child's parent span is in its parent's, and the trace's caller in the top
 * run's.
 */
async function readSoFar(
  run: TracedRun,
  id: string,
): Promise<{ reader: SpanReader; length: number; caller?: SpanContext }> {
  const entries = await run.journals.entries(id);
  const [created] = entries;
  if (created?.type !== 'created') throw new Error(`run ${id} has no journal`);
  const parent = created.parent && (await readSoFar(run, created.parent.run));
  const caller = parent ? parent.caller : (parseTraceParent(created.traceparent ?? '') ?? undefined);
  const place = parent?.reader.positionOf(id) ?? (caller && { traceId: caller.traceId, parentId: caller.spanId });
  const reader = new SpanReader(created, place, run.mask);
  for (const entry of entries) reader.read(entry);
  return { reader, length: entries.length, caller };
}
