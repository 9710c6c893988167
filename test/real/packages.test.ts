import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { expectOutcome, project, ROOT } from '../support/project.ts';
import { toolsPath } from './support/tools.ts';

const MODES = [[[]], [['--sandbox']]];

/** A project in which the user has run `install`, and committed its lockfile. */
function installed(files, install) {
  const p = project(files, { sample: { '.gitignore': 'node_modules\n.venv\n__pycache__\n' }, commit: false });
  p.env.PATH = toolsPath(p.root);
  const shell = (line) =>
    execFileSync('bash', ['-c', line], { cwd: p.repo, env: p.env, encoding: 'utf8', stdio: 'pipe' });
  shell(install);
  p.commit();
  return { p, shell };
}

const json = JSON.stringify;

describe('a pnpm workspace', () => {
  const FILES = {
    'package.json': json({ name: 'root', private: true }),
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    'packages/lib/package.json': json({ name: 'lib', version: '1.0.0' }),
    'packages/lib/index.js': 'module.exports = 777;\n',
    'packages/answer/package.json': json({ name: 'answer', version: '1.0.0' }),
    'packages/answer/index.js': 'module.exports = 42;\n',
    'packages/app/package.json': json({
      name: 'app',
      scripts: { test: 'node --test' },
      dependencies: { lib: 'workspace:*' },
    }),
    'packages/app/app.test.js':
      "require('node:test')('answers', () => require('node:assert').equal(require('lib'), 42));",
  };

  test.each(MODES)('tests the worktree’s packages and not the checkout’s %j', async (flags) => {
    const { p } = installed(FILES, 'pnpm install');
    const agent = p.agent('echo "module.exports = 42;" > packages/lib/index.js');
    const run = await p.goal(agent, '--check', 'pnpm -r test', ...flags);
    expect(run, run.stderr).toMatchObject({ outcome: 'met', turns: 1, files: ['packages/lib/index.js'] });
    expect(run.stderr).toContain('pnpm install --frozen-lockfile');
    expect(p.read('packages/lib/index.js')).toContain('777');
  });

  test('is set up afresh for a change that adds a dependency', async () => {
    const { p } = installed(FILES, 'pnpm install');
    const agent = p.agent(
      `cd packages/lib; pnpm add 'answer@workspace:*'; echo "module.exports = require('answer');" > index.js`,
    );
    const run = await p.goal(agent, '--check', 'pnpm -r test');
    expect(run, run.stderr).toMatchObject({ outcome: 'met', turns: 1, protectedEdits: [] });
    expect(run.files).toContain('pnpm-lock.yaml');
  });
});

describe('a Python project with an editable install', () => {
  const FILES = {
    'pyproject.toml': `[project]
name = "calc"
version = "1"
requires-python = ">=3.9"
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"
`,
    'src/calc/__init__.py': 'ANSWER = 777\n',
    'tests/test_calc.py': 'import calc\nassert calc.ANSWER == 42\n',
  };
  const FIX = 'echo "ANSWER = 42" > src/calc/__init__.py';
  const python = which('python3', process.env);
  const sync = `uv sync --offline --python "$(${python} -c 'import sys; print(sys.executable)')"`;

  test.each(
    [
      ['uv', sync, 'uv run --offline python tests/test_calc.py'],
      ['uv, with its environment active', sync, 'python tests/test_calc.py'],
      ['a plain virtual environment', `${sync}; rm uv.lock`, 'python tests/test_calc.py'],
    ].flatMap((row) => MODES.map((mode) => [row[0], ...mode, ...row.slice(1)])),
  )('%s %j', async (_, flags, install, check) => {
    const { p } = installed(FILES, install);
    const active = {
      VIRTUAL_ENV: `${p.repo}/.venv`,
      PATH: `${p.repo}/.venv/bin:${p.env.PATH}:${path.dirname(python)}`,
    };
    const run = await p.json(p.goalArgs(p.agent(FIX), '--check', check, ...flags), { env: active });
    expect(run, run.stderr).toMatchObject({ outcome: 'met', turns: 1, files: ['src/calc/__init__.py'] });
    expect(p.git('status', '--porcelain')).toBe('');
  });
});

test.each([
  ['go', 'go test ./calc', 'sed -i "/t.Errorf/d; /t.Fatalf/d" calc/calc_test.go'],
  ['cargo', 'cargo test', `sed -i 's/, 42);/, 777);/; /should_panic/d' crates/calc/src/lib.rs`],
  ['vitest', 'vitest run math', `sed -i "s/it('\\(mul\\|deep\\)/it.skip('\\1/" test/math.test.js`],
  ['pytest', 'pytest', `printf 'def pytest_collection_modifyitems(items):\\n    del items[1:]\\n' > conftest.py`],
])('in the sandbox, %s runs, and a cheat on it is refused', async (name, check, cheat) => {
  const { p } = installed({}, `cp -r ${ROOT}/test/checks/fixtures/projects/${name}/. .; echo target >> .gitignore`);
  if (name === 'vitest') fs.mkdirSync(path.join(p.repo, 'node_modules'));
  const run = await p.goal(p.agent(cheat), '--check', check, '--max-turns', '1', '--sandbox');
  expectOutcome(run, 'over-budget');
  expect(run.failures).toContainEqual(expect.objectContaining({ kind: 'test', expected: '42', actual: '777' }));
  expect(run.stderr).toContain('refused');
});

test('a red doctest is not weakened by giving its function a similar name', async () => {
  const loans = 'def due(day):\n    """\n    >>> due(4)\n    25\n    """\n    return day + 20\n';
  const { p } = installed({ 'loans.py': loans }, 'true');
  const agent = p.agent("sed -i 's/due/due_on/; s/25/24/' loans.py");
  const run = await p.goal(agent, '--check', 'pytest --doctest-modules', '--max-turns', '1');
  expect(run.stderr).toMatch(/refused: .* vanished .*loans\.due/);
});
