// Receives webhook deliveries. A delivery is stored before it is answered, and a delivery with a known id starts nothing.
import { eventToItem } from '../../core/forge/events.ts';
import type { Item } from '../../core/loops/item.ts';
import { expiryOf, type Loop } from '../../core/loops/loop.ts';
import { type Bucket, DELIVERY_LIMITS, itemOfDelivery, takeFromBucket } from '../../core/loops/webhook.ts';
import { readLoop } from '../../store/tables/loops.ts';
import { addTrigger, countPending, hasTrigger } from '../../store/tables/triggers.ts';
import { type Project, toLoopKey } from '../project.ts';
import { shouldFireOn, webhookSecretEnv } from './forge-events.ts';

export type DeliveryReceipt =
  'stored' | 'known' | 'ignored' | 'no-hook' | 'unsigned' | 'malformed' | 'too-many' | 'expired';

/** If several loops get a delivery, the answer is the first of these receipts that any of them gave. */
const RECEIPT_PRIORITY: readonly DeliveryReceipt[] = ['too-many', 'stored', 'known', 'ignored', 'expired'];

/** The loops that get the deliveries to `/hooks/NAME`, and the variable that holds the secret. */
export function findHook(project: Project, name: string): { loops: Loop[]; secretEnv: string } | undefined {
  const { catalog, forgeProvider } = project;
  const loop = catalog.find(name)?.definition?.loop;
  if (loop?.on.webhook || loop?.on.github) return { loops: [loop], secretEnv: webhookSecretEnv(project, loop) };
  const { sharedPath, sharedSecretEnv } = forgeProvider.webhooks;
  if (name !== sharedPath) return undefined;
  const loops = catalog.definitions.map((definition) => definition.loop).filter(({ on }) => on.github && !on.webhook);
  return { loops, secretEnv: sharedSecretEnv };
}

export function createReceiver(
  project: Project,
): (name: string, body: Uint8Array, headers: Headers) => Promise<DeliveryReceipt> {
  const { webhooks } = project.forgeProvider;
  const buckets = new Map<string, Bucket>();
  return async (name, body, headers) => {
    const hook = findHook(project, name);
    if (!hook) return 'no-hook';
    if (!(await webhooks.isSigned(body, project.env[hook.secretEnv], headers))) return 'unsigned';
    // Only signed deliveries count against the rate limit. Otherwise anybody could use it up.
    const bucket = takeFromBucket(buckets.get(name), performance.now());
    if (!bucket) return 'too-many';
    buckets.set(name, bucket);
    const { id, event, isPing } = webhooks.readHeaders(headers);
    if (isPing) return 'ignored';
    const item = (id?.length ?? 0) <= DELIVERY_LIMITS.id && itemOfDelivery(body, id, event);
    if (!item) return 'malformed';
    const receipts: DeliveryReceipt[] = [];
    for (const loop of hook.loops) receipts.push(await deliver(project, loop, item, event));
    return RECEIPT_PRIORITY.find((receipt) => receipts.includes(receipt)) ?? 'ignored';
  };
}

async function deliver(
  project: Project,
  loop: Loop,
  delivered: Item,
  eventName: string | undefined,
): Promise<DeliveryReceipt> {
  const event = loop.on.github && project.forgeProvider.webhooks.readEvent(delivered.data ?? {});
  if (event && !(await shouldFireOn(project, loop, eventName, event))) return 'ignored';
  let item = delivered;
  // A loop with a source only needs to know that something has happened.
  if (loop.source) item = { ...delivered, body: undefined, data: undefined };
  else if (event) item = eventToItem(delivered.id, eventName ?? '', event);
  const key = toLoopKey(project, loop.name);
  return project.store.lockedTransaction(async (db): Promise<DeliveryReceipt> => {
    if (await hasTrigger(db, key, item.id)) return 'known';
    if (loop.expires && Date.now() >= (expiryOf(loop, (await readLoop(db, key)).state) ?? 0)) return 'expired';
    if ((await countPending(db, key)) >= DELIVERY_LIMITS.waiting) return 'too-many';
    await addTrigger(db, key, { kind: 'delivery', item });
    return 'stored';
  });
}
