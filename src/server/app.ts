// The HTTP door: webhooks, and the API.
import { createHash, timingSafeEqual } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { errorMessage } from '../core/errors.ts';
import { DELIVERY_LIMITS } from '../core/loops/delivery.ts';
import { formatBytes } from '../core/units.ts';
import { hookOf, type Receipt, receiver } from '../loops/deliveries.ts';
import type { Project } from '../loops/project.ts';
import { statusOfLoops } from '../loops/status.ts';
import { listRuns, RUNS_IN_JSON } from '../runs/read.ts';

const REPLIES: Record<Receipt, readonly [ContentfulStatusCode, string]> = {
  stored: [202, 'It is stored.'],
  known: [202, 'It has come before, and starts nothing.'],
  ignored: [202, 'It starts nothing.'],
  malformed: [400, `The body must be JSON, and the id at most ${DELIVERY_LIMITS.id} characters.`],
  unsigned: [401, 'X-Hub-Signature-256 is missing or wrong.'],
  'no-hook': [404, 'No loop of this name has a webhook.'],
  expired: [410, 'The loop has expired.'],
  'too-many': [429, 'There are too many deliveries, and this one is not stored.'],
};

export function app(project: Project, token: string, onTrigger: () => void): Hono {
  const receive = receiver(project);
  const refusal = (kind: string, message: string): object => ({ error: { kind, message } });
  const tooLarge = (http: Context): Response =>
    http.json(refusal('input', `A delivery may have ${formatBytes(DELIVERY_LIMITS.bytes)}.`), 413);
  return new Hono()
    .post(
      '/hooks/:name',
      async (http, next) => {
        if (!hookOf(project, http.req.param('name'))) return http.json(refusal('input', REPLIES['no-hook'][1]), 404);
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
        return http.json(status === 202 ? { delivery: receipt, message } : refusal('input', message), status);
      },
    )
    .use('/api/*', async (http, next) => {
      const given = /^Bearer +(.+)$/i.exec(http.req.header('authorization') ?? '')?.[1] ?? '';
      if (timingSafeEqual(digest(given), digest(token))) return next();
      http.header('www-authenticate', 'Bearer');
      return http.json(
        refusal('input', 'Send the token that pawl serve printed, as "Authorization: Bearer TOKEN".'),
        401,
      );
    })
    .get('/api/runs', async (http) => http.json(await listRuns(project, { limit: RUNS_IN_JSON })))
    .get('/api/loops', async (http) => http.json(await statusOfLoops(project)))
    .notFound((http) =>
      http.json(refusal('input', 'The routes are POST /hooks/NAME, GET /api/runs and GET /api/loops.'), 404),
    )
    .onError((error, http) => {
      project.observer.onNote?.('pawl', { kind: 'failed', text: errorMessage(error) });
      return http.json(refusal('failure', 'pawl could not do that. Its log says why.'), 500);
    });
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
