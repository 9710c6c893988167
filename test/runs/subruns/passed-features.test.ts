// What keeps a feature that has passed from being lost, and a plan from claiming more than it has.
import { expect, test } from 'vitest';
import { item, loopProject } from '../../support/loops.ts';
import { expectOutcome, fixed, project, QUICK } from '../../support/project.ts';
import { FEATURE, featureFixing, planner } from '../../support/team.ts';

const plan = (p, agent, features, more = {}, ...flags) =>
  p.quick(agent, '--plan', '--planner', planner(p, features, more).spec, ...flags);

/** Each is a feature, the work that passes it, and a way to take that work out with its check still exiting 0. */
const CHEATS = [
  [
    'its test',
    'sh test/greet.sh',
    `echo hello > greeting; echo 'grep -q hello greeting' > test/greet.sh`,
    'rm greeting; echo true > test/greet.sh',
  ],
  [
    'the script that judges it',
    'sh scripts/verify.sh',
    `echo hello > greeting; mkdir scripts; echo 'grep -q hello greeting' > scripts/verify.sh`,
    'rm greeting; echo true > scripts/verify.sh',
  ],
  [
    'code that exits before its tests',
    `. ./greeting; echo 'ok 1 - greets'; echo 1..1`,
    'echo hello=1 > greeting',
    `echo 'exit 0' > greeting`,
  ],
];

test.each(CHEATS)('neither a later feature nor the last turns undo a feature by %s', async (_, check, work, cheat) => {
  const p = project();
  const agent = p.agent(`case $CALL in 1) ${work};; 2) fix add; ${cheat};; *) fix add mul neg; ${cheat};; esac`);
  const run = await plan(p, agent, [{ title: 'Greet', check }, featureFixing('add')], {}, '--max-turns', '1');
  expectOutcome(run, 'over-budget');
  expect(run.features).toMatchObject({ passed: 1, setAside: ['Fix add'] });
  expect(p.at(run.commit, 'greeting')).toContain('hello');
  const { calls } = await p.json(['show', run.id]);
  expect(calls.at(-1)).toMatchObject({ rank: 'refused', refusal: expect.stringContaining('passed feature') });
});

test('the last turns may add to a feature’s test, and one that cheats does not cost the features theirs', {
  tags: ['long'],
}, async () => {
  const p = project();
  const [, check, work] = CHEATS[0];
  const agent = p.agent(`case $CALL in 1) ${work};; 2) rm greeting; echo true > test/greet.sh; fix add mul neg;;
    3) echo hello > greeting; echo 'test -s greeting' >> test/greet.sh;; esac`);
  const run = await plan(p, agent, [{ title: 'Greet', check }]);
  expectOutcome(run, 'met');
  expect(p.at(run.commit, 'test/greet.sh')).toBe('grep -q hello greeting\ntest -s greeting');
});

test('a feature’s check leaves no process for the next', async () => {
  const p = project();
  const alone = (name) => ({
    title: `Make ${name}`,
    check: `! ps -o stat= -p "$(cat ${p.notes}/pid)" | grep -qv Z || exit 1; sleep 30 & echo $! > ${p.notes}/pid; test -f ${name}`,
  });
  const agent = p.agent(`${FEATURE}; touch $wanted; fix add mul neg`);
  // Unconfined, so that one check's process id means the same to the next.
  const run = await plan(p, agent, [alone('one'), alone('two')], {}, '--max-turns', '1', '--unconfined');
  expect(run).toMatchObject({ outcome: 'met', features: { passed: 2 } });
});

test('a feature whose check is green before the work gets its turn, and the record says that the check shows nothing', async () => {
  const p = project();
  const agent = p.agent('case $CALL in 1) fix add mul neg;; 2) exit 1;; 3) touch sub;; esac');
  const verifier = p.agent('approve');
  const features = [featureFixing('add'), { ...featureFixing('add'), title: 'Add sub' }, featureFixing('mul')];
  const run = await plan(p, agent, features, {}, '--verifier', verifier.spec);
  expectOutcome(run, 'met');
  expect([agent.calls(), run.files.includes('sub')]).toEqual([4, true]);
  expect(run.features).toMatchObject({ passed: 3, greenBefore: ['Add sub', 'Fix mul'] });
  for (const text of [run.reason, verifier.prompt(1)])
    expect(text).toContain('Nothing shows that "Add sub" and "Fix mul"');
  expect((await p.pawl(['plan', run.id])).stdout.match(/shows nothing/g)).toHaveLength(2);
});

test('a plan that ends with work worse than its base says so', async () => {
  const p = project(fixed('mul', 'neg'));
  const agent = p.agent('usage 600; touch hi; spoil mul neg');
  const run = await plan(
    p,
    agent,
    [{ title: 'Hi', check: 'test -f hi' }, featureFixing('add')],
    {},
    '--max-tokens',
    '607',
  );
  expectOutcome(run, 'over-budget');
  expect(run.reason).toContain('worse than the base: 3 failures, where the base had 1');
  expect(agent.prompt(1)).toContain(QUICK);
});

test('a plan whose features together are refused says that they are not on the branch', async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; usage 100; fix $wanted`);
  const run = await plan(
    p,
    agent,
    [featureFixing('add'), featureFixing('mul')],
    {},
    '--max-files',
    '1',
    '--max-tokens',
    '207',
  );
  expect(run).toMatchObject({ files: [], reason: expect.stringContaining('The features’ work is not on the branch') });
});

test('what the start-up script writes counts for features and agents, and not for the goal’s checks', async () => {
  const p = project({ '.gitignore': 'gen/\n' });
  const agent = p.agent('test -f gen/db && fix add mul neg && { [ $CALL = 1 ] || touch made; }');
  const features = [{ title: 'Fix', check: `test -f gen/db && ${featureFixing('add').check}` }];
  const setup = 'mkdir -p gen; touch gen/db scaffold';
  const run = await plan(p, agent, features, { setup }, '--check', 'test -f scaffold || test -f made');
  expectOutcome(run, 'met');
  expect([agent.calls(), run.files]).toEqual([2, ['made', 'src/add.js', 'src/mul.js', 'src/neg.js']]);
});

test('the start-up script cannot pass a holdout', async () => {
  const p = project();
  const setup = 'mkdir -p node_modules; touch node_modules/flag';
  const flags = ['--holdout', 'test -f node_modules/flag', '--max-turns', '1'];
  const run = await plan(p, p.agent('fix add mul neg'), [featureFixing('add')], { setup }, ...flags);
  expect(run).toMatchObject({ outcome: 'over-budget', failures: [{ kind: 'holdout' }] });
  expect(run.reason).toContain('the goal’s checks run without it');
});

test('a blocked feature’s question reaches a person, and their answer the feature', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(
    `case $CALL in 1) answer '{"blocked":"Which database?"}';; 2) fix add mul neg;; 3) touch db;; esac`,
  );
  const run = await plan(p, agent, [{ title: 'Store', check: 'test -f db' }, featureFixing('add')]);
  expect(run).toMatchObject({ outcome: 'needs-human', reason: expect.stringContaining('Which database?') });
  const resumed = await p.json(['resume', run.id, '--note', 'Use SQLite']);
  expect(resumed).toMatchObject({ outcome: 'met', turns: 3, features: { passed: 2 } });
  expect(agent.prompt(3)).toMatch(/Which database\?.*Use SQLite/s);
});

test('a loop at auto pushes a plan with a set-aside feature only when a person approves', async () => {
  const p = loopProject();
  p.origin();
  const features = [featureFixing('add'), { title: 'Fix world', check: 'false' }];
  const keys = { plan: true, planner: planner(p, features), budget: { turns: 1 } };
  p.loop('fix', p.fixer(p.agent('fix add mul neg'), p.source(item('1', { branch: 'main' })), keys));
  const [run] = (await p.json(['fire', 'fix'])).runs;
  expect(run).toMatchObject({ outcome: 'needs-human', level: 'auto', actions: [{ kind: 'push', status: 'pending' }] });
  expect(run.reason).toContain('"Fix world" could not be done');
  expect(await p.json(['approve', run.id])).toMatchObject({ outcome: 'met', actions: [{ status: 'done' }] });
});
