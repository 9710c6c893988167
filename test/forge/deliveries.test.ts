// GitHub's webhooks: redelivery, deliveries that are lost, and those about pawl's own workflow.
import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { withProject } from '../../src/loops/project.ts';
import { Scheduler } from '../../src/loops/triggers/scheduler.ts';
import { createReceiver } from '../../src/loops/triggers/webhooks.ts';
import { changeState } from '../../src/store/tables/loops.ts';
import { triggeredLoops } from '../../src/store/tables/triggers.ts';
import { openGitHub } from '../support/github/open.ts';
import { REPORT } from '../support/loops.ts';

const SECRET = 'made-up';
const inProject = (p, work, observer = {}) =>
  withProject(p.repo, { ...p.env, GITHUB_WEBHOOK_SECRET: SECRET }, observer, work);

function deliver(project, id, event, payload) {
  const body = Buffer.from(JSON.stringify(payload));
  const signature = `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`;
  const headers = new Headers({ 'x-hub-signature-256': signature, 'x-github-delivery': id, 'x-github-event': event });
  return createReceiver(project)('github', body, headers);
}

test('pawl’s own workflow fires no loop, and a redelivery of another event fires none again', async () => {
  const { p, gh } = await openGitHub();
  p.loop('ci', { on: { github: ['workflow_run', 'check_suite', 'check_run'] }, agent: p.agent(REPORT) });
  const app = { slug: 'github-actions' };
  const receipts = (project, { suiteId: id, workflow }) =>
    Promise.all(
      Object.entries({
        workflow_run: { path: `.github/workflows/${workflow}.yml` },
        check_suite: { id, app },
        check_run: { app, check_suite: { id } },
      }).map(([name, fields]) =>
        deliver(project, `${name}-${id}`, name, gh.delivery(name, 'completed', { [name]: fields })),
      ),
    );
  await inProject(p, async (project) => {
    expect(await receipts(project, gh.run({ workflow: 'pawl' }))).toEqual(['ignored', 'ignored', 'ignored']);
    const other = gh.run({ workflow: 'ci' });
    expect(await receipts(project, other)).toEqual(['stored', 'stored', 'stored']);
    expect(await receipts(project, other)).toEqual(['known', 'known', 'known']);
  });
});

test('when the server starts again, a loop with a source looks for what lost deliveries were about', async () => {
  const { p } = await openGitHub();
  const keys = { on: { github: ['issues'] }, source: { github: 'issues' }, agent: p.agent(REPORT) };
  p.loop('triage', keys);
  p.loop('new', keys);
  p.loop('skipping', { ...keys, missed: 'skip' });
  p.loop('sourceless', { ...keys, source: undefined });
  const start = async (project) => {
    for (const loop of ['triage', 'skipping', 'sourceless'])
      await project.store.lockedTransaction((db) => changeState(db, { project: project.id, loop }, { firedAt: 1 }));
    const scheduler = new Scheduler(project);
    await scheduler.prepare();
    await scheduler.run();
    expect(project.catalog.definitions).toHaveLength(4);
    return project.store.withRetry((db) => triggeredLoops(db, project.id));
  };
  expect(await inProject(p, start, { signal: AbortSignal.abort() })).toEqual(['triage']);
});
