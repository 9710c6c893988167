import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { firstAgentOnPath } from '../../agents/registry.ts';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import { table } from '../../config/parse/table.ts';
import { oneOf, text } from '../../config/parse/values.ts';
import { listedAs } from '../../core/git/repository-id.ts';
import { EXIT_CODES } from '../../core/journal/ending.ts';
import { boardOf } from '../../loops/board.ts';
import type { Access } from '../../store/tokens.ts';
import { bearerOf } from '../guard.ts';
import { queryOf, wholeNumber } from './input.ts';
import type { Api, Services } from './services.ts';

/** Often enough for a proxy to keep the stream, and for the page to notice a dead one. */
const PING_MS = 10_000;

const filter = table({
  search: text('words'),
  repository: text('a path'),
  loop: text('a name'),
  outcome: oneOf(...Object.keys(EXIT_CODES)),
  done: wholeNumber(1000),
});

/** Who is asking, and what a new goal starts from. */
export interface Session {
  access: Access;
  repository: string;
  checks: string[];
  /** The checks are those of the config, and apply unless others are given. */
  configured: boolean;
  agent?: string;
}

export function boardRoutes({ project, feed, guard }: Services): Hono<Api> {
  const { place, catalog, env } = project;
  return new Hono<Api>()
    .get('/session', (http) => {
      const { checks = [], agent } = catalog.config.layer;
      const configured = checks.length > 0;
      return http.json({
        access: http.get('access'),
        repository: listedAs(place),
        configured,
        checks: configured
          ? checks.map(({ name }) => name)
          : [suggestCheck(place.checkout, place.checkout) ?? []].flat(),
        agent: agent?.join(',') ?? firstAgentOnPath(env),
      } satisfies Session);
    })
    .get('/board', async (http) => {
      const { done = 30, ...wanted } = queryOf(http, filter);
      return http.json(await boardOf(project, wanted, done));
    })
    .get('/events', (http) => {
      http.header('x-accel-buffering', 'no');
      const caller = {
        host: http.req.header('host'),
        token: bearerOf(http.req.header('authorization')),
        writes: false,
      };
      return streamSSE(http, async (stream) => {
        const leave = await feed.join(
          (change) => void stream.writeSSE({ event: 'change', data: JSON.stringify(change) }),
        );
        // A token may be revoked while its stream is open.
        while (!stream.aborted && typeof guard.admit(caller) === 'string') {
          await stream.writeSSE({ event: 'ping', data: '{}' });
          await sleep(PING_MS, undefined, { ref: false });
        }
        leave();
      });
    });
}
