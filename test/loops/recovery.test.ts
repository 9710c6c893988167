// What a loop does about an interrupted run, while people decide about that run or about the loop.

import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { fireByHand } from '../../src/loops/dispatch/fire.ts';
import { withProject } from '../../src/loops/project.ts';
import { withHost } from '../../src/runs/host.ts';
import { readRun } from '../../src/runs/queries/runs.ts';
import { changeState } from '../../src/store/tables/loops.ts';
import { freeze } from '../support/database.ts';
import { GATE, item, loopProject, REPORT } from '../support/loops.ts';
import { fixed, QUICK, until } from '../support/project.ts';

test('a stop that the run’s process died before carrying out is not undone by its loop', async () => {
  const p = loopProject();
  const agent = p.agent(`[ $CALL = 1 ] && heartbeat beat; ${REPORT}`);
  p.loop('triage', { source: p.source(item('1')), agent });
  const firing = p.start(['fire', 'triage']);
  await until(() => p.note('beat'), 'the agent');
  const [{ id }] = await p.json(['runs']);
  // In a shared store, the claims of a dead process last until they expire.
  freeze(p, firing.child, 'update claims set expires_at = 0');
  const stopping = p.start(['stop', id]);
  await withHost(p.env, (host) => until(async () => (await readRun(host, id)).state.steering.stop, 'the request'));
  for (const { child, done } of [stopping, firing]) {
    child.kill('SIGKILL');
    await done;
  }
  await p.fire('triage');
  expect([(await p.json(['show', id])).outcome, agent.calls()]).toEqual(['stopped', 1]);
});

/**
 * Fires `triage` while another loop has the only place, and calls `decide` once its interrupted run waits for that place.
 * The fire runs in this process, because nothing shows from outside that the wait has begun.
 */
async function decideDuringWait(p, decide) {
  p.config({ maxRuns: 1 });
  p.loop('other', { agent: p.agent(`${GATE}; ${REPORT}`) }, 'Look.');
  const other = p.fire('other');
  await until(() => p.note('in'), 'the other loop');
  await p.json(['unpause', 'triage']);
  await withProject(p.repo, p.env, {}, async (project) => {
    const waits = vi.spyOn(project.runQueue, 'waitForTurn');
    const firing = fireByHand(project, 'triage');
    await until(() => waits.mock.calls.length > 0, 'the wait');
    await decide(project).finally(p.go);
    await Promise.all([other, firing]);
  });
}

test('a run that a person rejects while it waits to go on stays rejected', async () => {
  const p = loopProject();
  p.loop('triage', { source: p.source(item('1')), agent: p.agent(`[ $CALL = 1 ] && heartbeat beat; ${REPORT}`) });
  const first = p.fire('triage');
  await until(() => p.note('beat'), 'the agent');
  const [id] = (await p.json(['pause', 'triage', '--stop'])).stopped;
  await first;
  await decideDuringWait(p, async () => expect((await p.json(['reject', id])).outcome).toBe('stopped'));
  expect(await p.json(['show', id])).toMatchObject({ outcome: 'stopped', reason: 'A person rejected it.' });
});

/** Gives the loop `triage` a run whose process was killed in its first turn. */
async function crashedRun(p, keys = {}) {
  const agent = p.agent(`[ $CALL = 1 ] && heartbeat beat; ${REPORT}`);
  p.loop('triage', { source: p.source(item('1')), agent, ...keys });
  const { child, done } = p.start(['fire', 'triage']);
  await until(() => p.note('beat'), 'the agent');
  freeze(p, child, 'update claims set expires_at = 0');
  child.kill('SIGKILL');
  await done;
  const [{ id }] = await p.json(['runs']);
  return { id, agent };
}

test('a crashed run that gets a note while it waits to go on goes on, with the note', async () => {
  const p = loopProject();
  const { id, agent } = await crashedRun(p);
  await decideDuringWait(p, async () => expect((await p.json(['note', id, 'Start with the logs.'])).code).toBe(0));
  expect((await p.json(['show', id])).outcome).toBe('reported');
  expect(agent.prompt(2)).toContain('Start with the logs.');
});

test('a crashed run does not go on if its loop is paused while it waits, but after the pause', async () => {
  const p = loopProject();
  const { id, agent } = await crashedRun(p);
  await decideDuringWait(p, async () => expect((await p.json(['pause', 'triage', '--stop'])).stopped).toEqual([id]));
  expect(agent.calls()).toBe(1);
  await p.json(['unpause', 'triage']);
  expect((await p.fire('triage')).runs).toMatchObject([{ id, outcome: 'reported' }]);
});

const DROPPED = { from: 'assist', to: 'report', at: 0, reason: 'Its work was rejected.' };

test.each([
  [
    'by pawl',
    (_, { store, id }) =>
      store.lockedTransaction((db) => changeState(db, { project: id, loop: 'triage' }, { dropped: DROPPED })),
  ],
  ['in its file', async (p) => p.loop('triage', { source: p.source(item('1')), agent: p.agent(REPORT) })],
])('a crashed run does not go on if its loop is lowered %s while it waits', async (_, lower) => {
  const p = loopProject();
  const { id } = await crashedRun(p, { level: 'assist', checks: [QUICK], verifier: p.agent('approve') });
  await decideDuringWait(p, (project) => lower(p, project));
  await p.fire('triage');
  expect(await p.json(['show', id])).toMatchObject({ outcome: 'stopped', reason: 'Its loop is no longer at assist.' });
});

test('a pause that stops a crashed run while its loop prepares to resume it is not lost', async () => {
  const p = loopProject();
  const { id, agent } = await crashedRun(p);
  p.holdSandboxTrial();
  const firing = p.fire('triage');
  await until(() => p.note('in'), 'the trial');
  const pausing = p.json(['pause', 'triage', '--stop']);
  await withHost(p.env, (host) => until(async () => (await readRun(host, id)).state.steering.stop, 'the request'));
  p.go();
  await Promise.all([firing, pausing]);
  expect([(await p.json(['show', id])).outcome, agent.calls()]).toEqual(['stopped', 1]);
});

/** A loop's run that a person took over, edited and stopped. The stop was killed while it checked the edit. */
async function killedStop(p) {
  const check = `NOTES=${p.notes}; if [ -e $NOTES/hold ]; then ${GATE}; fi; ${QUICK}`;
  const agent = p.agent(`answer '{"blocked":"Which rounding?"}'`);
  p.loop('fixer', p.fixer(agent, p.source(item('1')), { checks: [check] }));
  const [{ id }] = (await p.fire('fixer')).runs;
  const { worktree } = await p.json(['takeover', id]);
  fs.writeFileSync(`${worktree}/src/add.js`, fixed('add')['src/add.js']);
  fs.writeFileSync(`${p.notes}/hold`, '');
  const { child, done } = p.start(['stop', id]);
  await until(() => p.note('in'), 'the check');
  freeze(p, child, 'update claims set expires_at = 0');
  child.kill('SIGKILL');
  await done;
  return id;
}

test.each([
  ['the loop', () => ['fire', 'fixer']],
  ['a second stop', (id) => ['stop', id]],
])(
  'a person’s edits reach the branch when %s finishes a stop that was killed during its checks',
  async (_, command) => {
    const p = loopProject();
    const id = await killedStop(p);
    p.go();
    await p.pawl(command(id));
    const run = await p.json(['show', id]);
    expect(run).toMatchObject({ outcome: 'stopped', files: ['src/add.js'] });
    expect(p.at(run.branch, 'src/add.js')).toContain('a + b');
  },
);

test('Ctrl-C ends a fire that checks the edits of a killed stop, and the run stays stopped by the person', async () => {
  const p = loopProject();
  const id = await killedStop(p);
  const { child, done } = p.start(['fire', 'fixer']);
  await until(() => p.note('in') === 'in\nin\n', 'the check');
  child.kill('SIGINT');
  await done;
  expect(await p.json(['show', id])).toMatchObject({
    outcome: 'stopped',
    reason: expect.stringContaining('pawl stop'),
  });
});
