import { createHash } from 'node:crypto';

/** An attribute that is undefined is not known, and is left out. */
export type Attributes = Record<string, string | number | boolean | undefined>;

/** A span's name and attributes. A span with `error.type` has failed. */
export interface SpanDescription {
  name: string;
  attributes: Attributes;
}

/** A position in a trace: the trace, and the parent span. */
export interface TracePosition {
  traceId: string;
  parentId?: string;
}

export interface TraceSpan extends SpanDescription, TracePosition {
  id: string;
  /** Epoch milliseconds. */
  from: number;
  to: number;
}

/** The same parts give the same id, in any process. */
export function hashId(digits: 16 | 32, ...parts: (string | number)[]): string {
  return createHash('sha256').update(parts.join('/')).digest('hex').slice(0, digits);
}
