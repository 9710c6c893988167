// Follows a run's stored journal and sends its spans. Only stored events become spans, so a crash cannot undo an event
// whose span was sent.
import type { SpanContext } from '@opentelemetry/api';
import { parseTraceParent } from '@opentelemetry/core';
import type { JournalEntry } from '../../core/journal/events.ts';
import type { Mask } from '../../core/security/redact.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { Outbox } from './exporter.ts';
import { isSampled } from './sample.ts';
import { SpanReader } from './span-reader.ts';

const POLL_MS = 250;

export interface Journals {
  entries(run: string, from?: number): Promise<JournalEntry[]>;
}

export interface Subject {
  id: string;
  env: Env;
  journals: Journals;
  mask: Mask;
  /** Called with the reason whenever spans are lost. */
  onLoss(why: string): void;
}

/** None of these functions rejects. */
export interface Following {
  /**
   * Follows a child run that this process drives. The child shares this run's exporter, and does not wait for it to
   * send.
   */
  child(id: string, mask: Mask): Promise<Following>;
  /** Sends the remaining spans, within a time limit. */
  end(): Promise<void>;
}

const NOTHING: Following = { child: async () => NOTHING, end: async () => {} };

/**
 * Sends the spans that end from now on. An earlier driver of the run was responsible for those that have already ended.
 */
export async function follow(subject: Subject, shared?: Outbox): Promise<Following> {
  const { id, env, journals, onLoss } = subject;
  try {
    const outbox = shared ?? new Outbox(env, onLoss);
    const { reader, length, caller } = await readSoFar(subject, id);
    if (!isSampled(env, reader.placeOf(id).traceId, caller)) return NOTHING;
    let position = length;
    let reading = Promise.resolve();
    const readOn = async (): Promise<void> => {
      const entries = await journals.entries(id, position);
      position += entries.length;
      outbox.add(entries.flatMap((entry) => reader.read(entry)));
    };
    const poll = (): void => {
      reading = reading.then(readOn).catch((error) => onLoss(errorMessage(error)));
    };
    const timer = setInterval(poll, POLL_MS).unref();
    return {
      child: (child, mask) => follow({ ...subject, id: child, mask }, outbox),
      async end(): Promise<void> {
        clearInterval(timer);
        poll();
        await reading;
        if (!shared) await outbox.close();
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
  subject: Subject,
  id: string,
): Promise<{ reader: SpanReader; length: number; caller?: SpanContext }> {
  const entries = await subject.journals.entries(id);
  const [created] = entries;
  if (created?.type !== 'created') throw new Error(`run ${id} has no journal`);
  const above = created.parent && (await readSoFar(subject, created.parent.run));
  const caller = above ? above.caller : (parseTraceParent(created.traceparent ?? '') ?? undefined);
  const place = above?.reader.placeOf(id) ?? (caller && { traceId: caller.traceId, parentId: caller.spanId });
  const reader = new SpanReader(created, place, subject.mask);
  for (const entry of entries) reader.read(entry);
  return { reader, length: entries.length, caller };
}
