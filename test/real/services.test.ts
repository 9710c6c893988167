// What `pawl init --service` writes, read by the programs that will have to read it.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { item, loopProject } from '../support/loops.ts';
import { PAWL } from '../support/project.ts';

const AWKWARD = { folder: 'my 100% <repo> & "co"' };

test('systemd takes the unit, and an earlier one is not written over unasked', async () => {
  const p = loopProject({}, AWKWARD);
  const { file } = await p.json(['init', '--service', 'systemd']);
  const { status, stderr } = spawnSync('systemd-analyze', ['verify', '--man=no', file], { encoding: 'utf8' });
  expect([status, stderr.split('\n').filter((line) => line.includes(path.basename(file)))]).toEqual([0, []]);
  fs.appendFileSync(file, '# mine\n');
  expect((await p.pawl(['init', '--service', 'systemd'])).code).toBe(2);
  expect(fs.readFileSync(file, 'utf8')).toContain('# mine');
});

test('the launchd agent is a property list whose command starts pawl serve', async () => {
  const p = loopProject({}, AWKWARD);
  const { file } = await p.json(['init', '--service', 'launchd']);
  const asJson = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
  const agent = JSON.parse(execFileSync('python3', ['-c', asJson, file], { encoding: 'utf8' }));
  const [program, ...args] = agent.ProgramArguments;
  const options = { cwd: agent.WorkingDirectory, env: agent.EnvironmentVariables, encoding: 'utf8' } as const;
  expect(execFileSync(program, [...args, '--help'], options)).toContain('Usage: pawl serve');
});

test('actionlint takes the workflow, and its steps carry a waiting run to a job on a fresh machine', async () => {
  const p = loopProject();
  const keys = { level: 'assist', on: { every: '15m' }, actions: ['push', 'notify'], env: 'NPM_TOKEN' };
  p.loop('sweep', p.fixer(p.agent('fix add mul neg'), p.source(item('1', { branch: 'main' })), keys));
  p.loop('confined', { sandbox: true, agent: 'codex' }, 'Look.');
  const { file, text } = await p.json(['init', '--service', 'actions']);
  execFileSync('actionlint', ['-shellcheck=', file], { stdio: 'inherit' });
  p.commit();
  p.origin();

  // A simulation of two jobs: the workflow's own scripts, with the cache played by a copy and `gh` by a stub.
  const { steps } = parse(text).jobs.pawl;
  const state = path.join(p.env.HOME, '.local/state/pawl');
  const cache = path.join(p.root, 'cache');
  fs.writeFileSync(path.join(p.bin, 'gh'), '#!/bin/sh\n', { mode: 0o755 });
  fs.symlinkSync(PAWL, path.join(p.bin, 'pawl'));
  const job = (COMMAND, NAME = '') => {
    const env = { ...p.env, PAWL_HOME: undefined, COMMAND, NAME, GITHUB_SHA: p.tip('main') };
    const bash = (script, cwd) => execFileSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
    bash(
      `rm -rf '${p.repo}' '${state}'; git clone -q --no-local '${p.bare}' '${p.repo}'; mkdir -p '${cache}' '${state}'; cp -r '${cache}'/. '${state}'`,
      p.root,
    );
    const printed = steps
      .filter(({ name }) => /^(Bring|Run|Pack)/.test(name ?? ''))
      .map(({ run }) => bash(run, p.repo));
    bash(`cp -r ${steps.at(-1).with.path.trim().replaceAll('\n', ' ')} '${cache}'`, p.root);
    return printed[1];
  };
  job('tick');
  const [run] = await p.json(['runs'], { env: { PAWL_HOME: state } });
  expect([run.outcome, p.tip('main')]).toEqual(['needs-human', run.base]);
  job('tick');
  job('approve', run.id);
  expect(p.tip('main')).toBe(run.commit);
  expect(await p.json(['runs'], { env: { PAWL_HOME: state } })).toMatchObject([{ outcome: 'met' }]);
});
