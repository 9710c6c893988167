import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { applyRun, diffRun, InputError, listRuns, resumeRun, runGoal, showRun } from '../dist/index.js';
import { project, QUICK, ROOT } from './support/project.ts';

test('the library does what the command does', async () => {
  const p = project();
  const options = { cwd: p.repo, env: p.env };
  const agent = p.agent('[ $CALL = 1 ] && fix add || fix mul neg').spec;
  const seen = new Set();
  const goal = { text: 'Fix it', checks: QUICK, agent, budget: { turns: 1 } };
  const { id, outcome } = await runGoal(goal, { ...options, onProgress: ({ failures }) => seen.add(failures.length) });
  expect([outcome, [...seen]]).toEqual(['over-budget', [0, 3, 2]]);
  expect((await resumeRun(id, { ...options, budget: { turns: 2 } })).outcome).toBe('met');
  expect(await listRuns(options)).toEqual(await p.json(['runs']));
  expect((await showRun(id, options)).calls).toHaveLength(2);
  expect(await diffRun(id, options)).toContain('a * b');
  expect(await applyRun(id, options)).toHaveLength(3);
});

test('a signal stops a run, and bad input throws', async () => {
  const p = project();
  const options = { cwd: p.repo, env: p.env };
  const goal = { text: 'Fix it', checks: QUICK, agent: 'cmd:sleep 600' };
  expect((await runGoal(goal, { ...options, signal: AbortSignal.timeout(500) })).outcome).toBe('stopped');
  await expect(runGoal({ ...goal, budget: { time: 'soon' } }, options)).rejects.toThrow(InputError);
  await expect(runGoal({ ...goal, denny: 'a' }, options)).rejects.toThrow('unknown key "denny"');
  await expect(runGoal(goal, { ...options, budget: { cost: 1 } })).rejects.toThrow('options: unknown key "budget"');
  await expect(resumeRun('none', { ...options, maxCost: 1 })).rejects.toThrow('options: unknown key "maxCost"');
});

test('goals that one program starts together do not lock each other out', async () => {
  const p = project();
  const goal = { text: 'Fix it', checks: QUICK, agent: 'cmd:sed -i s/777/1/ src/*.js' };
  const runs = await Promise.all(Array.from({ length: 6 }, () => runGoal(goal, { cwd: p.repo, env: p.env })));
  expect(runs.map(({ outcome }) => outcome)).toEqual(Array(6).fill('met'));
});

test('the library’s types need no package that is bundled, and so not installed', () => {
  const flags = ['--ignoreConfig', '--listFilesOnly', '--noLib', '--module', 'nodenext', 'dist/types/index.d.ts'];
  const files = execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  expect(files).toContain('dist/types/core/views/result.d.ts');
  expect(files).not.toContain('node_modules');
});
