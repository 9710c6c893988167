// What `pawl init --service` writes, read by the programs that will have to read it.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { simulateActions } from '../support/actions-simulation.ts';
import { item, loopProject } from '../support/loops.ts';
import { expectBadInput, ROOT } from '../support/project.ts';

const AWKWARD = { folder: 'my 100% <repo> & "co"' };

test('systemd takes the unit, and an earlier one is not written over unasked', async () => {
  const p = loopProject({}, AWKWARD);
  const { file } = await p.json(['init', '--service', 'systemd']);
  const { status, stderr } = spawnSync('systemd-analyze', ['verify', '--man=no', file], { encoding: 'utf8' });
  expect([status, stderr.split('\n').filter((line) => line.includes(path.basename(file)))]).toEqual([0, []]);
  fs.appendFileSync(file, '# mine\n');
  expect((await p.pawl(['init', '--service', 'systemd'])).code).toBe(2);
  expect(fs.readFileSync(file, 'utf8')).toContain('# mine');
});

test('the launchd agent is a property list whose command starts pawl serve', async () => {
  const p = loopProject({}, AWKWARD);
  const { file } = await p.json(['init', '--service', 'launchd']);
  const asJson = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const agent = JSON.parse(execFileSync('python3', ['-c', asJson, file], { encoding: 'utf8' }));
  const [program, ...args] = agent.ProgramArguments;
  const options = { cwd: agent.WorkingDirectory, env: agent.EnvironmentVariables, encoding: 'utf8' } as const;
  expect(execFileSync(program, [...args, '--help'], options)).toContain('Usage: pawl serve');
});

test('GitHub’s workflow is refused for a repository on Gitea', async () => {
  const p = loopProject();
  p.git('remote', 'add', 'origin', 'https://gitea.invalid/acme/widgets.git');
  const env = { GITEA_URL: 'https://gitea.invalid' };
  expectBadInput(await p.pawl(['init', '--service', 'actions'], { env }), 'origin is on Gitea');
});

/** actionlint 1.7.12 is older than GitHub's `queue` key. */
const UNKNOWN_TO_ACTIONLINT = 'unexpected key "queue" for "concurrency" section';
const ACCEPT = { command: 'tick', 'accept-loss': true };

test('actionlint takes a workflow with every event, a time zone and every package manager', async () => {
  const lockfiles = ['pnpm-lock.yaml', 'a/bun.lock', 'uv.lock', 'poetry.lock', 'Pipfile.lock'];
  const ci = 'name: "C++ [x]: it\'s #1"\non: push\n';
  const p = loopProject({
    ...Object.fromEntries(lockfiles.map((name) => [name, '\n'])),
    '.github/workflows/ci.yml': ci,
  });
  const events = `issues issue_comment pull_request pull_request_review pull_request_review_comment push workflow_run
    check_suite check_run deployment deployment_status release`;
  p.loop('all', { on: { github: events.split(/\s+/) }, sandbox: true, agent: 'codex', env: 'NPM_TOKEN' }, 'Look.');
  p.loop('mornings', { on: { cron: '30 * 9 * * MON-FRI', timezone: 'Europe/Berlin' }, agent: 'pi' }, 'Look.');
  const { file, text } = await p.json(['init', '--service', 'actions']);
  const lint = spawnSync('actionlint', ['-shellcheck=', '-ignore', UNKNOWN_TO_ACTIONLINT, file], { encoding: 'utf8' });
  expect([lint.status, lint.stdout]).toEqual([0, '']);
  expect(Object.keys(parse(text).on)).toHaveLength(12);
  expect(text).toMatch(/pnpm@.*bun@.*pipx install uv.*poetry install.*pipenv sync/s);
});

/** A repository whose loop makes one fix, which then waits for a person. */
async function repositoryWithWorkflow(on: object = { every: '1s' }) {
  const p = loopProject();
  const agent = p.agent('echo call >> $NOTES/calls; fix add mul neg');
  p.loop('sweep', p.fixer(agent, p.source(item('1', { branch: 'main' })), { level: 'assist', on }));
  const { text } = await p.json(['init', '--service', 'actions']);
  p.commit();
  p.origin();
  const workflow = parse(text);
  return { p, workflow, github: simulateActions(p, workflow), calls: () => p.note('calls').split('\n').length - 1 };
}

test('simulated jobs carry a waiting run to its approval, and the cache shows nothing of it', async () => {
  const { p, github, calls } = await repositoryWithWorkflow();
  expect(github.run('schedule')).toMatchObject({ ok: true });
  const [run] = await github.runs();
  expect([run.outcome, p.tip('main')]).toEqual(['needs-human', run.base]);
  const [saved, ...others] = github.cachedFiles();
  expect([others, spawnSync('tar', ['-tf', saved]).status === 0]).toEqual([[], false]);
  expect(fs.readFileSync(saved).includes(run.id)).toBe(false);
  expect(github.run('schedule')).toMatchObject({ ok: true });
  expect(github.run('workflow_dispatch', { inputs: { command: 'approve', name: run.id } })).toMatchObject({ ok: true });
  expect([p.tip('main'), calls()]).toEqual([run.commit, 1]);
  expect(await github.runs()).toMatchObject([{ outcome: 'met' }]);
});

test('a missing key, a wrong key or another branch stops a simulated job, and loses nothing', async () => {
  const { github, calls } = await repositoryWithWorkflow();
  const failure = (text: string) => ({ ok: false, output: expect.stringContaining(text) });
  expect(github.run('schedule', { key: '' })).toMatchObject(failure('PAWL_STATE_KEY, which encrypts'));
  expect(calls()).toBe(0);
  expect(github.run('schedule')).toMatchObject({ ok: true });
  const wrongKey = { key: 'w'.repeat(32), inputs: ACCEPT };
  expect(github.run('workflow_dispatch', wrongKey)).toMatchObject(failure('cannot be decrypted'));
  const elsewhere = { inputs: { command: 'tick' }, ref: 'refs/heads/topic' };
  expect(github.run('workflow_dispatch', elsewhere)).toMatchObject(failure('on the default branch'));
  expect(github.caches).toHaveLength(1);
  expect([github.run('schedule').ok, calls()]).toEqual([true, 1]);
});

test('after an eviction, no simulated job spends until a person accepts the loss', async () => {
  const { github, calls } = await repositoryWithWorkflow();
  github.run('workflow_dispatch', { inputs: { command: 'tick' } });
  github.caches.length = 0;
  for (const [event, inputs] of [['schedule'], ['workflow_dispatch', { command: 'fire', name: 'sweep' }]] as const) {
    const { ok, output } = github.run(event, { inputs });
    expect([ok, calls(), github.caches]).toEqual([false, 1, []]);
    expect(output).toContain('its state is not in the cache');
  }
  expect([github.run('workflow_dispatch', { inputs: ACCEPT }).ok, calls()]).toEqual([true, 2]);
  expect([github.run('schedule').ok, calls()]).toEqual([true, 2]);
});

test('a simulated job does not fall back on the state from before a job that saved nothing', async () => {
  const { github, calls } = await repositoryWithWorkflow();
  github.run('workflow_dispatch', { inputs: { command: 'loops' } });
  github.run('schedule');
  github.caches.pop();
  const { ok, output } = github.run('schedule');
  expect([ok, calls()]).toEqual([false, 1]);
  expect(output).toContain('not that of the latest job');
});

test('the documented step brings an unencrypted store and its waiting work into the simulated jobs', async () => {
  const { p, workflow, github, calls } = await repositoryWithWorkflow();
  const page = fs.readFileSync(path.join(ROOT, 'docs/reference/loops/triggers.md'), 'utf8');
  const [step] = parse(/```yaml\n( +- uses: actions\/cache.*?)```/s.exec(page)[1]);
  const { steps } = workflow.jobs.pawl;
  const bundle = `git bundle create ~/.local/state/pawl/work.bundle --glob='refs/pawl/*' --not "$GITHUB_SHA"`;
  const save = { uses: 'actions/cache/save@v4', with: { path: step.with.path, key: 'pawl-1-1' } };
  workflow.jobs.pawl.steps = [{ run: `pawl tick; ${bundle}` }, save];
  github.run('schedule');
  const [run] = await github.runs();

  const restoreAt = steps.findIndex(({ name }) => name === 'Restore the state');
  workflow.jobs.pawl.steps = steps.toSpliced(restoreAt, 0, step);
  expect(github.run('schedule').output).toContain('its state is not in the cache');
  expect(github.run('workflow_dispatch', { inputs: { ...ACCEPT, command: 'loops' } })).toMatchObject({ ok: true });

  workflow.jobs.pawl.steps = steps;
  github.caches.shift();
  expect(github.run('workflow_dispatch', { inputs: { command: 'approve', name: run.id } })).toMatchObject({ ok: true });
  expect([p.tip('main'), calls()]).toEqual([run.commit, 1]);
});

test('a simulated event only asks for a tick, and only ticks replace each other', async () => {
  const { p, workflow, github } = await repositoryWithWorkflow({ github: ['issues', 'pull_request'] });
  const from = (name: string) => ({ event: { pull_request: { head: { repo: { full_name: name } } } } });
  expect(github.run('issues').jobs).toEqual(['wake']);
  expect(github.run('pull_request', from('acme/app')).jobs).toEqual(['wake']);
  expect(github.run('pull_request', from('stranger/app')).jobs).toEqual([]);
  expect(p.note('gh')).toBe('workflow run pawl.yml --raw-field command=tick\n'.repeat(2));
  expect(JSON.stringify(workflow.jobs.wake)).not.toMatch(/secrets\.|"uses"/);

  const byHand = [{ command: 'approve' }, { command: 'approve' }, ACCEPT, { command: 'tick' }];
  const groups = byHand.map((inputs) => github.groupOf('workflow_dispatch', { inputs }));
  expect(new Set([...groups, github.groupOf('issues')]).size).toBe(5);
  expect(github.groupOf('schedule')).toBe(groups.at(-1));
  expect(workflow.jobs.pawl.concurrency).toEqual({ group: 'pawl', queue: 'max' });
});
