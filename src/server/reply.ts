import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** An error, in the shape that `--json` gives one. */
export function refuse(http: Context, status: ContentfulStatusCode, message: string): Response {
  return http.json({ error: { kind: status >= 500 ? 'failure' : 'input', message } }, status);
}
