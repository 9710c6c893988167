// A loop's actions while the forge is down.
import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { GATE, loopProject, proposing } from '../support/loops.ts';
import { until } from '../support/project.ts';

/** Fires a loop that comments, and plans the forge's failures while its agent works. */
async function commentDuring(planFailures, keys = {}) {
  const p = loopProject();
  const gh = await github(p);
  const { number } = gh.issue({ title: 'One' });
  const agent = p.agent(`${GATE}; ${proposing({ kind: 'comment', body: 'Hello' })}`);
  p.loop('triage', { source: { github: 'issues' }, level: 'auto', actions: ['comment'], agent, ...keys });
  const fired = p.pawl(['fire', 'triage']);
  await until(() => p.note('in'), 'the agent');
  planFailures(gh);
  p.go();
  const { stdout, stderr } = await fired;
  const [run] = await p.json(['runs']);
  return { run, waited: (stdout + stderr).includes('for the forge'), comments: gh.comments(number).length };
}

test('an action waits until the forge is back', async () => {
  const seen = await commentDuring((gh) => gh.fail({ status: 503, times: 12 }));
  expect(seen).toMatchObject({ run: { outcome: 'reported' }, waited: true, comments: 1 });
});

test('an outage that is longer than the run may wait goes to a person', { tags: ['long'] }, async () => {
  const seen = await commentDuring((gh) => gh.fail({ status: 503, times: 999 }), { maxWait: '2s' });
  expect(seen).toMatchObject({ run: { outcome: 'needs-human' }, waited: true, comments: 0 });
  expect(seen.run.reason).toContain('503');
});

test('an action that fails on a forge that is up goes to a person at once', { tags: ['long'] }, async () => {
  const seen = await commentDuring((gh) => gh.fail({ method: 'POST', status: 500, times: 999 }));
  expect(seen).toMatchObject({ run: { outcome: 'needs-human' }, waited: false, comments: 0 });
});

test('an action is tried once more if the forge is back by the time that pawl asks', async () => {
  const seen = await commentDuring((gh) => gh.fail({ path: /issues\/1$/, status: 503, times: 3 }));
  expect(seen).toMatchObject({ run: { outcome: 'reported' }, waited: false, comments: 1 });
});

test('a second try to open a pull request uses the branch of the first, though a hook has rewritten the commit', async () => {
  const p = loopProject();
  const gh = await github(p);
  gh.issue({ title: 'Sums are wrong' });
  p.write({ '.git/hooks/commit-msg': '#!/bin/sh\nprintf "\\nChange-Id: $$\\n" >> "$1"\n' });
  p.loop('fixer', p.fixer(p.agent('fix add mul neg'), { github: 'issues' }, { actions: ['open-pr'], sandbox: false }));
  gh.fail({ method: 'POST', path: /pulls$/, status: 502 });
  expect([await p.outcomes('fixer'), gh.pulls.length]).toEqual([['met'], 1]);
  expect(p.git('ls-remote', 'origin', 'refs/heads/pawl/*').split('\n')).toHaveLength(1);
});

test('work that is dropped between its push and its pull request names the branch that is left', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  const gh = await github(p);
  const issue = gh.issue({ title: 'Sums are wrong' });
  p.loop('fixer', p.fixer(p.agent('fix add mul neg'), { github: 'issues' }, { actions: ['open-pr'], sandbox: false }));
  gh.fail({ method: 'POST', path: /pulls$/, status: 500, times: 999 });
  const [{ id, branch }] = (await p.fire('fixer')).runs;
  gh.close(issue.number);
  expect((await p.json(['approve', id])).reason).toContain(`Its branch ${branch} may still be on origin.`);
  expect(p.git('ls-remote', 'origin', branch)).not.toBe('');
});

test('a push that git refuses before anything is sent has failed, and is not in doubt', async () => {
  const p = loopProject();
  const gh = await github(p);
  gh.issue({ title: 'Sums are wrong' });
  const agent = p.agent(`${GATE}; fix add mul neg`);
  p.loop('fixer', p.fixer(agent, { github: 'issues' }, { actions: ['push'], sandbox: false }));
  const fired = p.fire('fixer');
  await until(() => p.note('in'), 'the agent');
  p.git('config', 'remote.origin.uploadpack', 'echo Permission denied >&2; false');
  p.go();
  const [run] = (await fired).runs;
  expect(run.actions).toMatchObject([{ status: 'failed', note: expect.stringContaining('Permission denied') }]);
});

test('a command that only the second try runs is in doubt if it gives no answer, and has not failed', async () => {
  const p = loopProject();
  const gh = await github(p);
  gh.issue({ title: 'One' });
  const agent = p.agent(`${GATE}; ${proposing({ kind: 'command', body: 'Hello' })}`);
  const actions = [{ command: { run: `echo filed >> ${p.notes}/filed; kill -9 $$` } }];
  p.loop('triage', { source: { github: 'issues' }, level: 'auto', actions, agent });
  const fired = p.fire('triage');
  await until(() => p.note('in'), 'the agent');
  gh.fail({ path: /issues\/1$/, status: 503, times: 3 });
  p.go();
  const [run] = (await fired).runs;
  expect([run.actions[0].status, p.note('filed').trim()]).toEqual(['unknown', 'filed']);
});
