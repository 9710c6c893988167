import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Hono } from 'hono';
import { streamSSE } from 'hono/streaming';
import { firstAgentOnPath } from '../../agents/load-agent.ts';
import { readConfig } from '../../config/config-file.ts';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import { table } from '../../config/parse/table.ts';
import { oneOf, text } from '../../config/parse/values.ts';
import { readUserSettings } from '../../config/user-settings.ts';
import { repositoryListName } from '../../core/git/repository-id.ts';
import { EXIT_CODES } from '../../core/journal/ending.ts';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { knownRepositories, readBoard } from '../../loops/board.ts';
import type { TokenAccess } from '../../store/tokens.ts';
import { parseBearerToken } from '../guard.ts';
import { parseQuery, wholeNumber } from './input.ts';
import type { Api, Services } from './services.ts';
import { folderOf } from './services.ts';

/** Often enough that a proxy keeps the stream open, and that the board notices a dead stream. */
const PING_MS = 10_000;

const BOARD_QUERY = table({
  search: text('words'),
  repository: text('a path'),
  loop: text('a name'),
  outcome: oneOf(...Object.keys(EXIT_CODES)),
  done: wholeNumber(1000),
});

const SESSION_QUERY = table({ repository: text('a path') });

/** The caller's access, and the defaults for a new goal. */
export interface BoardSession {
  access: TokenAccess;
  /** The token's name. */
  name: string;
  /** What to type for `pawl`. */
  command: string;
  repository: string;
  checks: string[];
  /** Whether `checks` come from the config file. If so, they apply unless the goal gives others. */
  configured: boolean;
  agent?: string;
}

type GoalDefaults = Pick<BoardSession, 'repository' | 'checks' | 'configured' | 'agent'>;

/** Only for a repository that the board lists, since a viewer may ask too. */
async function readDefaults(services: Services, wanted: string | undefined): Promise<GoalDefaults> {
  const { projects } = services;
  const [{ store, env, place }] = projects;
  const repository = wanted ?? repositoryListName(place);
  if (wanted && !(await store.withRetry((db) => knownRepositories(db, projects))).includes(wanted))
    throw new InputError(`The board has no repository "${oneLine(wanted, 200)}".`);
  const folder = folderOf(services, repository);
  if (!fs.existsSync(folder)) throw new InputError(`This machine has no checkout of ${oneLine(repository, 200)}.`);
  const served = projects.find((project) => project.place.checkout === folder);
  const { layer } = served?.catalog.config ?? readConfig(folder, folder);
  const { checks = [], agent = (await readUserSettings(env).catch(() => undefined))?.layer.agent } = layer;
  const configured = checks.length > 0;
  return {
    repository,
    configured,
    checks: configured ? checks.map(({ name }) => name) : [suggestCheck(folder, folder, env) ?? []].flat(),
    agent: agent?.join(',') ?? firstAgentOnPath(env),
  };
}

export function boardRoutes(services: Services): Hono<Api> {
  const { projects, feed, guard, command } = services;
  return new Hono<Api>()
    .get('/session', async (http) => {
      const { repository } = parseQuery(http, SESSION_QUERY);
      const defaults = await readDefaults(services, repository);
      return http.json({ ...http.get('holder'), command, ...defaults } satisfies BoardSession);
    })
    .get('/board', async (http) => {
      const { done = 30, ...wanted } = parseQuery(http, BOARD_QUERY);
      return http.json(await readBoard(projects, wanted, done));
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
