// Taking in a webhook's deliveries. One is stored before it is answered, and one with a known id starts nothing.
import type { Payload } from '../../core/forge/webhook-events.ts';
import type { Item } from '../../core/loops/item.ts';
import { expiryOf, type Loop } from '../../core/loops/loop.ts';
import { type Bucket, DELIVERY_LIMITS, drawn, itemOfDelivery } from '../../core/loops/webhook.ts';
import { isSigned } from '../../forge/github/signature.ts';
import { readLoop } from '../../store/tables/loops.ts';
import { addTrigger, countPending, hasTrigger } from '../../store/tables/triggers.ts';
import { keyOf, type Project } from '../project.ts';
import { concerns, itemOfEvent, SHARED_SECRET } from './forge-events.ts';

export interface Delivery {
  body: Uint8Array;
  signature?: string;
  id?: string;
  event?: string;
}

export type Receipt = 'stored' | 'known' | 'ignored' | 'no-hook' | 'unsigned' | 'malformed' | 'too-many' | 'expired';

/** Where several loops take a delivery, the first of these that any of them gave is the answer. */
const TELLING: readonly Receipt[] = ['too-many', 'stored', 'known', 'ignored', 'expired'];

/** The loops behind `/hooks/NAME`, and the variable that holds its secret. */
export function hookOf({ catalog }: Project, name: string): { loops: Loop[]; secretEnv: string } | undefined {
  const loop = catalog.find(name)?.definition?.loop;
  if (loop?.on.webhook || loop?.on.github)
    return { loops: [loop], secretEnv: loop.on.webhook?.secretEnv ?? SHARED_SECRET };
  if (name !== 'github') return undefined;
  const loops = catalog.definitions.map((definition) => definition.loop).filter(({ on }) => on.github && !on.webhook);
  return { loops, secretEnv: SHARED_SECRET };
}

export function receiver(project: Project): (name: string, delivery: Delivery) => Promise<Receipt> {
  const buckets = new Map<string, Bucket>();
  return async (name, { body, signature, id, event }) => {
    const hook = hookOf(project, name);
    if (!hook) return 'no-hook';
    if (!(await isSigned(body, project.env[hook.secretEnv], signature))) return 'unsigned';
    // Only signed ones count, or anybody could use up a loop's allowance.
    const bucket = drawn(buckets.get(name), performance.now());
    if (!bucket) return 'too-many';
    buckets.set(name, bucket);
    // GitHub sends one when a hook is set up.
    if (event === 'ping') return 'ignored';
    const item = (id?.length ?? 0) <= DELIVERY_LIMITS.id && itemOfDelivery(body, id, event);
    if (!item) return 'malformed';
    const receipts: Receipt[] = [];
    for (const loop of hook.loops) receipts.push(await deliver(project, loop, item, event));
    return TELLING.find((receipt) => receipts.includes(receipt)) ?? 'ignored';
  };
}

async function deliver(project: Project, loop: Loop, given: Item, event: string | undefined): Promise<Receipt> {
  const payload = (given.data ?? {}) as Payload;
  if (loop.on.github && !(await concerns(project, loop, event, payload))) return 'ignored';
  // A loop with a source only needs to know that something has happened.
  const item = loop.source
    ? { ...given, body: undefined, data: undefined }
    : loop.on.github
      ? itemOfEvent(given.id, event ?? '', payload)
      : given;
  const key = keyOf(project, loop.name);
  return project.store.lockedTransaction(async (db): Promise<Receipt> => {
    if (await hasTrigger(db, key, item.id)) return 'known';
    if (loop.expires && Date.now() >= (expiryOf(loop, (await readLoop(db, key)).state) ?? 0)) return 'expired';
    if ((await countPending(db, key)) >= DELIVERY_LIMITS.waiting) return 'too-many';
    await addTrigger(db, key, { kind: 'delivery', item });
    return 'stored';
  });
}
