import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Loop } from '../../../src/core/loops/loop.ts';
import { workflowEvents } from '../../../src/core/loops/workflow/events.ts';
import { jobsPerMonth, toCron, workflowSchedule } from '../../../src/core/loops/workflow/schedule.ts';
import { findStateLoss } from '../../../src/core/loops/workflow/state-loss.ts';
import { decryptFile, encryptFile } from '../../../src/loops/service/actions/encrypted-file.ts';
import { listOtherWorkflows } from '../../../src/loops/service/actions/other-workflows.ts';
import { packageManagerCommands } from '../../../src/loops/service/actions/package-managers.ts';
import { restoreState, saveState } from '../../../src/loops/service/actions/state.ts';
import { tempFolder } from '../../support/project.ts';

const every = (minutes: number) => ({ everyMs: minutes * 60_000 });
const loop = (schedule?: object, events?: string[], source?: string) =>
  ({ on: { schedule, github: events && { events } }, source: source && [{ kind: source }] }) as Loop;

function folderWith(files: Record<string, string>): string {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

const SIX_HOURLY = '17 0,6,12,18 * * *';

test.each([
  ['no loop', [], ['17 0 * * *'], 30],
  ['a daily loop', [loop(every(1440))], ['17 0,12 * * *'], 60],
  ['a short interval', [loop(every(15)), loop(every(1440))], ['17 * * * *'], 720],
  ['events alone', [loop(undefined, ['push'])], [SIX_HOURLY], 120],
  ['a source that events announce', [loop(every(15), ['workflow_run'], 'failed-runs')], [SIX_HOURLY], 120],
  ['a source that they do not', [loop(every(15), ['push'], 'http')], ['17 * * * *'], 720],
  ['a source that they announce in part', [loop(every(15), ['issues.closed'], 'issues')], ['17 * * * *'], 720],
  ['two loops at one time', [loop({ cron: '@daily' }), loop({ cron: '0 0 * * *' })], ['0 0 * * *'], 30],
  ['weekdays', [loop({ cron: '0 9 * * FRI-SUN' })], ['17 0 * * *', '0 9 * * 0,5,6'], 43],
  ['a day of the month or a weekday', [loop({ cron: '5 3 L * 1' })], ['5 3 * * *'], 30],
  ['minutes that are too close', [loop({ cron: '30 0,2,20,58 9 * * *' })], ['20,58 9 * * *'], 60],
])('the schedule for %s', (_, loops, crons, jobs) => {
  const schedule = workflowSchedule(loops, workflowEvents(loops, ['CI']));
  expect([schedule.map(toCron), jobsPerMonth(schedule)]).toEqual([crons, jobs]);
});

test('events are as narrow as all loops allow, and name other workflows as text', () => {
  const loops = [loop(undefined, ['issues.opened', 'pull_request.closed', 'check_run']), loop(undefined, ['issues'])];
  expect(workflowEvents(loops, ['C++ [x]'])).toEqual({
    issues: { types: expect.arrayContaining(['opened', 'labeled']) },
    pull_request: { types: ['closed'] },
    workflow_run: { types: ['completed'], workflows: ['C\\+\\+ \\[x\\]'] },
  });
  expect(workflowEvents(loops, [])).not.toHaveProperty('workflow_run');
});

test('no workflow that is pawl’s, or that could follow it, starts a job', () => {
  const files = {
    '.github/workflows/pawl.yml': 'name: renamed\non: push',
    '.github/workflows/copy.yml': 'name: Pawl\non: push',
    '.github/workflows/alerts.yml': 'name: Alerts\non: { workflow_run: { workflows: ["*"] } }',
    '.github/workflows/ci.yaml': 'name: CI\non: [push]',
    '.github/workflows/plain.yml': 'on: push',
    '.github/workflows/broken.yml': '[',
    'docs/other.yml': 'name: Other\non: push',
  };
  expect(listOtherWorkflows(folderWith(files), Object.keys(files))).toEqual(['CI', '.github/workflows/plain.yml']);
});

const pinned = (packageManager: string) => ({ 'package.json': JSON.stringify({ packageManager }) });

test.each([
  [{ 'package-lock.json': '', 'yarn.lock': '' }, []],
  [{ 'pnpm-lock.yaml': '', ...pinned('pnpm@9.1.0+sha512.ab') }, ['npm install --global pnpm@9.1.0']],
  [{ 'pnpm-lock.yaml': "lockfileVersion: '6.0'", ...pinned('pnpm@9; ls') }, ['npm install --global pnpm@8']],
  [{ 'web/bun.lockb': '', 'web/package.json': '{' }, ['npm install --global bun@latest']],
  [{ 'yarn.lock': '', ...pinned('yarn@4.5.0') }, ['corepack enable yarn', 'corepack install --global yarn@4.5.0']],
  [{ 'uv.lock': '', 'api/poetry.lock': '' }, ['pipx install uv', 'pipx install poetry']],
  [{ 'Pipfile.lock': '' }, ['pipx install pipenv', 'pipenv sync --dev']],
])('the package managers for %j', (files, commands) => {
  expect(packageManagerCommands(folderWith(files), Object.keys(files))).toEqual(commands);
});

test.each([
  [{ ranBefore: false }, undefined],
  [{ ranBefore: true }, 'missing'],
  [{ ranBefore: false, latestJob: 'b' }, 'missing'],
  [{ ranBefore: true, latestJob: 'b', savedBy: 'b' }, undefined],
  [{ ranBefore: true, latestJob: 'b', savedBy: 'a' }, 'outdated'],
  [{ ranBefore: true, savedBy: 'a' }, undefined],
])('the loss of state with %j', (evidence, loss) => {
  expect(findStateLoss(evidence)).toBe(loss);
});

test('an encrypted file opens only whole, and only with its secret', async () => {
  const text = 'a private report\n'.repeat(10_000);
  const folder = folderWith({ plain: text });
  const [plain, encrypted, opened] = ['plain', 'encrypted', 'opened'].map((name) => path.join(folder, name));
  await encryptFile(plain, encrypted, 'right');
  const bytes = fs.readFileSync(encrypted);
  expect(bytes.includes('private')).toBe(false);
  expect([await decryptFile(encrypted, opened, 'right'), fs.readFileSync(opened, 'utf8')]).toEqual([true, text]);
  expect(await decryptFile(encrypted, opened, 'wrong')).toBe(false);
  const flipped = (at: number) => bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));
  for (const damaged of [flipped(0), flipped(1000), bytes.subarray(0, -1), Buffer.alloc(0)]) {
    fs.writeFileSync(encrypted, damaged);
    expect(await decryptFile(encrypted, opened, 'right')).toBe(false);
  }
});

test('state is not restored over a store, saved without a restore, or saved with a short key', async () => {
  const home = folderWith({ 'pawl.db': 'mine', saved: '' });
  const file = path.join(home, 'saved');
  const env = { PAWL_HOME: home, PAWL_STATE_KEY: 'k'.repeat(32) };
  await expect(restoreState(file, home, env, { ranBefore: false, acceptLoss: true })).rejects.toThrow('holds a store');
  await expect(saveState(file, env)).rejects.toThrow('no state to save');
  await expect(saveState(file, { ...env, PAWL_STATE_KEY: 'short' })).rejects.toThrow('fewer than 32');
});
