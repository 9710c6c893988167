// The routes for webhooks. Every delivery is signed, so these routes need no token and accept any host name.

import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { DELIVERY_LIMITS } from '../core/loops/webhook.ts';
import { MAX_LEVELS } from '../core/shared/nesting.ts';
import { formatBytes } from '../core/shared/units.ts';
import type { Project, ServedProjects } from '../loops/project.ts';
import { createReceiver, type DeliveryReceipt, findHook } from '../loops/triggers/webhooks.ts';
import { refuse } from './reply.ts';

function describeReceipts(signatureHeader: string): Record<DeliveryReceipt, readonly [ContentfulStatusCode, string]> {
  return {
    stored: [202, 'It is stored.'],
    known: [202, 'It has come before, and starts nothing.'],
    ignored: [202, 'It starts nothing.'],
    malformed: [
      400,
      `The body must be JSON of at most ${MAX_LEVELS} levels, and the id at most ${DELIVERY_LIMITS.id} characters.`,
    ],
    unsigned: [401, `${signatureHeader} is missing or wrong.`],
    'no-hook': [404, 'No loop of this name has a webhook.'],
    expired: [410, 'The loop has expired.'],
    'too-many': [429, 'There are too many deliveries, and this one is not stored.'],
  };
}

/** `/NAME` is a loop of the first repository. With several repositories, `/LABEL/NAME` is a loop of any. */
export function hooks(projects: ServedProjects, onTrigger: () => void): Hono {
  const routes = new Hono();
  for (const [at, project] of projects.entries()) {
    const own = hooksOf(project, onTrigger);
    if (project.label) routes.route(`/${project.label}`, own);
    if (at === 0) routes.route('/', own);
  }
  return routes;
}

function hooksOf(project: Project, onTrigger: () => void): Hono {
  const replies = describeReceipts(project.forgeProvider.webhooks.signatureHeader);
  const receive = createReceiver(project);
  const tooLarge = (http: Context): Response =>
    refuse(http, 413, `A delivery may have ${formatBytes(DELIVERY_LIMITS.bytes)}.`);
  return new Hono().post(
    '/:name',
    async (http, next) => {
      if (!findHook(project, http.req.param('name'))) return refuse(http, ...replies['no-hook']);
      const length = http.req.header('content-length');
      // The server discards a body that nobody opens, so the sender gets this answer and not a broken connection.
      if (length !== undefined) return Number(length) > DELIVERY_LIMITS.bytes ? tooLarge(http) : next();
      return bodyLimit({ maxSize: DELIVERY_LIMITS.bytes, onError: tooLarge })(http, next);
    },
    async (http) => {
      const body = new Uint8Array(await http.req.arrayBuffer());
      const receipt = await receive(http.req.param('name'), body, http.req.raw.headers);
      if (receipt === 'stored') onTrigger();
      if (receipt === 'too-many') http.header('retry-after', '1');
      const [status, message] = replies[receipt];
      return status === 202 ? http.json({ delivery: receipt, message }, status) : refuse(http, status, message);
    },
  );
}
