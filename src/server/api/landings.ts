import fs from 'node:fs';
import { Hono } from 'hono';
import * as z from 'zod/mini';
import { table } from '../../config/parse/table.ts';
import { listOf, text, yesOrNo } from '../../config/parse/values.ts';
import { requireSeen } from '../../core/run/commands.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { findRun, readRun } from '../../runs/queries/runs.ts';
import { parseBody } from './input.ts';
import type { Api, Services } from './services.ts';
import { folderOf } from './services.ts';

const INPUT = table({
  ids: listOf(text('the id of a run')),
  onto: text('a branch'),
  push: yesOrNo(),
  seen: z.record(z.string(), z.string(), { error: 'expected the updatedAt of each run, by id' }),
});

/** A landing is a run, so `/api/runs/ID` shows how it goes on. */
export function landingRoutes(services: Services): Hono<Api> {
  const [project] = services.projects;
  return new Hono<Api>().post('/', async (http) => {
    const { ids = [], seen = {}, ...options } = await parseBody(http, INPUT);
    for (const [id, updatedAt] of Object.entries(seen)) requireSeen((await readRun(project, id)).state, updatedAt);
    const first = ids[0] === undefined ? undefined : await project.store.find(ids[0]);
    const cwd = folderOf(services, first?.result.repository);
    const task = { kind: 'land', cwd: fs.existsSync(cwd) ? cwd : project.place.checkout, ids, ...options } as const;
    const id = await startDetached(project.env, task, http.get('holder').name);
    return http.json(await findRun(project, id), 202);
  });
}
