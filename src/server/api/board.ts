import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { firstAgentOnPath } from '../../agents/load-agent.ts';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import { table } from '../../config/parse/table.ts';
import { oneOf, text } from '../../config/parse/values.ts';
import { repositoryListName } from '../../core/git/repository-id.ts';
import { EXIT_CODES } from '../../core/journal/ending.ts';
import { readBoard } from '../../loops/board.ts';
import type { TokenAccess } from '../../store/tokens.ts';
import { parseBearerToken } from '../guard.ts';
import { parseQuery, wholeNumber } from './input.ts';
import type { Api, Services } from './services.ts';

/** Often enough that a proxy keeps the stream open, and that the board notices a dead stream. */
const PING_MS = 10_000;

const BOARD_QUERY = table({
  search: text('words'),
  repository: text('a path'),
  loop: text('a name'),
  outcome: oneOf(...Object.keys(EXIT_CODES)),
  done: wholeNumber(1000),
});

/** The caller's access, and the defaults for a new goal. */
export interface BoardSession {
  access: TokenAccess;
  repository: string;
  checks: string[];
  /** Whether `checks` come from the config file. If so, they apply unless the goal gives others. */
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
        repository: repositoryListName(place),
        configured,
        checks: configured
          ? checks.map(({ name }) => name)
          : [suggestCheck(place.checkout, place.checkout, env) ?? []].flat(),
        agent: agent?.join(',') ?? firstAgentOnPath(env),
      } satisfies BoardSession);
    })
    .get('/board', async (http) => {
      const { done = 30, ...wanted } = parseQuery(http, BOARD_QUERY);
      return http.json(await readBoard(project, wanted, done));
    })
    .get('/events', (http) => {
      http.header('x-accel-buffering', 'no');
      const caller = {
        host: http.req.header('host'),
        token: parseBearerToken(http.req.header('authorization')),
        writes: false,
      };
      return streamSSE(http, async (stream) => {
        const unsubscribe = await feed.subscribe(
          (change) => void stream.writeSSE({ event: 'change', data: JSON.stringify(change) }),
        );
        // A token may be revoked while its stream is open.
        while (!stream.aborted && 'access' in guard.authorize(caller)) {
          await stream.writeSSE({ event: 'ping', data: '{}' });
          await sleep(PING_MS, undefined, { ref: false });
        }
        unsubscribe();
      });
    });
}
