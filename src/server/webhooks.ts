// Webhooks. Each is signed, so they need no token and may come under any host name.
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { DELIVERY_LIMITS } from '../core/loops/webhook.ts';
import { MOST_LEVELS } from '../core/shared/nesting.ts';
import { formatBytes } from '../core/shared/units.ts';
import type { Project } from '../loops/project.ts';
import { hookOf, type Receipt, receiver } from '../loops/triggers/webhooks.ts';
import { refuse } from './reply.ts';

const REPLIES: Record<Receipt, readonly [ContentfulStatusCode, string]> = {
  stored: [202, 'It is stored.'],
  known: [202, 'It has come before, and starts nothing.'],
  ignored: [202, 'It starts nothing.'],
  malformed: [
    400,
    `The body must be JSON of at most ${MOST_LEVELS} levels, and the id at most ${DELIVERY_LIMITS.id} characters.`,
  ],
  unsigned: [401, 'X-Hub-Signature-256 is missing or wrong.'],
  'no-hook': [404, 'No loop of this name has a webhook.'],
  expired: [410, 'The loop has expired.'],
  'too-many': [429, 'There are too many deliveries, and this one is not stored.'],
};

export function hooks(project: Project, onTrigger: () => void): Hono {
  const receive = receiver(project);
  const tooLarge = (http: Context): Response =>
    refuse(http, 413, `A delivery may have ${formatBytes(DELIVERY_LIMITS.bytes)}.`);
  return new Hono().post(
    '/:name',
    async (http, next) => {
      if (!hookOf(project, http.req.param('name'))) return refuse(http, ...REPLIES['no-hook']);
      const length = http.req.header('content-length');
      // A body that is left unopened is read and dropped, so the sender gets the answer and not a broken connection.
      if (length !== undefined) return Number(length) > DELIVERY_LIMITS.bytes ? tooLarge(http) : next();
      return bodyLimit({ maxSize: DELIVERY_LIMITS.bytes, onError: tooLarge })(http, next);
    },
    async (http) => {
      const receipt = await receive(http.req.param('name'), {
        body: new Uint8Array(await http.req.arrayBuffer()),
        signature: http.req.header('x-hub-signature-256'),
        id: http.req.header('x-github-delivery'),
        event: http.req.header('x-github-event'),
      });
      if (receipt === 'stored') onTrigger();
      if (receipt === 'too-many') http.header('retry-after', '1');
      const [status, message] = REPLIES[receipt];
      return status === 202 ? http.json({ delivery: receipt, message }, status) : refuse(http, status, message);
    },
  );
}
