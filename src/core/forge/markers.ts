// The hidden marker at the start of every post of pawl's, by which pawl finds its own posts again.
import { createHash } from 'node:crypto';
import type { Authored } from './types.ts';

export interface Marker {
  loop: string;
  /** What the post is about, such as an item's id. */
  topic: string;
  /** The key of the action that last wrote the post. */
  key: string;
}

const MARKER = /^<!-- pawl (\S+) (\S+) (\S+) -->/;

/** Only a marker on the first line counts, so a person's reply that quotes the post is not mistaken for it. */
export function addMarker(body: string, { loop, topic, key }: Marker): string {
  return `<!-- pawl ${[loop, topic, key].map(encodeURIComponent).join(' ')} -->\n${body}`;
}

/** The topic of a run's pull request. A loop has at most one open pull request for each topic. */
export function pullRequestTopic(items: readonly { id: string }[], digest: boolean): string {
  if (digest) return 'all';
  return items[0]?.id ?? 'all';
}

/** Anybody can copy a marker, so a marker alone does not show that pawl wrote the post. */
export function isMarked({ body }: Authored): boolean {
  return MARKER.test(body ?? '');
}

export function readMarkerKey(body: string | undefined): string | undefined {
  return MARKER.exec(body ?? '')?.[3];
}

/** Whether the post has a marker with all of these parts. */
export function matchesMarker({ body }: Authored, wanted: Partial<Marker>): boolean {
  const [, loop, topic, key] = MARKER.exec(body ?? '') ?? [];
  if (loop === undefined) return false;
  const found = { loop, topic, key };
  return Object.entries(wanted).every(([part, text]) => found[part as keyof Marker] === encodeURIComponent(text));
}

/** A short hash for topics, revisions and the stamps of polling. These are stored, so it must stay stable. */
export function shortHash(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}
