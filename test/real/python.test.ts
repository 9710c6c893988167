// Python's project managers, each with a package in backend/ and a dependency that only the user's environment has.

import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { expectOutcome } from '../support/project.ts';
import { installed, MODES, testsWorktree } from './support/installed.ts';

const POETRY = which('poetry', process.env) ?? '';
/** The Python that comes with Poetry and Hatch. It has pip, setuptools and hatchling, so nothing is downloaded. */
const PYTHON = path.join(path.dirname(POETRY), 'python');
const PROGRAMS = { poetry: POETRY, hatch: which('hatch', process.env), python: PYTHON };

const manifest = (backend, more = '') => `[project]
name = "calc"
version = "1"
requires-python = ">=3.9"
scripts = { calc = "calc:main" }
[build-system]
requires = []
build-backend = "${backend}"
${more}`;
const source = 'import sys\nimport half\nANSWER = 777\ndef main():\n    sys.exit(ANSWER != 2 * half.HALF)\n';
const files = (backend, more = '', folder = 'src/calc') => ({
  'backend/pyproject.toml': manifest(backend, more),
  [`backend/${folder}/__init__.py`]: source,
});
const FIX = `sed -i s/777/42/ $(git ls-files '*/__init__.py')`;
/** Installs the dependency for the Python that `python` starts. */
const addHalf = (python) =>
  `echo 'HALF = 21' > "$(${python} -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/half.py"`;
const PIP_INSTALL = '-m pip install -q --no-index --no-build-isolation';

function environmentsIn(p) {
  const found = fs.readdirSync(p.env.HOME, { recursive: true }) as string[];
  return found.filter((file) => file.endsWith('pyvenv.cfg') && !file.startsWith('pawl'));
}

async function leavesNoEnvironment(p, check, flags = []) {
  const before = environmentsIn(p);
  await testsWorktree(p, FIX, check, flags);
  expect(before).not.toEqual([]);
  expect(environmentsIn(p)).toEqual(before);
}

describe('Poetry', () => {
  const FILES = files('poetry.core.masonry.api');
  const INSTALL = `cd backend; poetry install; ${addHalf('poetry run python')}`;

  test.each(MODES)('uses the packages of the environment in its cache %j', async (flags) => {
    const { p } = installed(FILES, INSTALL, PROGRAMS);
    await leavesNoEnvironment(p, 'cd backend && poetry run calc', flags);
  });

  test('installs a dependency that the change adds, and not for the user', async () => {
    const { p, shell } = installed(FILES, INSTALL, PROGRAMS);
    p.commit({ 'backend/extra-1-py3-none-any.whl': wheel(p, shell) });
    const agent = p.agent(`${FIX}; cd backend; poetry add ./extra-1-py3-none-any.whl`);
    const check = 'cd backend && poetry run calc && poetry run python -c "import extra"';
    expectOutcome(await p.goal(agent, '--check', check, '--max-turns', '1'), 'met');
    expect(() => shell('cd backend; poetry run python -c "import extra"')).toThrow('No module named');
    expect(() => shell('cd backend; poetry run calc')).toThrow();
  });
});

/** A wheel of the package `extra`, which also has the binary `tool`. */
function wheel(p, shell) {
  const info = '../extra/extra-1.dist-info';
  p.write({
    '../extra/extra.py': '',
    '../extra/extra-1.data/scripts/tool': '\0binary',
    [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: extra\nVersion: 1\n',
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: 'extra.py,,\nextra-1.data/scripts/tool,,\nextra-1.dist-info/RECORD,,\n',
  });
  shell('cd ../extra; python -m zipfile -c ../extra.whl *');
  return fs.readFileSync(path.join(p.root, 'extra.whl'));
}

describe('Hatch', () => {
  const FILES = files('hatchling.build', '[tool.hatch.envs.default]\nsystem-packages = true\n');
  const INSTALL = `cd backend; export PIP_NO_INDEX=1 PIP_NO_BUILD_ISOLATION=0; ${addHalf('hatch run python')}`;

  test.each(MODES)('uses the packages of the environment in its data folder %j', async (flags) => {
    const { p } = installed(FILES, INSTALL, PROGRAMS);
    await leavesNoEnvironment(p, 'cd backend && hatch run calc', flags);
  });

  test('and of one in a folder that the user chose', async () => {
    const { p } = installed(FILES, `hatch config set dirs.env.virtual ~/envs; ${INSTALL}`, PROGRAMS);
    await leavesNoEnvironment(p, 'cd backend && hatch run calc');
  });
});

test.skipIf(!fs.existsSync('/usr/bin/pipenv'))('Pipenv uses the packages of its environment', async () => {
  const install = `cd backend; pipenv --python /usr/bin/python3
    pipenv run python ${PIP_INSTALL} -e .; ${addHalf('pipenv run python')}`;
  const { p } = installed({ ...files('setuptools.build_meta'), 'backend/Pipfile': '[packages]\n' }, install);
  await leavesNoEnvironment(p, 'cd backend && pipenv run calc');
});

describe.each([
  ['a .pth file', files('setuptools.build_meta'), ''],
  ['the import hook of setuptools', files('setuptools.build_meta', '', 'calc'), ''],
  ['the links of setuptools', files('setuptools.build_meta'), '-C editable_mode=strict'],
  ['the import hook of hatchling', files('hatchling.build', '[tool.hatch.build]\ndev-mode-exact = true\n'), ''],
])('an editable install by %s', (_, sources, flags) => {
  const install = (python) => `${python} ${PIP_INSTALL} ${flags} -e backend`;
  // hatchling's hook imports editables, which an install with a registry would put beside it.
  const addEditables = (site) => `cp -r "$(python -c 'import editables; print(*editables.__path__)')" ${site}`;

  test('in the user site', async () => {
    const half = `echo 'HALF = 21' > "$(python -m site --user-site)/half.py"`;
    const { p } = installed(
      sources,
      `${install('python')} --user; ${half}; ${addEditables('~/.local/lib/*/site-packages')}`,
      PROGRAMS,
    );
    await testsWorktree(p, FIX, '~/.local/bin/calc');
  });

  test('in an environment in backend/', async () => {
    const python = 'backend/env/bin/python';
    const venv = 'echo env >> .gitignore; python -m venv --without-pip --system-site-packages backend/env';
    const { p } = installed(
      sources,
      `${venv}; ${addHalf(python)}; ${addEditables('backend/env/lib/*/site-packages')}; ${install(python)}`,
      PROGRAMS,
    );
    await testsWorktree(p, FIX, '. backend/env/bin/activate && calc');
  });
});

describe('uv', () => {
  const FILES = {
    ...files('uv_build'),
    'backend/pyproject.toml': manifest('uv_build').replace('[]', '["uv_build"]'),
  };

  test('syncs on top of the packages that the user added, and leaves the user’s programs alone', async () => {
    const { p, shell } = installed(FILES, 'true', PROGRAMS);
    p.write({ 'backend/extra-1-py3-none-any.whl': wheel(p, shell) });
    shell(`cd backend; uv add --offline ./extra-1-py3-none-any.whl; ${addHalf('.venv/bin/python')}`);
    p.commit({ 'backend/.venv/bin/tool': '\0mine' });
    await testsWorktree(p, FIX, 'cd backend && uv run --offline calc', ['--unconfined']);
    expect(p.read('backend/.venv/bin/tool')).toBe('\0mine');
  });

  test('runs with the checkout’s packages where it cannot sync', async () => {
    const { p, shell } = installed(FILES, 'true', PROGRAMS);
    p.write({ '../extra-1-py3-none-any.whl': wheel(p, shell) });
    shell(`cd backend; uv add --offline ../../extra-1-py3-none-any.whl; ${addHalf('.venv/bin/python')}`);
    p.commit();
    const run = await p.goal(p.agent(FIX), '--check', 'cd backend && uv run --offline calc', '--max-turns', '1');
    expectOutcome(run, 'met');
    expect(run.stderr).toContain('pawl goes on with the packages of your checkout');
  });

  test('does not take away the packages of the user’s own Python', async () => {
    const atRoot = Object.fromEntries(Object.entries(FILES).map(([file, text]) => [file.slice(8), text]));
    const half = `site=$(python -m site --user-site); mkdir -p $site; echo 'HALF = 21' > $site/half.py`;
    const { p } = installed(atRoot, `uv lock --offline; ${half}`, PROGRAMS);
    await testsWorktree(p, FIX, `cd src && python -c 'import calc; calc.main()'`);
  });
});
