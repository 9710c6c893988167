import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, Hono } from 'hono';
import { table } from '../../config/parse/table.ts';
import { yesOrNo } from '../../config/parse/values.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { buildRunResult } from '../../core/views/result.ts';
import { pause, unpause } from '../../loops/control.ts';
import { fireByHand } from '../../loops/dispatch/fire.ts';
import { toLoopKey } from '../../loops/project.ts';
import { readLoopStatuses } from '../../loops/status.ts';
import type { LoopKey } from '../../store/tables/loop-runs.ts';
import { parseBody, requireEmptyBody } from './input.ts';
import type { Api, Services } from './services.ts';

/** How long a request waits for a fire. A fire that finds no work ends within this time, so the reply can say that. */
const FIRE_WAIT_MS = 1500;

const PAUSE_BODY = table({ stop: yesOrNo() });

export function loopRoutes({ project, pending }: Services): Hono<Api> {
  const loopKey = (http: Context): LoopKey | undefined => {
    const name = http.req.param('name');
    return name === undefined ? undefined : toLoopKey(project, project.catalog.named(name).name);
  };
  return new Hono<Api>()
    .get('/loops', async (http) => http.json(await readLoopStatuses(project)))
    .post('/loops/:name/fire', async (http) => {
      await requireEmptyBody(http);
      const name = http.req.param('name');
      const firing = fireByHand(project, name);
      const watched = firing
        .catch((error) => project.observer.onNote?.(name, { kind: 'failed', text: errorMessage(error) }))
        .finally(() => pending.delete(watched));
      pending.add(watched);
      const fired = await Promise.race([firing, sleep(FIRE_WAIT_MS)]);
      if (!fired) return http.json({ firing: true }, 202);
      if (fired.error !== undefined && fired.runs.length === 0) throw fired.error;
      return http.json({ runs: fired.runs.map(buildRunResult), skipped: fired.skipped });
    })
    .on('POST', ['/pause', '/loops/:name/pause'], async (http) => {
      const key = loopKey(http);
      const { stop = false } = await parseBody(http, PAUSE_BODY);
      const runs = await pause(project, key, stop);
      return http.json({ paused: true, loop: key?.loop ?? null, [stop ? 'stopped' : 'running']: runs });
    })
    .on('POST', ['/unpause', '/loops/:name/unpause'], async (http) => {
      await requireEmptyBody(http);
      const key = loopKey(http);
      return http.json({ paused: await unpause(project, key), loop: key?.loop ?? null });
    });
}
