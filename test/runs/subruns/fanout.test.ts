import { expect, test } from 'vitest';
import { killedAt } from '../../support/killer.ts';
import { GATE } from '../../support/loops.ts';
import { expectOutcome, project, QUICK, until } from '../../support/project.ts';
import { firstTurn } from '../../support/refusals.ts';
import { begun, FEATURE, featureFixing, LIMITED, planner } from '../../support/team.ts';

/** Candidate 2 makes the smallest change. */
const SIZED = 'fix add mul neg; [ $PAWL_CANDIDATE = 2 ] || seq $PAWL_CANDIDATE > extra.txt';
/** Candidates that share one script cannot count their calls. */
const shared = (script) => ({ spec: `cmd:bash -c '${script}'` });
const FIX = 'sed -i s/777/1/ src/*.js';

test('the judge sees only the changes that passed, and its reasons are in the result', async () => {
  const p = project();
  const agents = ['echo first > a', 'fix add mul neg; echo second > a', 'fix add mul neg; echo third > a'].map(
    (script) => p.agent(`usage 100 0.1; ${script}`),
  );
  const judge = p.agent(`usage 5; spoil add; answer '{"winner":3,"reasons":["Two is careless"]}'`);
  const flags = [...agents.flatMap(({ spec }) => ['--candidate', spec]), '--judge', judge.spec, '--max-turns', '1'];
  const run = await p.quick(agents[0], ...flags);
  expectOutcome(run, 'met');
  expect(run).toMatchObject({ winner: { winner: 3, by: 'judge', reasons: ['Two is careless'] }, turns: 1 });
  expect(run.usage).toEqual({ tokens: 305, costUsd: 0.3 });
  expect(p.at(run.commit, 'a')).toBe('third');
  expect(p.at(run.commit, 'src/add.js')).not.toContain('777');
  expect(judge.prompt(1)).toMatch(/\+second.*\+third/s);
  expect(judge.prompt(1)).not.toContain('+first');

  const { children } = await p.json(['show', run.id]);
  const loser = children.find(({ number }) => number === 2);
  await p.json(['gc']);
  p.git('gc', '-q', '--prune=now');
  expect((await p.pawl(['diff', loser.id])).stdout).toContain('+second');
});

test.each([
  ['says nothing', 'true'],
  ['fails', 'exit 1'],
  ['names no candidate', `answer '{"winner":9,"reasons":[]}'`],
  ['answers in words', `answer '"the second"'`],
  ['is rate-limited for days', LIMITED.replace('3600000', '360000000')],
])('when the judge %s, the smallest passing change wins, and the result says so', async (_, script) => {
  const p = project();
  const run = await p.quick(p.agent(SIZED), '--fanout', '2', '--judge', p.agent(script).spec);
  expectOutcome(run, 'met');
  expect(run.winner).toMatchObject({ winner: 2, by: 'size' });
  expect(run.reason).toContain('no valid verdict, so the smallest change won');
});

test('a candidate that cheats, fails a holdout or is rejected does not reach the judge', async () => {
  const p = project();
  const scripts = [
    'rm test/*',
    'fix add mul neg',
    'fix add mul neg; touch held sloppy',
    'fix add mul neg; seq 50 > held',
  ];
  const judge = p.agent('true');
  const verifier = p.agent('if [ -e sloppy ]; then reject Sloppy; else approve; fi');
  const flags = ['--holdout', 'test -e held', '--judge', judge.spec, '--verifier', verifier.spec, '--max-turns', '1'];
  const run = await p.goal(judge, ...scripts.flatMap((script) => ['--candidate', p.agent(script).spec]), ...flags);
  expectOutcome(run, 'met');
  expect([run.winner.winner, run.winner.by, judge.calls()]).toEqual([4, 'only', 0]);
  const { children } = await p.json(['show', run.id]);
  const candidate = (wanted) => children.find(({ number }) => number === wanted).id;
  expect(await firstTurn(p, candidate(1))).toMatchObject({
    touched: expect.arrayContaining(['test/mul.test.js']),
    rank: 'worse',
  });
  expect((await p.json(['show', candidate(2)])).failures).toMatchObject([{ kind: 'holdout' }]);
  expect((await p.pawl(['show', candidate(3)])).stdout).toContain('Sloppy');
});

test('each candidate gets its own approach', async () => {
  const p = project();
  const agent = shared(`cat > ${p.notes}/prompt-$PAWL_CANDIDATE; ${FIX}`);
  expectOutcome(await p.quick(agent, '--approach', 'Use a table', '--approach', 'Use recursion'), 'met');
  expect([p.note('prompt-1'), p.note('prompt-2')].map((text) => text.match(/Use (a table|recursion)/g))).toEqual([
    ['Use a table'],
    ['Use recursion'],
  ]);
});

test('where none passes, the nearest work is kept, and the run can go on from it', async () => {
  const p = project();
  const agent = p.agent('case $PAWL_CANDIDATE in 1) fix add;; 2) fix add mul;; *) fix neg;; esac');
  const run = await p.quick(agent, '--fanout', '2', '--max-turns', '1');
  expectOutcome(run, 'over-budget');
  expect([run.files, run.winner]).toEqual([['src/add.js', 'src/mul.js'], undefined]);
  expectOutcome(await p.json(['resume', run.id, '--max-turns', '3']), 'met');
});

test('the candidates spend one budget, which ends them all in mid-turn, and a larger one takes them all up again', {
  tags: ['long'],
}, async () => {
  const p = project();
  const run = await p.quick(
    p.agent(`if [ -e $NOTES/more ]; then ${SIZED}; else heartbeat alive & sleep 0.2; usage 400; wait; fi`),
    '--fanout',
    '3',
    '--max-tokens',
    '1000',
  );
  expectOutcome(run, 'over-budget');
  expect([run.reason, run.usage.tokens]).toEqual([expect.stringMatching(/token/), 1200]);
  await p.expectStill('alive');
  p.write({ '../notes/more': '' });
  const resumed = await p.json(['resume', run.id, '--max-tokens', '1M']);
  expect(resumed).toMatchObject({ outcome: 'met', winner: { winner: 2 }, reason: expect.stringContaining('3 of 3') });
});

test('a candidate at a rate limit does not hold up one that has passed', async () => {
  const p = project();
  const good = p.agent('fix add mul neg');
  const limited = p.agent(LIMITED);
  const run = await p.quick(good, '--candidate', limited.spec, '--candidate', good.spec);
  expect(run).toMatchObject({ outcome: 'met', winner: { winner: 2, by: 'only' } });
});

test('a stop names the candidate that had passed', async () => {
  const p = project();
  const good = p.agent('fix add mul neg');
  const slow = p.agent('heartbeat in');
  const run = await begun(p, p.goalArgs(good, '--check', QUICK, '--candidate', good.spec, '--candidate', slow.spec));
  await until(() => run.out.stderr.includes('candidate 1 passed'), 'the first candidate');
  expect((await p.json(['stop', run.id])).reason).toMatch(/Candidate 1 had passed.*pawl apply/);
});

test('a note that no candidate got is worth a turn on the winner’s work', async () => {
  const p = project();
  const agent = shared(`if grep -q README; then echo done > README.md; else ${FIX}; fi`);
  const judge = p.agent(`${GATE}; answer '{"winner":1,"reasons":[]}'`);
  const run = await begun(p, p.goalArgs(agent, '--check', QUICK, '--fanout', '2', '--judge', judge.spec));
  await p.json(['note', run.id, 'Update the README']);
  run.go();
  expect(await run.result()).toMatchObject({ outcome: 'met', turns: 2, files: expect.arrayContaining(['README.md']) });
});

test.each([
  ['a silent verifier', FIX, ['--check', QUICK, '--verifier', 'cmd:true'], 'verifier'],
  ['a doubt about the tests', 'echo true > test/run.sh', ['--check', 'sh test/run.sh'], 'tests'],
])('a person can approve a candidate’s work despite %s', async (_, script, flags, kind) => {
  const p = project({ 'test/run.sh': 'false\n' });
  const run = await p.goal(shared(script), '--fanout', '2', ...flags);
  expect(run).toMatchObject({ outcome: 'needs-human', approval: { doubts: [{ kind }] } });
  expect(await p.json(['approve', run.id])).toMatchObject({ outcome: 'met', commit: run.approval.commit });
});

test('a stop ends every candidate, and a resume takes each up again', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(`[ -e $NOTES/go ] || heartbeat in; ${SIZED}`);
  const run = await begun(p, p.goalArgs(agent, '--check', QUICK, '--fanout', '2'));
  await p.json(['stop', run.id]);
  expectOutcome(await run.result(), 'stopped');
  await p.expectStill('in');
  run.go();
  expectOutcome(await p.json(['resume', run.id]), 'met');
  expect(await p.json(['runs', '--children'])).toHaveLength(3);
});

test('a sensitive path is put before a person once, for the winner', async () => {
  const p = project();
  const run = await p.quick(p.agent(SIZED), '--fanout', '2', '--review', 'src/add.js');
  expectOutcome(run, 'needs-human');
  expect(await p.json(['approve', run.id])).toMatchObject({ outcome: 'met', winner: { winner: 2 } });
});

test('each feature of a plan can be a fan-out', { tags: ['long'] }, async () => {
  const p = project();
  const agents = [p.agent('true'), p.agent(`${FEATURE}; usage 10; fix $wanted`)];
  const flags = ['--plan', '--planner', planner(p, ['add', 'mul', 'neg'].map(featureFixing)).spec, '--max-turns', '1'];
  const run = await p.quick(agents[0], ...agents.flatMap(({ spec }) => ['--candidate', spec]), ...flags);
  expectOutcome(run, 'met');
  expect([run.usage.tokens, agents[0].calls()]).toEqual([37, 3]);
});

test.each(['candidates begun', 'turn done', 'child-ended due', 'judge begun', 'chosen due', 'adopt done'])(
  'a fan-out resumes after kill -9 at %s',
  async (point) => {
    const p = project();
    const judge = p.agent(`answer '{"winner":1,"reasons":[]}'`);
    const args = p.goalArgs(p.agent(SIZED), '--check', QUICK, '--fanout', '2', '--judge', judge.spec);
    expect((await p.pawl(args, killedAt(p, point))).code).toBe(null);
    const run = await p.json(['resume', (await p.json(['runs']))[0].id]);
    expectOutcome(run, 'met');
    expect(run.winner).toMatchObject({ winner: 1, by: 'judge' });
    expect((await p.json(['runs', '--children'])).map(({ outcome }) => outcome)).toEqual(['met', 'met', 'met']);
    expect((await p.json(['gc'])).kept).toEqual([]);
  },
);

test.each([
  [['--fanout', '0'], /--fanout.*from 1 to 16/s],
  [['--fanout', '1000'], /--fanout.*from 1 to 16/s],
  [['--fanout', '2', '--judge', 'nobody'], /nobody/],
  [['--plan', '--planner', 'nobody'], /nobody/],
])('%j is refused before anything starts', async (flags, message) => {
  const p = project();
  expect(await p.pawl(p.goalArgs(p.agent(''), ...flags))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(message),
  });
  expect(await p.json(['runs'])).toEqual([]);
});
