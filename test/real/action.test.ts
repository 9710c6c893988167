// The GitHub Action under actionlint, which checks a workflow's use of it against action.yml.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project, ROOT } from '../support/project.ts';

const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');

test('actionlint takes the documented workflow, and the action’s own steps', () => {
  const documented = /```yaml\n(.*?)```/s
    .exec(read('docs/reference/checking/action.md'))[1]
    .replace('OWNER/pawl@COMMIT', './');
  const { inputs, runs } = parse(read('action.yml'));
  // actionlint reads the expressions of workflows only, so the steps are put in one.
  const called = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
  const steps = {
    on: { workflow_call: { inputs: called } },
    jobs: { a: { 'runs-on': 'ubuntu-latest', steps: runs.steps } },
  };
  const lint = (workflow) => {
    const p = project({ 'action.yml': read('action.yml'), '.github/workflows/a.yml': workflow });
    const { status, stdout } = spawnSync('actionlint', ['-shellcheck='], { cwd: p.repo, encoding: 'utf8' });
    return [status, stdout];
  };
  expect([lint(documented), lint(JSON.stringify(steps))]).toEqual([
    [0, ''],
    [0, ''],
  ]);
  expect(lint(documented.replace('check: npm', 'chek: npm'))).toEqual([
    1,
    expect.stringContaining('"chek" is not defined'),
  ]);
});
