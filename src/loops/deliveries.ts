// Taking in a webhook's deliveries. One is stored before it is answered, and one with a known id starts nothing.
import { type Bucket, DELIVERY_LIMITS, drawn, isSigned, itemOfDelivery } from '../core/loops/delivery.ts';
import { expiryOf } from '../core/loops/loop.ts';
import { readLoop } from '../store/loops.ts';
import { addTrigger, countPending, hasTrigger } from '../store/triggers.ts';
import { keyOf, type Project } from './project.ts';

export interface Delivery {
  body: Uint8Array;
  signature?: string;
  id?: string;
  event?: string;
}

export type Receipt = 'stored' | 'known' | 'ignored' | 'no-hook' | 'unsigned' | 'malformed' | 'too-many' | 'expired';

export function hasHook({ catalog }: Project, name: string): boolean {
  return catalog.find(name)?.definition?.loop.on.webhook !== undefined;
}

export function receiver(project: Project): (name: string, delivery: Delivery) => Promise<Receipt> {
  const buckets = new Map<string, Bucket>();
  return async (name, { body, signature, id, event }) => {
    const loop = project.catalog.find(name)?.definition?.loop;
    if (!loop?.on.webhook) return 'no-hook';
    const secret = project.env[loop.on.webhook.secretEnv];
    if (!secret || !isSigned(body, secret, signature)) return 'unsigned';
    // Only signed ones count, or anybody could use up a loop's allowance.
    const bucket = drawn(buckets.get(name), performance.now());
    if (!bucket) return 'too-many';
    buckets.set(name, bucket);
    // GitHub sends one when a hook is set up.
    if (event === 'ping') return 'ignored';
    const item = (id?.length ?? 0) <= DELIVERY_LIMITS.id && itemOfDelivery(body, id, event);
    if (!item) return 'malformed';

    const key = keyOf(project, name);
    return project.store.write(async (db): Promise<Receipt> => {
      if (await hasTrigger(db, key, item.id)) return 'known';
      if (loop.expires && Date.now() >= (expiryOf(loop, (await readLoop(db, key)).state) ?? 0)) return 'expired';
      if ((await countPending(db, key)) >= DELIVERY_LIMITS.waiting) return 'too-many';
      // A loop with a source only needs to know that something has happened.
      await addTrigger(db, key, {
        kind: 'delivery',
        item: loop.source ? { ...item, body: undefined, data: undefined } : item,
      });
      return 'stored';
    });
  };
}
