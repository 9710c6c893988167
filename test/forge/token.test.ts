// Which repository pawl signs in to, and what its token may do there.
import { expect, test } from 'vitest';
import { FORGE_NEEDS } from '../../src/core/forge/needs.ts';
import { openForge } from '../../src/runs/actions/open-forge.ts';
import { findCheckout } from '../../src/workspace/git/checkout.ts';
import { openRepository } from '../../src/workspace/git/repository.ts';
import { openGitHub } from '../support/github/open.ts';
import { REPORT } from '../support/loops.ts';

test('a shorthand in origin is expanded, and a full address that leads to a mirror is not', async () => {
  const { p } = await openGitHub();
  p.git('config', 'url.https://github.com/.insteadOf', 'gh:');
  p.git('config', 'url.git@github.com:acme/.insteadOf', 'work:');
  p.git('config', 'url.https://mirror.test/cache/.insteadOf', 'https://github.com/mirrored/');
  // Signing in only works out an address, and calls none. `ssh` is not on this PATH.
  p.link('git');
  const env = { ...p.env, PATH: p.bin, GITHUB_API_URL: undefined };
  const repository = await openRepository(await findCheckout(p.repo, env), env);
  const names = [];
  for (const address of ['gh:acme/widgets', 'work:gadgets', 'https://github.com/mirrored/things']) {
    p.git('config', 'remote.origin.url', address);
    names.push((await openForge(repository, {}, {})).repository);
  }
  expect(names).toEqual(['acme/widgets', 'acme/gadgets', 'mirrored/things']);
});

test('what a token may do is found by reading', async () => {
  const { gh, forge } = await openGitHub();
  const notGranted = async () => {
    const findings = await forge.checkNeeds(Object.keys(FORGE_NEEDS));
    return findings.filter(({ status }) => status !== 'granted').map(({ need, status }) => `${need} ${status}`);
  };
  expect(await notGranted()).toEqual([]);
  gh.token.role = 'triage';
  expect(await notGranted()).toEqual(['write-workflows missing', 'merge missing']);
  Object.assign(gh.token, { role: 'admin', scopes: ['public_repo'] });
  expect(await forge.checkNeeds(['merge'])).toMatchObject([{ status: 'missing', detail: 'Give it the scope "repo".' }]);
  gh.token.permissions = { contents: 'read', pull_requests: 'write', statuses: 'read', actions: 'read' };
  expect(await notGranted()).toEqual([
    'read-issues missing',
    'read-ci partial',
    'read-deployments missing',
    'write-issues missing',
    'write-pulls unknown',
    'write-workflows unknown',
    'merge unknown',
  ]);
  expect(gh.writes()).toEqual([]);
});

test('doctor names what the token lacks for each loop', { tags: ['long'] }, async () => {
  const { p, gh } = await openGitHub();
  p.link('git');
  const agent = p.agent(REPORT);
  const doctor = async (env) => {
    const { code, findings } = await p.json(['doctor'], { env: { PATH: p.bin, ...env } });
    return [
      code,
      ...findings.filter(({ subject }) => subject === 'token').map((each) => `${each.status} ${each.detail}`),
    ];
  };
  p.loop('local', { source: p.source().key, agent });
  p.loop('read', { source: { github: 'issues' }, agent });
  p.loop('watch', { source: { github: 'pulls' }, level: 'auto', actions: ['comment'], agent });
  gh.token.permissions = { issues: 'read', pull_requests: 'read', actions: 'read' };
  expect(await doctor()).toEqual([
    0,
    'ok For read, on acme/widgets:\nThe token can read issues.',
    expect.stringMatching(/^note For watch.*"Commit statuses: read".*cannot tell.*"Pull requests: write"/s),
  ]);
  expect(await doctor({ GITHUB_TOKEN: 'wrong' })).toEqual([0, expect.stringMatching(/^note For read, watch:.*401/s)]);
  expect(gh.writes()).toEqual([]);
});
