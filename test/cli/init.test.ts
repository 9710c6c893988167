import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { github } from '../support/github/index.ts';
import { loopProject } from '../support/loops.ts';

test('init finds the test command, the agent and the main branch, keeps the comments, and says why there is nothing', async () => {
  const p = loopProject({ 'pnpm-lock.yaml': '' });
  await github(p);
  p.git('push', '-q', 'origin', 'main:trunk');
  p.git('--git-dir', p.bare, 'symbolic-ref', 'HEAD', 'refs/heads/trunk');
  fs.writeFileSync(path.join(p.bin, 'codex'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const { code, stdout } = await p.pawl(['init', 'ci-sweeper']);
  expect([code, stdout]).toEqual([0, expect.stringContaining('No workflow is red on trunk.')]);
  expect(p.read('.pawl/loops/ci-sweeper.md')).toMatch(
    /# Who takes over.*branch: trunk.*branches: \[ ?trunk.*pnpm test.*agent: codex/s,
  );
});

test('with --branch, a loop finds its work on that branch', async () => {
  const p = loopProject();
  const gh = await github(p);
  p.git('push', '-q', 'origin', 'main:refs/heads/develop');
  for (const base of ['main', 'develop']) gh.merge(gh.pull({ base }).number);
  const agent = p.agent('true');
  expect(await p.init('post-merge-cleanup', agent, '--branch', 'develop')).toMatchObject({
    items: [{ id: 'merged-2' }],
    skipped: [],
  });
  const { files } = await p.init('issue-triage', agent, '--branch', 'develop', '--print');
  expect(files.map(({ text }) => /^branch: (.*)/m.exec(text)?.[1])).toEqual(['develop', 'develop']);
  await expect(p.init('ci-sweeper', agent, '--branch', 'nope')).rejects.toThrow('origin has no branch nope');
});

test('with no GitHub, no test command and no sandbox, it still writes a loop that cannot be raised above report by accident', async () => {
  const p = loopProject({ 'package.json': null });
  fs.writeFileSync(path.join(p.bin, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  const made = await p.json(['init', 'pr-babysitter']);
  expect([made.code, made.warnings.length, made.why]).toEqual([0, 3, expect.stringContaining('"origin"')]);
  p.raise('pr-babysitter');
  expect((await p.pawl(['fire', 'pr-babysitter'])).stderr).toMatch(/checks:.*sandbox:/s);
});

test.each([
  [['pr-babysiter'], /Did you mean "pr-babysitter"/],
  [['deploy-verifier'], /needs the address/],
  [['deploy-verifier', '--url', 'example.com'], /--url: expected an http/],
  [['feedback-clusters', '--slack', '#general'], /--slack: expected the id/],
  [['ci-health', '--agent', 'claud'], /Did you mean "claude"/],
  [['ci-sweeper', '--url', 'http://127.0.0.1:1/'], /--url is for deploy-verifier/],
  [['ci-health', '--pattern', 'ci-sweeper'], /Give one pattern/],
  [['daily-triage'], /is there already/],
])('init %j is refused, and writes nothing', async (args, message) => {
  const p = loopProject({ '.pawl/loops/daily-triage.md': 'Mine.\n' });
  expect(await p.pawl(['init', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  expect(p.git('status', '--porcelain')).toBe('');
});
