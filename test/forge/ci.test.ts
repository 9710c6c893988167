// A commit's CI and the workflows on the simulated GitHub, read in this process.
import { expect, test } from 'vitest';
import { ciStateOf } from '../../src/core/forge/ci/status.ts';
import { openGitHub } from '../support/github/open.ts';

const LOG = 'not ok 2 - mul works\n##[error]Process completed with exit code 1.';
const READ_ALL = { contents: 'read', issues: 'read', pull_requests: 'read', statuses: 'read', actions: 'read' };
const OWN = { workflow: 'pawl', job: 'pawl', event: 'schedule' };
const stateOf = async (forge, commit) => ciStateOf((await forge.readCi(commit)).statuses);

test('a fine-grained token gets CI from the jobs and the statuses, and pawl says what it cannot see', async () => {
  const { gh, forge, pulls } = await openGitHub();
  gh.token.permissions = { ...READ_ALL };
  const { number, sha } = gh.pull();
  gh.run({ pull: number, workflow: 'Title', job: 'title' });
  gh.run({ pull: number, workflow: 'Title', job: 'title', conclusion: 'success' });
  const run = gh.run({ pull: number, job: 'test (20)', log: LOG });
  gh.status(sha, { context: 'lint' });
  const [{ failures, subject }] = await pulls();
  expect(failures).toMatchObject([{ name: 'test (20)', tests: ['not ok - mul works'] }, { name: 'lint' }]);
  expect(subject.reruns).toEqual([run.id]);
  expect([...forge.omissions.values()]).toEqual([expect.stringContaining('cannot read check runs')]);

  gh.finish(run);
  gh.status(sha, { context: 'lint', state: 'success' });
  expect(await stateOf(forge, sha)).toBe('green');
  expect(gh.requests.filter(({ status }) => status === 403)).toHaveLength(1);
  gh.token.permissions.actions = undefined;
  await expect(forge.readCi(sha)).rejects.toThrow('403');
});

test('of the runs of one workflow on a commit, the latest that says something counts', async () => {
  const { gh, forge } = await openGitHub();
  const cases = [
    [['failure', 'success'], 'green'],
    [['cancelled', 'success'], 'green'],
    [['success', 'cancelled'], 'green'],
    [['success', 'failure'], 'red'],
    [['failure', 'skipped'], 'red'],
    [['failure', null], 'pending'],
    [['cancelled'], 'pending'],
  ];
  for (const [conclusions, state] of cases) {
    const sha = gh.commit('main', { 'a.txt': String(conclusions) });
    for (const conclusion of conclusions) gh.run({ sha, conclusion });
    expect(await stateOf(forge, sha), String(conclusions)).toBe(state);
  }
});

test('a job of the same name in another workflow, or for another event, supersedes nothing', async () => {
  const { gh, forge } = await openGitHub();
  const { sha } = gh.run();
  gh.run({ workflow: 'Docs', conclusion: 'success' });
  gh.run({ event: 'pull_request', conclusion: 'success' });
  expect(await stateOf(forge, sha)).toBe('red');
});

test('the runs of pawl’s own workflow are no failure, no event and no part of a commit’s CI', async () => {
  const { gh, forge, failures } = await openGitHub();
  const { sha, id } = gh.run({ conclusion: 'success' });
  gh.run(OWN);
  expect([await failures(), await failures({ branch: undefined })]).toEqual([[], []]);
  for (const name of ['workflow_run', 'check_run', 'check_suite'])
    expect((await forge.pollEvents(name)).map(({ stamp }) => stamp)).toEqual([`${id}-1`]);
  gh.run({ ...OWN, conclusion: null });
  expect(await stateOf(forge, sha)).toBe('green');
  gh.token.permissions = READ_ALL;
  expect(await stateOf(forge, sha)).toBe('green');
});

test('a log is read from the host that GitHub redirects to, which does not get the token', async () => {
  const { gh, forge } = await openGitHub();
  const { jobId } = gh.run({ log: LOG });
  const [{ text }] = await forge.workflows.readFailedStep(jobId);
  expect([text, gh.requests.at(-1).status, gh.violations]).toEqual(['not ok 2 - mul works', 302, []]);
});
