import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { withOwnBuilds } from '../../../src/runs/exec/builds/index.ts';
import { redirectToWorktree } from '../../../src/workspace/environment.ts';
import { tempFolder } from '../../support/project.ts';

const OWN = expect.stringMatching(/^@\/it's a slot\/own\/[\w-]+$/);
const ROOT = "it's a slot/tree/repo";

/** In files and variables, `@` stands for a new folder. It holds `home`, `checkout` and the slot. */
function machine(files = {}) {
  const top = tempFolder();
  const filled = (text) => text.replaceAll('@', top);
  const programs = { 'bin/cargo': '' };
  for (const [file, text] of Object.entries({ 'checkout/a': '', [`${ROOT}/a`]: '', ...programs, ...files })) {
    fs.mkdirSync(path.dirname(path.join(top, file)), { recursive: true });
    fs.writeFileSync(path.join(top, file), file.startsWith('bin/') ? text : filled(text), { mode: 0o755 });
  }
  const [checkout, root, slot] = ['checkout', ROOT, "it's a slot"].map((name) => path.join(top, name));
  const mapped = (env, change) =>
    Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value && change(value)]));
  const envOf = (given, { listed = [], ...command } = {}) => {
    const env = redirectToWorktree(mapped({ HOME: '@/home', PATH: '@/bin', ...given }, filled), checkout, root, listed);
    const journal = { state: { spec: { goal: { env: listed }, origin: { folder: '' } } } };
    return withOwnBuilds(env, { journal }, { worktree: { root, slot, repository: { checkout } }, ...command });
  };
  const shown = (...args) => mapped(envOf(...args), (value) => value.replaceAll(top, '@'));
  return { top, envOf, shown };
}

test.each([
  ['CARGO_TARGET_DIR', '@/shared', OWN],
  ['CARGO_TARGET_DIR', '../shared', OWN],
  ['CARGO_TARGET_DIR', '@/checkout/out', `@/${ROOT}/out`],
  ['CARGO_TARGET_DIR', 'out', 'out'],
  ['MIX_BUILD_ROOT', '@/shared', OWN],
  ['BUILD_DIR', '~/builds/shop', OWN],
  ['SHOP_OUT_DIR', '@/shared/', expect.stringMatching(/\/own\/\d+\/$/)],
  ['SHOP_BUILD_DIR', '@/ours', OWN],
  ['LLVM_BUILD_DIR', '@/llvm', '@/llvm'],
  ['REPORT_OUTPUT_PATH', '@/report.xml', '@/report.xml'],
  ['PUBLIC_BUILD_PATH', '/assets-of-the-shop/', '/assets-of-the-shop/'],
  ['OUT_DIR', '@', '@'],
  ['TRAVIS_BUILD_DIR', '@/checkout', `@/${ROOT}`],
  ['NX_WORKSPACE_ROOT_PATH', '@/checkout', `@/${ROOT}`],
  ['SOURCES', '@/checkout/src', `@/${ROOT}/src`],
  ['JAVA_HOME', '@/checkout/jdk', '@/checkout/jdk'],
  ['CARGO_HOME', '@/checkout/.cargo', '@/checkout/.cargo'],
  ['SETTINGS', '@/checkout/a', `@/${ROOT}/a`],
  ['GOCACHE', '@/go', '@/go'],
  ['APP_BIN', '@/checkout/out/app.js', `@/${ROOT}/out/app.js`],
  ['PLUGINS', '@/checkout/out:@/more:@/checkout/src', `@/${ROOT}/out:@/more:@/${ROOT}/src`],
  ['CA_FILE', '@/checkout/env/lib/ca.pem', '@/checkout/env/lib/ca.pem'],
  ['BROWSER', '@/checkout/node_modules/browser/run', '@/checkout/node_modules/browser/run'],
])('%s=%s in a worktree', (name, value, expected) => {
  const { shown } = machine({
    'llvm/CMakeCache.txt': 'CMAKE_HOME_DIRECTORY:INTERNAL=@/llvm-sources\n',
    'ours/CMakeCache.txt': 'CMAKE_HOME_DIRECTORY:INTERNAL=@/checkout\n',
    'checkout/env/pyvenv.cfg': '',
    [`${ROOT}/src/a`]: '',
    [`${ROOT}/.cargo/config.toml`]: '',
  });
  expect(shown({ [name]: value })[name]).toEqual(expected);
});

test('a variable still names an environment’s Python, which is a link that leads out of the checkout', () => {
  const { top, shown } = machine({ 'checkout/api/env/pyvenv.cfg': '', 'checkout/api/env/bin/activate': '' });
  fs.symlinkSync(process.execPath, `${top}/checkout/api/env/bin/python`);
  const env = { PYTHON: '@/checkout/api/env/bin/python' };
  expect(shown(env)).toMatchObject(env);
});

test('--env keeps a folder that only looks like a build folder, and never a known one', () => {
  const env = { SDK_BUILD_DIR: '@/sdk', CARGO_TARGET_DIR: '@/shared' };
  expect(machine().shown(env, { listed: Object.keys(env) })).toMatchObject({ ...env, CARGO_TARGET_DIR: OWN });
});

test('--env keeps a path of the checkout only if the worktree lacks it', () => {
  const env = { TOOL: '@/checkout/out/tool', SETTINGS: '@/checkout/a', NEW: '@/checkout/out/new' };
  const shown = machine({ 'checkout/out/tool': '' }).shown(env, { listed: Object.keys(env) });
  expect(shown).toMatchObject({ TOOL: env.TOOL, SETTINGS: `@/${ROOT}/a`, NEW: `@/${ROOT}/out/new` });
});

const target = (folder) => `[build]\ntarget-dir = "${folder}"\n`;
test.each([
  [{}, undefined],
  [{ 'home/.cargo/config': target('@/shared') }, OWN],
  [{ '.cargo/config.toml': target('shared') }, OWN],
  [{ 'home/.cargo/config.toml': 'include = ["more.toml"]', 'home/.cargo/more.toml': target('shared') }, OWN],
  [{ 'home/.cargo/config.toml': 'include = [{ path = "config.toml" }]' }, undefined],
  [{ 'home/.cargo/config.toml': '[build' }, undefined],
  [{ 'home/.cargo/config.toml': target('@/shared'), [`${ROOT}/.cargo/config.toml`]: target('out') }, undefined],
  [{ [`${ROOT}/apps/api/.cargo/config.toml`]: target('../../out') }, undefined],
  [{ [`${ROOT}/apps/api/.cargo/config.toml`]: target('../../../out') }, OWN],
])('Cargo’s target folder with %j', (files, expected) => {
  expect(machine(files).shown({}).CARGO_TARGET_DIR).toEqual(expected);
});

test.each([
  ['{workspace-root}/out', undefined],
  ['{cargo-cache-home}/build/{workspace-path-hash}', OWN],
])('Cargo’s build folder %s', (folder, expected) => {
  const { shown } = machine({ 'home/.cargo/config.toml': `build.build-dir = "${folder}"` });
  expect(shown({}).CARGO_BUILD_BUILD_DIR).toEqual(expected);
});

test.each([
  [{}, {}, '-test.count=1'],
  [{ GOFLAGS: '-race' }, {}, '-race -test.count=1'],
  [{ GOFLAGS: '-count=3' }, {}, '-count=3'],
  [{ GOFLAGS: '-race' }, { isAgent: true }, '-race'],
])('Go’s flags for %j and %j', (env, command, expected) => {
  expect(machine().shown(env, command).GOFLAGS).toBe(expected);
});

test('a machine without these tools gets no file', () => {
  const { top, shown } = machine();
  const before = fs.readdirSync(top, { recursive: true });
  expect(shown({})).toMatchObject({ PATH: '@/bin', TURBO_FORCE: 'true' });
  expect(fs.readdirSync(top, { recursive: true })).toEqual(before);
});

describe('Gradle’s home', () => {
  const DISTRIBUTION = 'wrapper/dists/gradle-8.5-bin/abc';
  const FILES = ['gradle.properties', 'caches/8.5/a', 'caches/modules-2/a', 'daemon/a', 'init.d/mine.gradle'];
  const contents = (command) => {
    const names = [...FILES, `${DISTRIBUTION}/gradle-8.5/a`, `${DISTRIBUTION}/gradle-8.5-bin.zip.lck`];
    const { top, envOf } = machine(Object.fromEntries(names.map((name) => [`home/.gradle/${name}`, ''])));
    const env = envOf({ GRADLE_OPTS: '-Xmx1g' }, command);
    // Gradle's start script splits its options with xargs.
    const options = execFileSync('xargs', ['-n1'], { input: env.GRADLE_OPTS, encoding: 'utf8' });
    const [, home] = /^-Xmx1g\n-Dgradle\.user\.home=(.*)\n$/.exec(options);
    const links = execFileSync('find', ['.', '-type', 'l'], { cwd: home, encoding: 'utf8' });
    return { top, env, home, links: links.match(/(?<=^\.\/).*/gm).sort() };
  };

  test('links to the user’s downloads and settings, and lists their versions', () => {
    const { home, links } = contents({});
    const shared = ['caches/build-cache-1', 'caches/modules-2', 'gradle.properties', 'init.d/mine.gradle'];
    expect(links).toEqual([...shared, 'jdks', 'wrapper']);
    expect(fs.readdirSync(path.join(home, 'caches/8.5'))).toEqual([]);
  });

  test('in the sandbox, links only to what Gradle does not write', () => {
    const { top, env, links } = contents({ policy: { strict: true, rules: [] } });
    expect(links).toEqual(['gradle.properties', 'init.d/mine.gradle', `${DISTRIBUTION}/gradle-8.5`]);
    expect(env.GRADLE_RO_DEP_CACHE).toBe(path.join(top, 'home/.gradle/caches'));
  });
});

test.each([
  [['test', '//a b'], {}, "--bazelrc=@/it's a slot/own/bazel/check.rc|test|//a b|@/bin"],
  [['test'], { PAWL_ROLE: 'build' }, "--bazelrc=@/it's a slot/own/bazel/agent.rc|test|@/bin"],
  [['--version'], {}, '--version|@/bin'],
])('what Bazel gets for %j and %j', (args, more, expected) => {
  const { top, envOf } = machine({ 'bin/bazel': '#!/bin/sh\nprintf "%s|" "$@"; printf %s "$PATH"' });
  const printed = execFileSync('bazel', args, { env: { ...envOf({}), ...more }, encoding: 'utf8' });
  expect(printed.replaceAll(top, '@')).toBe(expected);
});
