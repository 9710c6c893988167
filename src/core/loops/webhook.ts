// The rules for a webhook's deliveries.
import { createHash } from 'node:crypto';
import { isTooDeep } from '../shared/nesting.ts';
import { ITEM_LIMITS, type Item, truncateMiddle } from './item.ts';

/**
 * The limits for each loop: the bytes in one delivery, deliveries per second and in a burst, waiting deliveries, and
 * the length of an id.
 */
export const DELIVERY_LIMITS = { bytes: 1_000_000, perSecond: 250, burst: 500, waiting: 10_000, id: 200 } as const;

/**
 * A delivery without an id is identified by a hash of its body. Undefined if the body is not JSON, or is nested too
 * deeply.
 */
export function itemOfDelivery(body: Uint8Array, id: string | undefined, event: string | undefined): Item | undefined {
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
  if (isTooDeep(data)) return undefined;
  const name = id || `sha256-${createHash('sha256').update(body).digest('hex').slice(0, 32)}`;
  const title = `Delivery ${name}${event ? ` (${event.slice(0, 60)})` : ''}`;
  const item = { id: name, title, revision: '', body: truncateMiddle(JSON.stringify(data), ITEM_LIMITS.body) };
  return typeof data === 'object' && data !== null ? { ...item, data: data as Item['data'] } : item;
}

export interface Bucket {
  left: number;
  at: number;
}

/** Takes one token from the rate limit's bucket, and returns the new bucket. Undefined if the bucket is empty. */
export function takeFromBucket(bucket: Bucket | undefined, now: number): Bucket | undefined {
  const { burst, perSecond } = DELIVERY_LIMITS;
  const left = bucket ? Math.min(burst, bucket.left + ((now - bucket.at) / 1000) * perSecond) : burst;
  return left >= 1 ? { left: left - 1, at: now } : undefined;
}
