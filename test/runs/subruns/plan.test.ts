import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { killedAt } from '../../support/killer.ts';
import { GATE } from '../../support/loops.ts';
import { expectOutcome, project, QUICK, until } from '../../support/project.ts';
import { firstTurn } from '../../support/refusals.ts';
import { begun, FEATURE, featureFixing, LIMITED, planner } from '../../support/team.ts';

const THREE = ['add', 'mul', 'neg'].map(featureFixing);
const planned = (p, agent, features = THREE, ...flags) =>
  p.goalArgs(agent, '--check', QUICK, '--plan', '--planner', planner(p, features).spec, ...flags);

test('each turn takes one feature, with the list, the notes and the commits, under one budget', async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; usage 100; fix $wanted`);
  const run = await p.json(planned(p, agent));
  expectOutcome(run, 'met');
  expect(run).toMatchObject({ turns: 3, usage: { tokens: 307 }, features: { total: 3, passed: 3, setAside: [] } });
  expect(agent.prompt(2)).toMatch(/1\. \[x\] Fix add\n2\. \[ \] Fix mul.*"Fix add" passed.*[\da-f]{8} Fix add/s);
  expect(p.changed(run)).toEqual(['src/add.js', 'src/mul.js', 'src/neg.js']);
  expect((await p.json(['runs'])).map(({ id }) => id)).toEqual([run.id]);
  expect(await p.json(['runs', '--children'])).toHaveLength(4);
  expect((await p.json(['show', run.id])).spend).toMatchObject([
    { role: 'plan', calls: 1, usage: { tokens: 7 } },
    { role: 'build', agent: agent.spec, calls: 3, usage: { tokens: 300 } },
  ]);
  expect(p.git('branch', '--format=%(refname:short)').split('\n')).toEqual(['main', run.branch]);
});

test('a feature that breaks one that passed has not passed', async () => {
  const p = project();
  const agent = p.agent('case $CALL in 1) fix add;; 2) fix mul; spoil add;; 3) fix add mul;; 4) fix neg;; esac');
  expectOutcome(await p.json(planned(p, agent)), 'met');
  expect(agent.prompt(3)).toMatch(/only that: Fix mul.*passed feature \(Fix add\): ! grep -q 777 src\/add.js/s);
});

test('work toward the goal’s own checks cannot break a feature either', async () => {
  const p = project();
  const docs = { title: 'Write docs', check: 'test -f DOCS.md' };
  const agent = p.agent(
    'case $CALL in 1) touch DOCS.md;; 2) rm DOCS.md; fix add mul neg;; 3) touch DOCS.md; fix add mul neg;; esac',
  );
  const run = await p.json(planned(p, agent, [docs]));
  expectOutcome(run, 'met');
  expect(p.changed(run)).toContain('DOCS.md');
  expect(agent.prompt(3)).toContain('Write docs');
});

test('a feature that stalls is set aside and reported, and its work is left out', async () => {
  const p = project();
  const hard = { title: 'Fix world', check: 'test -f peace' };
  const agent = p.agent(`${FEATURE}; fix $wanted; [ $wanted != world ] || touch junk`);
  const run = await p.json(planned(p, agent, [THREE[0], hard, ...THREE.slice(1)]));
  expectOutcome(run, 'met');
  expect(run.features).toEqual({ total: 4, passed: 3, setAside: ['Fix world'], greenBefore: [] });
  expect(run.reason).toContain('Fix world');
  expect(run.files).not.toContain('junk');
  expect((await p.pawl(['plan', run.id])).stdout).toMatch(/✗ 2 +Fix world.*set aside/s);
});

test('where the goal’s checks passed from the start, a feature that was set aside goes to a person', async () => {
  const p = project();
  const features = [THREE[0], { title: 'Fix world', check: 'test -f peace' }];
  const flags = [
    '--check',
    'true',
    '--verifier',
    p.agent('approve').spec,
    '--plan',
    '--planner',
    planner(p, features).spec,
  ];
  const run = await p.goal(p.agent('fix add'), ...flags);
  expectOutcome(run, 'needs-human');
  expect(run.reason).toContain('Fix world');
});

test('a feature whose check passes by itself is no proof, and the goal’s checks still apply', async () => {
  const p = project();
  const run = await p.json(planned(p, p.agent('true'), [{ title: 'Everything', check: 'true' }]));
  expectOutcome(run, 'stalled');
  expect(run.failures).toHaveLength(3);
});

test('a feature’s agent cannot pass by editing a test', async () => {
  const p = project();
  const features = [{ title: 'Fix add', check: 'node --test test/add.test.js' }];
  const run = await p.json(planned(p, p.agent(': > test/add.test.js'), features, '--max-turns', '2'));
  expect(run.features).toMatchObject({ passed: 0, setAside: ['Fix add'] });
  const feature = (await p.json(['show', run.id])).children[0];
  expect(await firstTurn(p, feature.id)).toMatchObject({ touched: ['test/add.test.js'], rank: 'worse' });
});

test.each([
  ['no answer', 'true'],
  ['no features', `answer '{"features":[]}'`],
  ['a feature with no check', `answer '{"features":[{"title":"x"}]}'`],
])('a planner that gives %s is asked once more, and nothing is built', async (_, script) => {
  const p = project();
  const agent = p.agent('fix add mul neg');
  const bad = p.agent(`fix add; ${script}`);
  const run = await p.quick(agent, '--plan', '--planner', bad.spec);
  expectOutcome(run, 'agent-failed');
  expect([bad.calls(), agent.calls(), run.files]).toEqual([2, 0, []]);
  expect(bad.prompt(2)).toContain('Your last plan could not be used.');
});

test('a person reads and edits the plan before any turn', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; fix $wanted`);
  const { spec } = planner(p, [{ ...featureFixing('add'), description: 'Carry the one' }], {
    setup: `touch ${p.notes}/ran`,
  });
  const { id, outcome } = await p.quick(agent, '--review-plan', '--planner', spec);
  expect([outcome, agent.calls()]).toEqual(['needs-human', 0]);
  expect((await p.pawl(['plan', id])).stdout).toContain('Carry the one');
  const shown = (await p.pawl(['show', id])).stdout;
  expect(shown).toContain('read the plan');
  expect(shown).not.toContain('read the change');
  await p.json(['takeover', id]);
  expectOutcome(await p.json(['resume', id]), 'needs-human');
  expect(fs.existsSync(path.join(p.notes, 'ran'))).toBe(false);
  const file = path.join(p.notes, 'plan.yaml');
  fs.writeFileSync(file, 'features:\n  - title: Fix neg\n');
  expect(await p.pawl(['plan', id, '--set', file])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Feature 1 needs/),
  });
  fs.writeFileSync(file, `\uFEFF${JSON.stringify({ features: THREE.toReversed() })}\r\n`);
  expect((await p.json(['plan', id, '--set', file])).features).toMatchObject(THREE.toReversed());
  expectOutcome(await p.json(['approve', id]), 'met');
  expect(agent.prompt(1)).toContain('only that: Fix neg');
});

test('an edit between turns holds from the next feature on', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; ${GATE}; fix $wanted; [ $wanted != all ] || fix mul neg`);
  const run = await begun(p, planned(p, agent));
  const edited = await p.json(['plan', run.id, '--edit'], { env: { EDITOR: `sed -i 's/Fix mul/Fix all/'` } });
  expect(edited.features.map(({ title }) => title)).toEqual(['Fix add', 'Fix all', 'Fix neg']);
  run.go();
  expectOutcome(await run.result(), 'met');
  expect([agent.calls(), agent.prompt(2)]).toEqual([3, expect.stringContaining('only that: Fix all')]);
});

test('a plan that is going on shows its features’ work and logs, and that it waits for a rate limit', {
  tags: ['long'],
}, async () => {
  const p = project();
  const agent = p.agent(`[ $CALL = 1 ] && fix add && echo Fixed && exit; echo in > $NOTES/in; ${LIMITED}`);
  const run = await begun(p, planned(p, agent));
  await until(() => run.out.stderr.includes('waiting for a rate limit'), 'the wait');
  const diff = await p.json(['diff', run.id]);
  expect(diff).toMatchObject({ files: [{ path: 'src/add.js' }], more: expect.stringContaining('feature 2') });
  expect((await p.pawl(['logs', run.id])).stdout).toMatch(/turn-0-plan.*run \w+: turn-1-build ──\nFixed/s);
  expect(await p.json(['runs'])).toMatchObject([{ state: 'waiting', reason: expect.stringMatching(/rate limit/) }]);
  expect((await p.json(['apply', run.id])).files).toEqual(['src/add.js']);
  expect((await p.json(['stop', run.id])).reason).toContain('own checks have not run on the features’ work');
});

test('a budget that ends keeps the passed features on the branch, and a larger one goes on from there', {
  tags: ['long'],
}, async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; usage 100; sleep 0.7; fix $wanted`);
  const run = await p.json(planned(p, agent, THREE, '--max-tokens', '150'));
  expectOutcome(run, 'over-budget');
  expect(run).toMatchObject({ files: ['src/add.js'], features: { passed: 1, setAside: [] }, usage: { tokens: 207 } });
  const resumed = await p.json(['resume', run.id, '--max-tokens', '1000']);
  expectOutcome(resumed, 'met');
  expect(resumed.usage.tokens).toBe(407);
  // The feature that was cut off went on, and was not begun again.
  expect(await p.json(['runs', '--children'])).toHaveLength(4);
});

test.each([
  'plan done',
  'feature begun',
  'turn done',
  'child-started due',
  'child-ended due',
  'adopt done',
  'recheck begun',
])('a plan resumes after kill -9 at %s', async (point) => {
  const p = project();
  const agent = p.agent(`${FEATURE}; usage 100; fix $wanted`);
  expect((await p.pawl(planned(p, agent), killedAt(p, point))).code).toBe(null);
  const [{ id, state }] = await p.json(['runs']);
  expect(state).toBe('interrupted');
  const run = await p.json(['resume', id]);
  expectOutcome(run, 'met');
  expect([agent.calls(), run.features.passed]).toEqual([3, 3]);
  expect(run.usage.tokens).toBeGreaterThanOrEqual(307);
  expect((await p.json(['runs', '--children'])).filter(({ outcome }) => !outcome)).toEqual([]);
  expect((await p.json(['gc'])).kept).toEqual([]);
});

test('a long plan is met, with prompts that do not grow', { tags: ['long'] }, async () => {
  const p = project({ 'README.md': '' }, { sample: {} });
  const features = Array.from({ length: 30 }, (_, at) => ({ title: `Make f${at}`, check: `test -f f${at}` }));
  const agent = p.agent(`${FEATURE}; echo x > $wanted`);
  const run = await p.goal(agent, '--check', 'test -f f29', '--plan', '--planner', planner(p, features).spec);
  expectOutcome(run, 'met');
  expect([run.features.passed, run.files.length, agent.calls()]).toEqual([30, 30, 30]);
  expect(agent.prompt(30).length).toBeLessThan(agent.prompt(20).length);
});
