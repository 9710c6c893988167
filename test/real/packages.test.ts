import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { expectOutcome, ROOT } from '../support/project.ts';
import { installed, MODES, testsWorktree } from './support/installed.ts';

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

describe('a workspace in frontend/, with no manifest at the root', () => {
  const files = (version) => ({
    'frontend/package.json': json({ name: 'root', private: true, workspaces: ['packages/*'] }),
    'frontend/packages/lib/package.json': json({ name: 'lib', version: '1.0.0' }),
    'frontend/packages/lib/index.js': 'module.exports = 777;\n',
    'frontend/packages/answer/package.json': json({ name: 'answer', version: '1.0.0' }),
    'frontend/packages/answer/index.js': 'module.exports = 42;\n',
    'frontend/packages/app/package.json': json({
      name: 'app',
      version: '1.0.0',
      scripts: { test: `node -e "process.exit(require('lib') === 42 ? 0 : 1)"` },
      dependencies: { lib: version },
    }),
  });
  const FIX = 'echo "module.exports = 42;" > frontend/packages/lib/index.js';
  // Both versions of Yarn call their program yarn, so each is found by its package, beside Bun's.
  const modules = path.resolve(fs.realpathSync(which('bun', process.env) ?? '.'), '../../..');
  const YARN = { yarn: path.join(modules, '@yarnpkg/cli-dist/bin/yarn.js') };
  const CLASSIC = { yarn: path.join(modules, 'yarn-classic/bin/yarn.js') };
  const MANAGERS = [
    ['Yarn 4 with Plug’n’Play', YARN, 'yarn install', 'workspace:*'],
    ['Yarn 4 with node_modules', YARN, 'echo "nodeLinker: node-modules" > .yarnrc.yml; yarn install', 'workspace:*'],
    ['Yarn 1', CLASSIC, 'yarn install --offline', '1.0.0'],
    ['Bun', { bun: which('bun', process.env) }, 'bun install', 'workspace:*'],
  ];

  describe.each(MANAGERS)('%s', (_, programs, install, version) => {
    const [program] = Object.keys(programs);
    const check = `cd frontend/packages/app && ${program} run test`;

    test.each(MODES)('tests the worktree’s packages and not the checkout’s %j', async (flags) => {
      const { p } = installed(files(version), `cd frontend; ${install}`, programs);
      await testsWorktree(p, FIX, check, flags);
    });

    test('is set up afresh for a change that adds a dependency', async () => {
      const { p } = installed(files(version), `cd frontend; ${install}`, programs);
      const manifest = json({ name: 'lib', version: '1.0.0', dependencies: { answer: version } });
      const agent = p.agent(`cd frontend; echo '${manifest}' > packages/lib/package.json; ${install}
        echo "module.exports = require('answer');" > packages/lib/index.js`);
      const run = await p.goal(agent, '--check', check, '--max-turns', '1');
      expectOutcome(run, 'met');
    });
  });
});

test.skipIf(!which('composer', process.env))(
  'Composer’s vendor/ loads the worktree’s code and path packages',
  async () => {
    const files = {
      'api/composer.json': json({
        require: { 'shop/lib': '1.0.0' },
        repositories: [{ type: 'path', url: '../lib' }, { 'packagist.org': false }],
      }),
      'api/test.php': '<?php require "vendor/autoload.php"; exit(Lib\\Answer::VALUE === 42 ? 0 : 1);\n',
      'lib/composer.json': json({ name: 'shop/lib', version: '1.0.0', autoload: { 'psr-4': { 'Lib\\': 'src' } } }),
      'lib/src/Answer.php': '<?php namespace Lib; class Answer { const VALUE = 777; }\n',
    };
    const programs = { composer: which('composer', process.env), php: which('php', process.env) };
    const { p } = installed(files, 'cd api; composer install --no-interaction', programs);
    await testsWorktree(p, 'sed -i s/777/42/ lib/src/Answer.php', 'cd api && php test.php');
  },
);

test.skipIf(!which('bundle', process.env))('Bundler finds its settings and its gems in vendor/bundle', async () => {
  const files = {
    'web/Gemfile': 'gem "half"\n',
    'web/answer.rb': 'ANSWER = 777\n',
    'web/test.rb': 'require "half"\nrequire_relative "answer"\nexit(ANSWER == 2 * HALF)\n',
    '../half/lib/half.rb': 'HALF = 21\n',
    '../half/half.gemspec':
      'Gem::Specification.new("half", "1") { |s| s.summary = "x"; s.authors = ["x"]; s.files = ["lib/half.rb"] }\n',
  };
  const install = `mkdir -p web/vendor/cache; gem build -C ../half half.gemspec -o "$PWD/web/vendor/cache/half-1.gem"
    cd web; bundle config set --local path vendor/bundle; bundle install --local`;
  const programs = Object.fromEntries(['ruby', 'gem', 'bundle'].map((name) => [name, which(name, process.env)]));
  const { p } = installed(files, install, programs);
  await testsWorktree(p, 'sed -i s/777/42/ web/answer.rb', 'cd web && bundle exec ruby test.rb');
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
