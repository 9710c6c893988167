import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, Hono } from 'hono';
import { table } from '../../config/parse/table.ts';
import { text, yesOrNo } from '../../config/parse/values.ts';
import { repositoryListName } from '../../core/git/repository-id.ts';
import { errorMessage, InputError } from '../../core/shared/errors.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { buildRunResult } from '../../core/views/result.ts';
import { pause, unpause } from '../../loops/control.ts';
import { fireByHand } from '../../loops/dispatch/fire.ts';
import type { Project } from '../../loops/project.ts';
import { toLoopKey } from '../../loops/project.ts';
import { readLoopStatuses } from '../../loops/status.ts';
import type { LoopKey } from '../../store/tables/loop-runs.ts';
import { addNotes } from '../../store/tables/loops.ts';
import { parseBody } from './input.ts';
import type { Api, Services } from './services.ts';
import { hostFor } from './services.ts';

/** How long a request waits for a fire. A fire that finds no work ends within this time, so the reply can say that. */
const FIRE_WAIT_MS = 1500;

const REPOSITORY = { repository: text('a path') };
const INPUTS = {
  plain: table(REPOSITORY),
  pause: table({ ...REPOSITORY, stop: yesOrNo() }),
  unpause: table({ ...REPOSITORY, keepLevel: yesOrNo() }),
};

/** The repository of a loop. A request must name it only if several have a loop of that name. */
function projectOf({ projects }: Services, name: string, repository: string | undefined): Project {
  const named = projects.filter(({ place, label }) =>
    [undefined, repositoryListName(place), label].includes(repository),
  );
  const having = named.filter(({ catalog }) => catalog.find(name));
  if (having.length > 1)
    throw new InputError(
      `repository: several have a loop "${oneLine(name, 80)}". Name one of ${formatList(having.map(({ label = '' }) => label))}.`,
    );
  const project = having[0] ?? named[0];
  if (!project) throw new InputError(`This server does not run the loops of ${oneLine(repository ?? '', 200)}.`);
  return project;
}

export function loopRoutes(services: Services): Hono<Api> {
  const { projects, pending } = services;
  /** The loop that the request is about. It has no key if the request is about all loops. */
  const targetOf = (http: Context<Api>, repository: string | undefined): { project: Project; key?: LoopKey } => {
    const name = http.req.param('name');
    if (name === undefined) return { project: projects[0] };
    const project = projectOf(services, name, repository);
    return { project, key: toLoopKey(project, project.catalog.named(name).name) };
  };
  const sign = async (
    http: Context<Api>,
    { project, key }: ReturnType<typeof targetOf>,
    what: string,
  ): Promise<void> => {
    const note = { kind: 'notice', text: `${what} by ${http.get('holder').name}.` } as const;
    if (key) await project.store.lockedTransaction((db) => addNotes(db, key, [note]));
    project.observer.onNote?.(key?.loop ?? 'all loops', note);
  };
  return new Hono<Api>()
    .get('/loops', async (http) =>
      http.json((await Promise.all(projects.map((each) => readLoopStatuses(each)))).flat()),
    )
    .post('/loops/:name/fire', async (http) => {
      const target = targetOf(http, (await parseBody(http, INPUTS.plain)).repository);
      const { project } = target;
      const name = http.req.param('name');
      const firing = fireByHand(project, name);
      const watched = firing
        .catch((error) => project.observer.onNote?.(name, { kind: 'failed', text: errorMessage(error) }))
        .finally(() => pending.delete(watched));
      pending.add(watched);
      const fired = await Promise.race([firing, sleep(FIRE_WAIT_MS)]);
      await sign(http, target, 'Fired');
      if (!fired) return http.json({ firing: true }, 202);
      if (fired.error !== undefined && fired.runs.length === 0) throw fired.error;
      return http.json({ runs: fired.runs.map(buildRunResult), skipped: fired.skipped });
    })
    .on('POST', ['/pause', '/loops/:name/pause'], async (http) => {
      const { stop = false, repository } = await parseBody(http, INPUTS.pause);
      const target = targetOf(http, repository);
      const runs = await pause(hostFor(services, http), target.key, stop);
      await sign(http, target, 'Paused');
      return http.json({ paused: true, loop: target.key?.loop ?? null, [stop ? 'stopped' : 'running']: runs });
    })
    .on('POST', ['/unpause', '/loops/:name/unpause'], async (http) => {
      const { repository, keepLevel } = await parseBody(http, INPUTS.unpause);
      const target = targetOf(http, repository);
      const paused = await unpause(target.project, target.key, keepLevel);
      await sign(http, target, 'Unpaused');
      return http.json({ paused, loop: target.key?.loop ?? null });
    });
}
