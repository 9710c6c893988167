// The real CLIs in pawl's confinement and sandbox, and on a machine that forbids user namespaces.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { PAWL } from '../support/project.ts';
import { newPlace } from './support/adapter-call.ts';
import { scriptedClis } from './support/cli.ts';
import { ALONE, DONE, FIX, goal } from './support/goal.ts';
import { goProxy } from './support/registry.ts';

test.each([[[]], [['--sandbox']]])('codex’s commands can write the caches of Go and npm with %j', async (flags) => {
  const place = newPlace();
  const home = path.join(place.root, 'cli-home');
  const { PATH } = (await scriptedClis(newPlace().root, [])).env;
  const env = {
    ...goProxy(path.join(home, 'proxy'), 'first'),
    PATH: `${PATH}:${path.dirname(which('go', process.env))}`,
    npm_config_update_notifier: 'true',
    npm_config_offline: 'true',
  };
  const shell = [
    'go mod download example.invalid/first@v1.0.0',
    'go list std > /dev/null',
    'npm cache verify',
    'test "$(npm config get update-notifier)" = false',
    '! touch ~/stray',
    FIX.shell,
  ].join(' && ');
  const { run } = await goal('codex', [{ shell }, DONE], [...ALONE, '--max-turns', '1', ...flags], { env, place });
  expect(run, run.reason).toMatchObject({ outcome: 'met' });
});

test('claude starts in the sandbox although the temporary folder that it would use cannot be written', async () => {
  const place = newPlace();
  const env = { CLAUDE_CODE_TMPDIR: path.join(place.root, 'cli-home/own-tmp') };
  const { run } = await goal('claude', [FIX, DONE], [...ALONE, '--sandbox', '--max-turns', '1'], { env, place });
  expect(run).toMatchObject({ outcome: 'met' });
});

test('where user namespaces are forbidden, codex is refused with the cause and the remedy', async () => {
  const place = newPlace();
  const { env, model } = await scriptedClis(place.root, [FIX, DONE]);
  const commit = 'git init -q && git -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m sample';
  const forbid = `${commit}; exec bwrap --dev-bind / / --unshare-user --uid 1000 --disable-userns "$@"`;
  const pawl = (...args) =>
    spawnSync('sh', ['-c', forbid, 'sh', process.execPath, PAWL, ...args], { cwd: place.repo, env, encoding: 'utf8' });
  const said = /sandbox of codex cannot start here.*bwrap: .*needs user namespaces/s;
  const { status, stderr } = pawl('goal', 'Fix', '--check', 'false', '--agent', 'codex', '--unconfined');
  expect([status, stderr, model.requests]).toEqual([2, expect.stringMatching(said), []]);
});
