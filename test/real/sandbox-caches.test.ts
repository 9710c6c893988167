// Tools that write to a cache in the home folder, under both kinds of confinement.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { project } from '../support/project.ts';
import { goProxy, npmRegistry } from './support/registry.ts';
import { toolsPath } from './support/tools.ts';

const json = JSON.stringify;
/** Several packages call their program yarn, so Yarn 4 is found by its package, beside Bun's. */
const YARN = path.resolve(fs.realpathSync(which('bun', process.env) ?? '.'), '../../../@yarnpkg/cli-dist/bin/yarn.js');

/** A project in which the user has run `install`. With `cold`, the user's caches are then removed. */
async function installed(files, env, install, cold) {
  const p = project(files, { sample: { '.gitignore': 'node_modules\n.pnp.*\n.yarn\n' }, commit: false });
  Object.assign(p.env, env(p), { PATH: `${p.bin}:${toolsPath(p.root, ['bwrap', 'corepack', 'go'])}` });
  fs.symlinkSync(YARN, path.join(p.bin, 'yarn'));
  await promisify(execFile)('bash', ['-c', install], { cwd: p.repo, env: p.env });
  p.commit();
  for (const name of cold ? ['.yarn', '.cache', '.local', 'go'] : [])
    fs.rmSync(path.join(p.env.HOME, name), { recursive: true, force: true });
  return p;
}

async function expectMet(p, script, check, flags) {
  const run = await p.goal({ spec: `cmd:${script}` }, '--check', check, '--max-turns', '1', ...flags);
  const { stdout } = await p.pawl(['logs', run.id]);
  expect(run, run.stderr + stdout).toMatchObject({ outcome: 'met', turns: 1 });
  return run;
}

describe.each([
  { flags: [], cold: true },
  { flags: ['--sandbox'], cold: true },
  { flags: ['--sandbox'], cold: false },
])('with $flags, and cold caches: $cold', ({ flags, cold }) => {
  test('Yarn 4 installs with Plug’n’Play, and the agent adds a package', async () => {
    const registry = await npmRegistry({ first: { 'index.js': '' }, second: { 'index.js': '' } });
    const files = {
      'package.json': json({ name: 'app', dependencies: { first: '1.0.0' } }),
      '.yarnrc.yml': 'unsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n',
    };
    const p = await installed(files, () => ({ YARN_NPM_REGISTRY_SERVER: registry.url }), 'yarn install', cold);
    // With a warm cache, the first package is in no registry any more.
    if (!cold) p.env.YARN_NPM_REGISTRY_SERVER = (await npmRegistry({ second: { 'index.js': '' } })).url;
    const script = 'yarn node -r first -e 0 && yarn add second';
    // As a holdout, Yarn starts only once, in a clean checkout.
    const holdout = ['--holdout', 'yarn node -r first -r second -e 0'];
    const run = await expectMet(p, script, 'grep second package.json', [...flags, ...holdout]);
    expect(run.files).toEqual(['package.json', 'yarn.lock']);
  });

  test('Corepack runs the version of pnpm that the project names', async () => {
    const pnpm = {
      'package.json': { version: '9.0.0', bin: { pnpm: 'bin/pnpm.cjs' } },
      'bin/pnpm.cjs': '#!/usr/bin/env node\nconsole.log("pinned");\n',
    };
    const registry = await npmRegistry({ pnpm });
    const files = { 'package.json': json({ packageManager: `pnpm@9.0.0+sha1.${registry.hashes.pnpm}` }) };
    const env = () => ({ COREPACK_NPM_REGISTRY: registry.url });
    const pinned = 'corepack pnpm which | grep pinned';
    const p = await installed(files, env, pinned, cold);
    if (!cold) registry.close();
    await expectMet(p, `${pinned} > done`, `${pinned} && test -s done`, flags);
  });

  test('Go fetches modules, and keeps the tools in GOPATH', async () => {
    const files = { 'go.mod': 'module app\n\ngo 1.21\n', 'a.go': 'package app\n\nimport _ "example.invalid/first"\n' };
    const env = ({ env }) => goProxy(path.join(env.HOME, 'proxy'), 'first', 'second');
    const p = await installed(files, env, 'go mod tidy', cold);
    p.write({ '../home/go/bin/lint': '#!/bin/sh\n' });
    if (!cold) fs.rmSync(path.join(p.env.HOME, 'proxy/example.invalid/first'), { recursive: true });
    const script = `go get example.invalid/second && echo 'import _ "example.invalid/second"' >> a.go`;
    await expectMet(p, script, '"$(go env GOPATH)/bin/lint" && go build ./... && grep second a.go', flags);
  });
});
