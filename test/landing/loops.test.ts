// What a loop does with proven work when its branch has moved.
import { expect, test } from 'vitest';
import { killedAt } from '../support/killer.ts';
import { idsOf, KEEP_BOTH, landingProject } from '../support/landing.ts';
import { GATE, item } from '../support/loops.ts';
import { expectBadInput, expectOutcome, until } from '../support/project.ts';

function queue(script, ids, more = {}) {
  const p = landingProject();
  p.origin();
  const agent = p.agent(script);
  const verifier = p.agent('approve');
  const source = p.source(...ids.map((id) => (typeof id === 'string' ? item(id, { branch: 'main' }) : id)));
  p.loop('queue', p.fixer(agent, source, { level: 'assist', checks: ['./suite.sh'], verifier, ...more }));
  return { p, agent, verifier, source };
}

test('approved fixes for one branch are each built, verified and approved once, also across a crash', async () => {
  const { p, agent, verifier } = queue('touch fix-$CALL.txt', ['1', '2', '3']);
  const [first, second, third] = idsOf((await p.fire('queue')).runs);
  expect((await p.json(['approve', first, second])).map(({ outcome }) => outcome)).toEqual(['met', 'met']);
  await p.pawl(['approve', third], killedAt(p, 'bring-work done'));
  expect(await p.outcomes('queue')).toEqual(['met']);
  expect([agent.calls(), verifier.calls(), p.git('diff', '--name-only', 'main', p.tip('main'))]).toEqual([
    3,
    3,
    'fix-1.txt\nfix-2.txt\nfix-3.txt',
  ]);
});

test('a patch that an agent has changed needs a new approval', async () => {
  const { p, verifier } = queue(`if ((CALL < 3)); then echo $CALL >> list.txt; else ${KEEP_BOTH}; fi`, ['1', '2']);
  const [first, second] = idsOf((await p.fire('queue')).runs);
  const { commit } = await p.json(['approve', first]);
  expect([(await p.json(['approve', second])).outcome, p.tip('main'), verifier.calls()]).toEqual([
    'needs-human',
    commit,
    3,
  ]);
  expectOutcome(await p.json(['approve', second]), 'met');
  expect(p.at(p.tip('main'), 'list.txt')).toBe('start\n1\n2');
});

test('work that fails on the moved branch is not pushed, and the next fire builds anew', {
  tags: ['long'],
}, async () => {
  const { p } = queue('case $CALL in 1) mv defs/old defs/new;; 2) echo old > uses/a;; 5) echo new > uses/a;; esac', [
    '1',
    '2',
  ]);
  const [first, second] = idsOf((await p.fire('queue')).runs);
  const { commit } = await p.json(['approve', first]);
  const stale = await p.json(['approve', second]);
  expect([stale.outcome, stale.actions[0].status, p.tip('main')]).toEqual(['needs-human', 'stale', commit]);
  expectBadInput(await p.pawl(['approve', second]), 'did not fix that');
  expect((await p.fire('queue')).runs).toMatchObject([{ base: commit, approval: {} }]);
});

test.each([
  ['is rebased on a commit that came meanwhile', false, 'met'],
  ['is dropped if its item is about the commit that it started from', true, 'needs-human'],
])('at auto, the work %s', async (_, isAboutCommit, outcome) => {
  const { p, agent, source } = queue(`${GATE}; touch fix.txt`, ['1'], { level: 'auto' });
  if (isAboutCommit) source.set(item('1', { branch: 'main', revision: p.tip('main') }));
  const firing = p.fire('queue');
  await until(() => p.note('in'), 'the agent');
  const theirs = p.pushOther('main');
  p.go();
  const [run] = (await firing).runs;
  expect([run.outcome, p.tip(isAboutCommit ? 'main' : 'main^'), agent.calls()]).toEqual([outcome, theirs, 1]);
});

test('--until-empty works off a queue, each item on a new branch under a safe name', async () => {
  const next = `printf '{"id":"%s","title":"Next"}\\n' "$(sed -n "$(($(ls $NOTES/built | wc -l) + 1))p" $NOTES/ids)" | grep -v '"id":""'; true`;
  const p = landingProject();
  p.origin();
  p.write({ '../notes/ids': '../A/b~1.lock\ntaken\n', '../notes/built/.keep': '' });
  p.git('push', '-q', 'origin', 'main:refs/heads/fix/taken');
  const keys = {
    branch: 'main',
    branches: ['main'],
    checks: ['./suite.sh'],
    actions: [{ push: { branch: 'fix/{{ item.id }}' } }, { command: `cat >> ${p.notes}/filed` }],
  };
  p.loop('queue', p.fixer(p.agent('touch fix.txt $NOTES/built/$CALL'), { command: `NOTES=${p.notes}; ${next}` }, keys));
  const { runs } = await p.json(['fire', 'queue', '--until-empty']);
  const branches = p.git('--git-dir', p.bare, 'branch', '--format=%(refname:short)', '--no-merged', 'main').split('\n');
  expect(branches).toEqual(['fix/A-b-1-lock', `fix/taken-${runs[1].id}`]);
  expect([p.tip('main'), JSON.parse(p.note('filed').split('\n')[1]).branch]).toEqual([runs[0].base, branches[1]]);

  p.loop('daily', { agent: p.agent('true') }, 'Look.');
  expectBadInput(await p.pawl(['fire', 'daily', '--until-empty']), 'has no source');
});
