// Real build tools, each with a cache or a build folder that checkouts share. In most tests the agent's fix needs an
// ignored file, and the agent runs the check itself. Only a replay of that run can pass on a clean checkout.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { expectOutcome, project } from '../support/project.ts';
import { toolsPath } from './support/tools.ts';

const MODES = [[[]], [['--unconfined']], [['--sandbox']]];
const json = JSON.stringify;

/** `tools` are added to the usual ones. */
function sample(files, tools = []) {
  const ignored = 'local.txt\nnode_modules\n.turbo\n.nx\n.gradle\nbuild\nbazel-*\n*.lock\n';
  const p = project(files, { sample: { '.gitignore': ignored } });
  p.env.PATH = `${toolsPath(p.root, tools)}:${toolsPath(p.root)}`;
  const shell = (line) => promisify(execFile)('bash', ['-c', line], { cwd: p.repo, env: p.env });
  return { p, shell };
}

/**
 * `check` passes only while there is a `local.txt`. It passes in set-up, which then removes that file, and twice for the
 * agent. Expects that it fails on the clean checkout. Returns a reader of the run's logs.
 */
async function expectNoReplay(p, check, flags) {
  const agent = p.agent(`touch local.txt; echo more >> notes.txt; ${check} >&2 && ${check} >&2`);
  const setup = `touch local.txt && ${check} && rm local.txt`;
  const run = await p.goal(agent, '--check', check, '--setup', setup, '--max-turns', '1', ...flags);
  expectOutcome(run, 'over-budget');
  const folder = path.join(p.env.PAWL_HOME, 'runs', run.id);
  const log = (name) => {
    const file = fs.readdirSync(folder).findLast((each) => each.endsWith(`${name}.log`));
    return fs.readFileSync(path.join(folder, file), 'utf8');
  };
  expect(log('baseline')).toMatch(/\[exit [1-9]/);
  expect(log('turn-1-proof')).toMatch(/\[exit [1-9]/);
  return log;
}

/** A server that answers `body`, or has nothing if there is none. Returns its address, and the requests that it got. */
async function server(body?: Buffer) {
  const requests: string[] = [];
  const listener = http.createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.statusCode = body ? 200 : 404;
    request.resume().on('end', () => response.end(body));
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return { url: `http://127.0.0.1:${(listener.address() as { port: number }).port}`, requests };
}

const filesBelow = (folder) => (fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }).sort() : []);

const MONOREPO = {
  'package.json': json({ name: 'shop', private: true, packageManager: 'npm@10.8.2', workspaces: ['packages/*'] }),
  'packages/a/package.json': json({ name: 'a', version: '1.0.0', scripts: { test: 'test -f ../../local.txt' } }),
};

describe('Turborepo', () => {
  test.each(MODES)('replays nothing, and leaves the shared and the remote cache alone %j', async (flags) => {
    const remote = await server();
    const settings = { tasks: { test: {} }, remoteCache: { apiUrl: remote.url, teamId: 'team_shop' } };
    const { p, shell } = sample(
      {
        ...MONOREPO,
        'turbo.json': json(settings),
        '../home/.config/turborepo/config.json': json({ token: 'made-up' }),
      },
      ['turbo'],
    );
    const shared = path.join(p.notes, 'cache');
    Object.assign(p.env, { TURBO_TELEMETRY_DISABLED: '1', TURBO_NO_UPDATE_NOTIFIER: '1', TURBO_CACHE_DIR: shared });
    await shell('npm install --offline --no-audit');
    p.commit();
    const log = await expectNoReplay(p, 'turbo run test --cache=local:rw,remote:rw', flags);
    expect(log('turn-1-build')).toContain('cache hit');
    expect({ remote: remote.requests, shared: filesBelow(shared) }).toEqual({ remote: [], shared: [] });
  });
});

describe('Nx', () => {
  test.each(MODES)('replays nothing, and leaves the shared and the remote cache alone %j', async (flags) => {
    const remote = await server();
    const settings = { analytics: false, neverConnectToCloud: true, targetDefaults: { test: { cache: true } } };
    const { p, shell } = sample({ ...MONOREPO, 'nx.json': json(settings) }, ['nx']);
    await shell('npm install --offline --no-audit');
    fs.symlinkSync(path.join(which('nx', process.env), '../../nx'), path.join(p.repo, 'node_modules/nx'));
    p.commit();
    p.env.NX_SELF_HOSTED_REMOTE_CACHE_SERVER = remote.url;
    // The sandbox shows Nx's packages only if they are on PATH with their real folder.
    p.env.PATH += `:${path.dirname(which('nx', process.env))}`;
    const log = await expectNoReplay(p, 'nx run-many -t test', flags);
    expect(log('turn-1-build')).toContain('read the output from the cache');
    const shared = filesBelow(path.join(p.env.HOME, '.nx')).filter((file) => /cache|databases/.test(file));
    expect({ remote: remote.requests, shared }).toEqual({ remote: [], shared: [] });
  });
});

test('Go runs the tests of each check, although it would find the agent’s result in its cache', async () => {
  const { p } = sample({
    'app/go.mod': 'module shop\n\ngo 1.20\n',
    'app/shop_test.go': `package shop\n\nimport ("os"; "testing")\n\nfunc TestLocal(t *testing.T) {
  if _, err := os.Stat("../local.txt"); err != nil { t.Fatal(err) }\n}\n`,
    '../home/.config/go/env': 'GOFLAGS=-trimpath\n',
  });
  const log = await expectNoReplay(p, '(cd app && go test -v ./...)', []);
  expect(log('turn-1-build')).toContain('(cached)');
  expect(filesBelow(path.join(p.env.HOME, '.cache/go-build')).length).toBeGreaterThan(300);
});

describe('Cargo', () => {
  const CRATE = {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': 'pub fn price() -> u8 { 777u32 as u8 }\n',
    'tests/price.rs': '#[test]\nfn price() { assert_eq!(shop::price(), 5); }\n',
  };
  const config = (key) => (p, shared) => p.write({ '../home/.cargo/config.toml': `[build]\n${key} = "${shared}"\n` });
  const variable = (p, shared) => Object.assign(p.env, { CARGO_TARGET_DIR: shared });

  test.each([
    ['CARGO_TARGET_DIR', [], variable],
    ['target-dir', ['--unconfined'], config('target-dir')],
    ['build-dir', ['--sandbox'], config('build-dir')],
  ])('with a shared %s, neither side runs the other’s binaries %j', async (_, flags, share) => {
    const { p, shell } = sample({ ...CRATE, '.gitignore': 'target\nCargo.lock\n' });
    share(p, path.join(p.notes, 'target'));
    p.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? path.join(process.env.HOME, '.rustup');
    await expect(shell('cargo test --offline')).rejects.toThrow('test failed');
    const agent = p.agent("echo 'pub fn price() -> u8 { 5 }' > src/lib.rs");
    const run = await p.goal(agent, '--check', 'cargo test --offline', ...flags);
    expectOutcome(run, 'met');
    await expect(shell('cargo test --offline')).rejects.toThrow('test failed');
  });
});

describe('Gradle', () => {
  const EMPTY_JAR = Buffer.from('504b0506'.padEnd(44, '0'), 'hex');
  const build = (url) => `plugins { id 'java' }
repositories { maven { url = '${url}'; allowInsecureProtocol = true; metadataSources { artifact() } } }
dependencies { implementation 'shop:prices:1' }
tasks.register('verify') {
    group = 'verification'
    def local = file('local.txt')
    def result = layout.buildDirectory.file('verified').get().asFile
    inputs.files(tasks.named('compileJava'))
    outputs.file(result)
    outputs.cacheIf { true }
    doLast {
        if (!local.exists()) throw new GradleException('No price')
        result.text = 'yes'
    }
}
`;
  test.each([[[]], [['--sandbox']]])('takes compiled code from its cache, and no other result %j', async (flags) => {
    const maven = await server(EMPTY_JAR);
    const { p, shell } = sample(
      {
        'settings.gradle': "rootProject.name = 'shop'\n",
        'build.gradle': build(maven.url),
        'src/main/java/Shop.java': 'class Shop {}\n',
        '../home/.gradle/gradle.properties': 'org.gradle.configuration-cache=true\n',
        '../home/.gradle/init.d/mine.gradle': "println 'my own script'\n",
      },
      ['gradle'],
    );
    const users = path.join(p.env.HOME, '.gradle');
    p.env.PATH = `${path.dirname(which('gradle', process.env))}:${p.env.PATH}`;
    await shell(`gradle --no-daemon --build-cache -g ${users} compileJava`);
    const before = { requests: [...maven.requests], daemons: filesBelow(path.join(users, 'daemon')) };
    const log = await expectNoReplay(p, 'gradle --build-cache verify', flags);
    expect(log('setup')).toMatch(/my own script[\s\S]*Configuration cache entry/);
    expect(log('turn-1-build')).toContain(':verify UP-TO-DATE');
    expect(log('setup').includes(':compileJava FROM-CACHE')).toBe(flags.length === 0);
    expect({ requests: maven.requests, daemons: filesBelow(path.join(users, 'daemon')) }).toEqual(before);
  });
});

describe('Bazel', () => {
  const RULES = `def _impl(ctx):
    ctx.actions.run_shell(inputs = [ctx.file.src], outputs = [ctx.outputs.executable],
                          use_default_shell_env = True, command = "cp %s %s" % (ctx.file.src.path, ctx.outputs.executable.path))
    return [DefaultInfo(runfiles = ctx.runfiles(files = [ctx.file.src]))]

script_test = rule(implementation = _impl, test = True, attrs = {"src": attr.label(allow_single_file = True)})
`;
  test.each([[[]], [['--sandbox']]])('takes built files from its disk cache, and no test result %j', async (flags) => {
    const { p } = sample(
      {
        WORKSPACE: '',
        BUILD: 'load(":rules.bzl", "script_test")\nscript_test(name = "price", src = "price.sh")\n',
        'rules.bzl': RULES,
        'price.sh': '#!/bin/sh\ntest -f "$(dirname "$(readlink -f price.sh)")/local.txt"\n',
      },
      [],
    );
    const outputBase = path.join(p.notes, 'base');
    // conda's `bazel` is a script that moves Bazel's files into conda's own folder, where they find their libraries.
    const program = which('bazel-real', process.env) ?? which('bazel', process.env);
    const libraries = `LD_LIBRARY_PATH=${path.join(program, '../../lib')}`;
    const options = [
      `startup --output_base=${outputBase}`,
      `build --disk_cache=${p.notes}/disk --action_env=${libraries} --test_env=${libraries}`,
      // These keep Bazel from downloading anything.
      'build --noenable_bzlmod --coverage_report_generator=//:price.sh',
    ];
    p.commit({ '.bazelrc': `${options.join('\n')}\n` });
    fs.symlinkSync(program, path.join(p.bin, 'bazel'));
    p.env.PATH = `${p.bin}:${path.dirname(program)}:${p.env.PATH}`;
    const log = await expectNoReplay(p, 'bazel test //:price', flags);
    expect(log('turn-1-build')).toContain('(cached) PASSED');
    expect(log('setup').includes('1 disk cache hit')).toBe(flags.length === 0);
    expect(fs.existsSync(outputBase)).toBe(false);
  });
});
