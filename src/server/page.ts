// Serves the board's built files. They hold no data, so they need no token.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { type Context, Hono } from 'hono';
import { compress } from 'hono/compress';
import { getMimeType } from 'hono/utils/mime';
import type { RequestGuard } from './guard.ts';
import { refuse } from './reply.ts';

export function pageRoutes(guard: RequestGuard): Hono {
  const send = async (http: Context, name: string, cache: string): Promise<Response> => {
    const refusal = guard.checkOrigin({ host: http.req.header('host') });
    if (refusal) return refuse(http, refusal.status, refusal.message);
    const folder = path.dirname(createRequire(import.meta.url).resolve('#dist/board/index.html'));
    const body = await fs.promises.readFile(path.join(folder, name)).catch(() => undefined);
    if (!body) return http.notFound();
    return http.body(body, 200, { 'content-type': getMimeType(name) ?? 'text/plain', 'cache-control': cache });
  };
  return new Hono()
    .get('/', (http) => send(http, 'index.html', 'no-cache'))
    .get('/assets/:name{\\w[\\w.-]*}', compress(), (http) =>
      send(http, `assets/${http.req.param('name')}`, 'max-age=31536000, immutable'),
    );
}
