// The HTTP routes: webhooks, the API and the board's page.

import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { LIMITS } from '../config/goal/input.ts';
import { errorMessage, InputError, OutsideError } from '../core/shared/errors.ts';
import { formatBytes } from '../core/shared/units.ts';
import { boardRoutes } from './api/board.ts';
import { insightRoutes } from './api/insights.ts';
import { landingRoutes } from './api/landings.ts';
import { loopRoutes } from './api/loops.ts';
import { runRoutes } from './api/runs.ts';
import type { Api, Services } from './api/services.ts';
import { parseBearerToken } from './guard.ts';
import { pageRoutes } from './page.ts';
import { refuse } from './reply.ts';
import { hooks } from './webhooks.ts';

const SELF = ["'self'"];
/**
 * Inline styles are allowed because the terminal and the charts set them. Nothing else may be inline or come from
 * another origin.
 */
const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'none'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
  scriptSrc: SELF,
  connectSrc: SELF,
  fontSrc: SELF,
  styleSrc: [...SELF, "'unsafe-inline'"],
  imgSrc: [...SELF, 'blob:'],
};

export function createApp(services: Services, onTrigger: () => void): Hono<Api> {
  const { projects, guard } = services;
  const [project] = projects;
  return new Hono<Api>()
    .route('/hooks', hooks(projects, onTrigger))
    .use(
      secureHeaders({
        contentSecurityPolicy: CONTENT_SECURITY_POLICY,
        strictTransportSecurity: false,
        xFrameOptions: 'DENY',
      }),
    )
    .use('/api/*', async (http, next) => {
      const { host, origin, authorization } = http.req.header();
      const result = guard.authorize({
        host,
        origin,
        token: parseBearerToken(authorization),
        writes: !/^(GET|HEAD)$/.test(http.req.method),
      });
      http.header('cache-control', 'no-store');
      if ('refusal' in result) {
        const { status, message } = result.refusal;
        if (status === 401) http.header('www-authenticate', 'Bearer');
        return refuse(http, status, message);
      }
      http.set('holder', result);
      return next();
    })
    .use(
      '/api/*',
      bodyLimit({
        maxSize: LIMITS.fileBytes,
        onError: (http) => refuse(http, 413, `A request may have ${formatBytes(LIMITS.fileBytes)}.`),
      }),
    )
    .route('/api', boardRoutes(services))
    .route('/api', loopRoutes(services))
    .route('/api/insights', insightRoutes(services))
    .route('/api/landings', landingRoutes(services))
    .route('/api/runs', runRoutes(services))
    .route('/', pageRoutes(guard))
    .notFound((http) => refuse(http, 404, 'There is no such route. docs/reference/interfaces/api.md lists them.'))
    .onError((error, http) => {
      if (error instanceof InputError) return refuse(http, error.code === 'program-open' ? 409 : 400, error.message);
      if (error instanceof OutsideError) return refuse(http, 500, error.message);
      project.observer.onNote?.('pawl', { kind: 'failed', text: errorMessage(error) });
      return refuse(http, 500, 'pawl could not do that. Its log says why.');
    });
}
