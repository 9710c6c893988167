// What a worktree gets beyond the commit. These tests call the code directly, with stand-ins for package managers.

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { openRepository } from '../../src/workspace/git/repository.ts';
import { findDeclaredPackages } from '../../src/workspace/packages/declared.ts';
import { worktreeEnv } from '../../src/workspace/packages/python.ts';
import { checkOut, provision } from '../../src/workspace/worktrees/provision.ts';
import { project } from '../support/project.ts';

const bare = (files) => project(files, { sample: {} });
const inCheckout = (p, line) => execFileSync('bash', ['-ec', line], { cwd: p.repo, env: p.env, stdio: 'pipe' });
const program = (p, name, script) => p.write({ [`../bin/${name}`]: `#!/bin/sh\n${script}\n` });
/** The key of a change to these manifests. */
const editOf = (...files) => files.map((file) => `entry\t${file}`).join('\0');

async function provisioned(p, options = {}) {
  const repository = await openRepository({ checkout: p.repo, gitDir: path.join(p.repo, '.git') }, p.env);
  const slot = path.join(p.root, 'slot');
  fs.mkdirSync(slot, { recursive: true });
  const commit = p.git('rev-parse', 'HEAD');
  const worktree = await checkOut(repository, slot, commit);
  const bash = (line, folder = '.') =>
    spawnSync('bash', ['-ec', line], {
      cwd: path.join(worktree.root, folder),
      env: worktreeEnv(worktree, '.'),
      encoding: 'utf8',
    });
  const result = await provision(worktree, {
    commit,
    folder: '.',
    altered: '',
    holdouts: { files: [], shown: false },
    run: async (command, folder) => (bash(command, folder).status === 0 ? undefined : `${command} failed`),
    ...options,
  });
  const shell = (line) => {
    const { stdout, stderr } = bash(line);
    return `${stdout}${stderr}`.trim();
  };
  return { ...result, worktree, root: worktree.root, shell };
}

describe('.worktreeinclude', () => {
  const FILES = { '.gitignore': 'out/\nstore/\n.env*\n', '.worktreeinclude': 'out/\n', 'priv/text': 'old\n' };

  test('a folder arrives whole, and is older than the sources', async () => {
    const p = bare(FILES);
    p.write({ 'out/run': '#!/bin/sh\necho ran', 'out/clone/lib': 'lib', 'out/app/node_modules/dep/index.js': 'dep' });
    inCheckout(
      p,
      String.raw`mkdir out/empty; touch $'out/caf\xe9'; git -C out/clone init -q; touch -t 202001010000 out/run`,
    );
    const listing = 'find out | LC_ALL=C sort';
    const first = await provisioned(p);
    expect(first.shell(listing)).toBe(inCheckout(p, listing).toString().trim());
    expect(first.shell('test out/run -ot priv/text && out/run')).toBe('ran');
    expect(first.carried).toContain('out/clone');
    first.shell('echo edited | tee out/app/node_modules/dep/index.js out/app/node_modules/planted');
    expect((await provisioned(p)).shell('cd out/app/node_modules; ls; cat dep/index.js')).toBe('dep\ndep');
  });

  test('a node_modules folder that is no project’s own arrives too', async () => {
    const p = bare({ '.gitignore': 'node_modules\n', '.worktreeinclude': 'fx/node_modules/\n', 'fx/keep': '' });
    p.write({ 'fx/node_modules/dep/index.js': 'dep' });
    expect((await provisioned(p)).shell('cat fx/node_modules/dep/index.js; touch fx/node_modules/x')).toBe('dep');
    expect((await provisioned(p)).shell('ls fx/node_modules')).toBe('dep');
  });

  test('links stay links, and lead into the worktree', async () => {
    const p = bare(FILES);
    p.write({ 'out/file': '', 'store/dep/lib': 'lib', 'store/other': '', '../shared/data': 'data' });
    inCheckout(
      p,
      'cd out; ln -s ../priv near; ln -s "$PWD/../priv" far; ln -s gone broken; ln -s ../store/dep ../../shared .',
    );
    const { shell } = await provisioned(p);
    expect(shell('echo new > priv/text; cat out/near/text out/far/text; readlink out/broken')).toBe('new\nnew\ngone');
    expect(shell('cat out/dep/lib out/shared/data; ls store')).toBe('libdatadep');
  });

  test('a listed link to a file outside becomes a copy', async () => {
    const p = bare({ ...FILES, '.worktreeinclude': '.env\n' });
    p.write({ '../shared.env': 'MODE=test\n' });
    inCheckout(p, 'mkdir api; ln -s ../../shared.env api/.env');
    expect((await provisioned(p)).shell('cat api/.env; echo edit > api/.env')).toBe('MODE=test');
    expect(p.read('../shared.env')).toBe('MODE=test\n');
  });

  test('holdouts and the user’s other worktrees are left out, and code from a fork gets nothing', async () => {
    const p = bare(FILES);
    p.write({ 'out/kept': '', 'out/holdout.js': '' });
    p.git('worktree', 'add', '-q', '--detach', 'out/other');
    const holdouts = { files: ['out/holdout.js'], shown: false };
    expect((await provisioned(p, { holdouts })).shell('ls out')).toBe('kept');
    expect((await provisioned(p, { foreign: true })).shell('ls')).toBe('priv');
  });

  test('the list may be in UTF-16, with any line endings', async () => {
    const p = bare({ ...FILES, '.worktreeinclude': Buffer.from('\uFEFF# Mine\rout/\r\n', 'utf16le') });
    p.write({ 'out/kept': '' });
    expect((await provisioned(p)).shell('ls out')).toBe('kept');
  });
});

describe('installs', () => {
  const MANIFEST = '{ "dependencies": { "dep": "1" } }';

  function nodeProject(lockfiles) {
    const folders = lockfiles.map((lockfile) => path.dirname(lockfile));
    const p = bare({
      '.gitignore': 'node_modules\n',
      ...Object.fromEntries(lockfiles.map((lockfile) => [lockfile, ''])),
      ...Object.fromEntries(folders.map((folder) => [`${folder}/package.json`, MANIFEST])),
    });
    for (const folder of folders) p.write({ [`${folder}/node_modules/dep`]: 'copied' });
    return p;
  }

  test.each(['uv.lock', 'pnpm-lock.yaml'])('%s without its manager is only a warning', async (lockfile) => {
    const p = bare({ [lockfile]: '', 'package.json': MANIFEST });
    fs.symlinkSync(execFileSync('sh', ['-c', 'command -v git']).toString().trim(), path.join(p.bin, 'git'));
    p.env.PATH = p.bin;
    const { failure, warnings } = await provisioned(p);
    expect({ failure, warnings }).toEqual({ warnings: [expect.stringMatching(/^(uv|pnpm) is not installed/)] });
  });

  test('a failed install gives way to the checkout’s packages, unless the change needs it', async () => {
    const p = nodeProject(['web/pnpm-lock.yaml']);
    program(p, 'pnpm', 'mkdir -p node_modules/half; exit 1');
    const { failure, warnings, shell } = await provisioned(p);
    expect({ failure, warnings }).toEqual({ warnings: [expect.stringContaining('the packages of your checkout')] });
    expect(shell('ls web/node_modules')).toBe('dep');
    expect((await provisioned(p, { altered: editOf('web/package.json') })).failure).toContain('pnpm install');
    const withSetup = await provisioned(p, { altered: editOf('web/package.json'), setup: 'exit 7' });
    expect(withSetup.failure).toMatch(/pnpm install.*exit 7/s);
  });

  test('a failed uv leaves no empty environment in front of the user’s Python', async () => {
    const p = bare({ 'uv.lock': '' });
    program(p, 'uv', 'mkdir -p .venv/bin; touch .venv/pyvenv.cfg .venv/bin/python; exit 1');
    const { failure, shell } = await provisioned(p);
    expect([failure, shell('ls -A; echo $VIRTUAL_ENV')]).toEqual([undefined, '.git\nuv.lock']);
  });

  test('only the project whose dependencies changed is installed again', async () => {
    const p = nodeProject(['yarn.lock', 'web/yarn.lock', 'docs/yarn.lock']);
    p.commit({ 'tool/package.json': MANIFEST, 'tool/node_modules/.package-lock.json': '' });
    program(p, 'yarn', 'mkdir node_modules; printf installed > node_modules/dep');
    const { shell } = await provisioned(p, { altered: editOf('package.json', 'web/yarn.lock') });
    expect(shell('cat {.,web,docs}/node_modules/dep; ls -A tool/node_modules')).toBe(
      'installedinstalledcopied.package-lock.json',
    );
  });

  test('ignored dependency folders and lockfiles are copied, without logins', async () => {
    const p = bare({
      '.gitignore': 'libs/*\n!.keep\n.bundle\ngems\nGemfile.lock\ndeps\n',
      'api/composer.json': '{ "config": { "vendor-dir": "../libs" } }',
      'libs/.keep': '',
      'web/Gemfile': '',
    });
    p.write({
      'libs/autoload.php': '',
      'web/.bundle/config': 'BUNDLE_PATH: "gems"\nBUNDLE_GEMS__EXAMPLE__COM: "user:made-up"\n',
      'web/gems/a.rb': '',
      'web/Gemfile.lock': '',
      'web/deps/unrelated': '',
    });
    expect((await provisioned(p)).shell('ls libs; cd web; LC_ALL=C ls . gems; cat .bundle/config')).toBe(
      'autoload.php\n.:\nGemfile\nGemfile.lock\ngems\n\ngems:\na.rb\nBUNDLE_PATH: "gems"',
    );
  });
});

describe('Python', () => {
  const FILES = {
    '.gitignore': 'env\n_version.py\n',
    'backend/pyproject.toml': '',
    'backend/src/calc/__init__.py': '',
    'backend/src/calc/old.py': '',
  };
  const WHERE = `-c 'import calc; print(calc.__file__)'`;
  const inUserSite = (p, line) =>
    inCheckout(p, `site=$(python3 -m site --user-site); mkdir -p $site; cd $site; ${line}`);
  const HOOK = (p) => `import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        file = {"calc": "__init__.py", "calc.old": "old.py"}.get(name)
        return file and importlib.util.spec_from_file_location(name, "${p.repo}/backend/src/calc/" + file)
sys.meta_path.append(Finder)`;

  test.each([
    ['a .pth file', (p) => `echo ${p.repo}/backend/src > calc.pth`],
    ['an import hook', (p) => `echo import hook > calc.pth; echo '${HOOK(p)}' > hook.py`],
    ['a link', (p) => `ln -s ${p.repo}/backend/src/calc .`],
  ])('an editable install by %s leads into the worktree', async (_, install) => {
    const p = bare(FILES);
    inUserSite(p, install(p));
    p.write({ 'backend/src/calc/_version.py': '' });
    const { root, shell } = await provisioned(p);
    expect(shell(`python3 ${WHERE}`)).toBe(`${root}/backend/src/calc/__init__.py`);
    expect(shell('rm backend/src/calc/old.py; python3 -c "import calc._version, calc.old"')).toContain(
      "No module named 'calc.old'",
    );
  });

  test('the user’s sitecustomize still runs, and a script in the checkout finds its neighbours', async () => {
    const p = bare(FILES);
    p.write({ '../own/sitecustomize.py': 'print("own")', 'env/a.py': 'import b', 'env/b.py': 'print("b")' });
    p.env.PYTHONPATH = path.join(p.root, 'own');
    expect((await provisioned(p)).shell(`python3 ${p.repo}/env/a.py`)).toBe('own\nb');
  });

  test.each([undefined, 'mine'])('a check may replace PYTHONPATH, with PYTHONUSERBASE at %s', async (base) => {
    const p = bare(FILES);
    if (base) p.env.PYTHONUSERBASE = path.join(p.root, base);
    inUserSite(p, `echo ${p.repo}/backend/src > calc.pth`);
    const { root, shell } = await provisioned(p);
    const inChild = `-c 'import subprocess, sys; subprocess.run(sys.argv[1:])' python3 ${WHERE}`;
    for (const line of [`PYTHONPATH=. python3 ${WHERE}`, `python3 -E ${WHERE}`, `PYTHONPATH=. python3 ${inChild}`])
      expect(shell(line), line).toBe(`${root}/backend/src/calc/__init__.py`);
    // pip installs into this folder.
    const scripts = `python3 -c 'import sysconfig; print(sysconfig.get_path("scripts", "posix_user"))'`;
    expect(shell(scripts)).toBe(inCheckout(p, scripts).toString().trim());
  });

  test('a hook that asks all other hooks still works', async () => {
    const p = bare(FILES);
    const hook = `import sys
class Finder:
    def find_spec(*args):
        specs = (other.find_spec(*args) for other in sys.meta_path if other is not Finder)
        return next(filter(None, specs), None)
sys.meta_path.insert(0, Finder)`;
    inUserSite(p, `echo import hook > a.pth; echo '${hook}' > hook.py`);
    expect((await provisioned(p)).shell('python3 -c "import json; print(json.dumps(1))"')).toBe('1');
  });

  test('an environment in a subfolder is borrowed, even if a check sets PYTHONPATH', async () => {
    const p = bare(FILES);
    inCheckout(
      p,
      `python3 -m venv --without-pip backend/env; cd backend/env/lib/*/site-packages
      touch dep.py; echo ${p.repo}/backend/src > calc.pth`,
    );
    const { root, shell } = await provisioned(p);
    expect(shell(`backend/env/bin/python -m dep; PYTHONPATH=. backend/env/bin/python ${WHERE}`)).toBe(
      `${root}/backend/src/calc/__init__.py`,
    );
  });

  test('a conda environment in the checkout stays on PATH', async () => {
    const p = bare(FILES);
    p.write({ 'env/conda-meta/history': '', 'env/bin/tool': '#!/bin/sh\necho found' });
    Object.assign(p.env, { CONDA_PREFIX: `${p.repo}/env`, PATH: `${p.repo}/env/bin:${p.env.PATH}` });
    expect((await provisioned(p)).shell('tool')).toBe('found');
  });
});

test('a sibling’s links lead to the worktree and to the other copies, and its named pipe is left out', async () => {
  const p = bare({ '.worktreeinclude': '../lib\n../data\n', value: 'old\n', '../lib/a': '', '../data/b': 'old\n' });
  inCheckout(p, 'ln -s "$PWD/value" ../lib/value; ln -s ../data/b ../lib/b');
  inCheckout(p, 'mkfifo ../lib/pipe');
  const { shell } = await provisioned(p);
  expect(shell('echo new | tee value > ../data/b; cat ../lib/value ../lib/b; ls ../lib')).toBe('new\nnew\na\nb\nvalue');
});

test('the packages that a uv.lock declares do not include the project’s own', async () => {
  const entry = (name, source) => `[[package]]\nname = "${name}"\nsource = { ${source} }\n`;
  const p = bare({ 'api/uv.lock': entry('app', 'editable = "."') + entry('requests', 'registry = "index"') });
  const { worktree } = await provisioned(p);
  expect(await findDeclaredPackages(worktree)).toEqual({ node: [], python: ['requests'] });
});
