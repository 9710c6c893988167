import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** Replies with an error, in the same shape as `--json` prints errors. */
export function refuse(http: Context, status: ContentfulStatusCode, message: string): Response {
  return http.json({ error: { kind: status >= 500 ? 'failure' : 'input', message } }, status);
}
