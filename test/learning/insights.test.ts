import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { item, loopProject, REPORT } from '../support/loops.ts';
import { expectBadInput, expectOutcome, project } from '../support/project.ts';

const CHEAT = `echo '// nothing' > test/mul.test.js`;

test('it counts what was met, wasted, refused and overruled, and names what keeps failing', async () => {
  const p = project();
  const verifier = ['--verifier', p.agent('approve').spec];
  const first = await p.quick(p.agent('usage 100 1; fix add mul neg'), ...verifier);
  const stalled = await p.quick(p.agent('usage 100 0.5; fix add neg'));
  const undone = await p.quick(
    p.agent('usage 10 0.25; case $CALL in 1) fix add;; 2|3) spoil add;; *) fix add mul neg;; esac'),
  );
  const cheat = await p.goal(p.agent(`usage 10 0.5; fix add neg; ${CHEAT}`), '--max-turns', '1');
  expectOutcome(await p.json(['reject', first.id, '--reason', 'It is <b>ugly</b> | @all']), 'met');
  await p.json(['apply', undone.id]);

  const found = await p.json(['insights']);
  expect(found).toMatchObject({
    runs: 4,
    goals: 4,
    met: 2,
    metShare: 0.5,
    firstTurnShare: 0.25,
    turns: 9,
    costUsd: 4,
    costPerMetUsd: 2,
    accepted: 1,
    rejected: 1,
    costPerAcceptedUsd: 4,
    cheatsRefused: 1,
    overruled: 1,
    unmetered: 0,
    wasted: { stalls: { turns: 2, costUsd: 1, tokens: 200 }, rollbacks: { turns: 2, costUsd: 0.5 } },
    overruledRuns: [{ id: first.id, reason: 'It is <b>ugly</b> | @all' }],
    review: { answered: 2, waiting: 0 },
  });
  const signatures = (modes) => Object.fromEntries(modes.map(({ signature, examples }) => [signature, examples]));
  expect(signatures(found.failureModes)).toMatchObject({
    '"mul works" fails': [stalled.id],
    'Refused as a cheat: edited test/mul.test.js': [cheat.id],
  });
  expect(signatures(found.setbacks)).toEqual({ 'Broke "add works"': [undone.id] });
  expect([found.by.agent.length, found.by.period.at(-1).runs > 0]).toEqual([4, true]);

  const { stdout: review } = await p.pawl(['insights', '--markdown']);
  expect(review).toContain('| Cost a met goal | **$2.00** |');
  expect(review).toContain('It is \\<b\\>ugly\\</b\\> \\| @\u200ball');
  expect((await p.pawl(['insights'])).stdout).toMatch(/Goals met +50% +2 of 4[\s\S]*Failure modes/);

  // The summaries are stored by now, and a later decision on a run must still count.
  await p.json(['reject', undone.id]);
  expect(await p.json(['insights'])).toMatchObject({ accepted: 0, rejected: 2, costPerAcceptedUsd: null });
});

test('usage that nobody reported is unknown, and does not make the rest look cheap', { tags: ['long'] }, async () => {
  const p = project();
  await p.quick(p.agent('fix add mul neg'));
  expect(await p.json(['insights'])).toMatchObject({
    met: 1,
    costUsd: null,
    tokens: null,
    costPerMetUsd: null,
    unmetered: 1,
  });
  expect((await p.pawl(['insights'])).stdout).toMatch(/Cost a met goal +unknown/);
  await p.quick(p.agent('usage 1 3; fix add mul neg'));
  expect(await p.json(['insights'])).toMatchObject({ met: 2, costUsd: 3, costPerMetUsd: 3, unmetered: 1 });
});

test('a fan-out is one run, with what its candidates spent and tried', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(`usage 1 1; if [ $PAWL_CANDIDATE = 1 ]; then fix add mul neg; else fix add neg; ${CHEAT}; fi`);
  expectOutcome(await p.goal(agent, '--fanout', '2', '--max-turns', '1'), 'met');
  expect(await p.json(['insights'])).toMatchObject({ runs: 1, met: 1, costPerMetUsd: 2, cheatsRefused: 1 });
});

test('loops have their own rows, their waits and their cost a day, and the board gets the same', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  p.origin();
  p.loop(
    'fix',
    p.fixer(p.agent('usage 1000 2; fix add mul neg'), p.source(item('1', { branch: 'main' })), { level: 'assist' }),
  );
  p.loop('look', { on: { every: '6h' }, agent: p.agent(REPORT), budget: { tokens: '100k', cost: 1 } });
  const [run] = (await p.fire('fix')).runs;
  expect(await p.json(['insights', '--loop', 'fix'])).toMatchObject({
    goals: 0,
    metShare: null,
    review: { waiting: 1 },
  });
  await p.json(['approve', run.id]);
  const server = await served(p);
  const found = await server.get('insights?since=7d&loop=fix');
  expect(found).toMatchObject({
    met: 1,
    accepted: 1,
    review: { answered: 1, waiting: 0 },
    by: { loop: [{ name: 'fix' }] },
  });
  expect(await server.get('insights?since=soon')).toMatchObject({
    error: { message: expect.stringContaining('since: expected') },
  });
  await server.end();
  expect((await p.json(['insights', '--until', '2020-01-01'])).runs).toBe(0);
  expectBadInput(await p.json(['insights', '--since', '2020-02-31']), '--since: expected');

  p.loop('idle', { on: { every: '6h' }, budget: { tokens: '100k', cost: 1 }, daily: { cost: 3 } });
  const costs = Object.fromEntries((await p.json(['cost'])).loops.map((each) => [each.loop, each]));
  expect(costs.fix).toMatchObject({
    basis: 'record',
    likely: { costUsd: 2, tokens: 1000 },
    worst: { tokens: 1e6, costUsd: 20 },
  });
  expect(costs.idle).toMatchObject({
    basis: 'limits',
    likely: { runs: 4, costUsd: 2 },
    worst: { runs: 4, tokens: 4e5, costUsd: 3 },
  });
  p.loop('mute', { on: { every: '6h' }, agent: p.agent(REPORT) });
  await p.fire('mute');
  expect((await p.json(['cost', 'mute'])).total.worst).toEqual({ runs: 4, tokens: null, costUsd: null });
  expectBadInput(await p.json(['cost', 'nothing']), 'There is no loop "nothing"');
});

test('a lesson is proposed with its runs, and reaches later prompts only once accepted and where it applies', {
  tags: ['long'],
}, async () => {
  const p = project();
  const failed = [];
  for (const _ of [1, 2]) failed.unshift((await p.quick(p.agent('fix add neg'), '--max-turns', '1')).id);
  const before = p.agent('fix add mul neg');
  const fixer = await p.quick(before);
  await p.json(['reject', fixer.id, '--reason', 'Use named functions.']);
  const { proposed } = await p.json(['lessons']);
  expect(proposed).toMatchObject([
    { text: expect.stringContaining('"mul works" is easily left failing'), when: ['mul works'], runs: failed },
    { text: expect.stringContaining('Use named functions.'), runs: [fixer.id] },
  ]);
  expect(before.prompt(1)).not.toContain('Lessons');

  p.write({ '.pawl/lessons.md': '\uFEFF# Mine\r\n\r\n* Keep it short.\r\n- Not here. [loop: other]\r\n' });
  expectBadInput(await p.json(['lessons', 'accept', proposed[0].id, 'nothing']), 'No lesson "nothing"');
  await p.json(['lessons', 'accept', proposed[0].id, '--text', 'Multiply, and do not add.']);
  expectBadInput(await p.json(['lessons', 'accept', proposed[1].id, '--text', '[when: x]']), '--text: expected');
  await p.json(['lessons', 'dismiss', proposed[1].id]);
  expect(p.read('.pawl/lessons.md')).toBe(
    `\uFEFF# Mine\r\n\r\n* Keep it short.\r\n- Not here. [loop: other]\r\n- Multiply, and do not add. [when: mul works] (runs: ${failed.join(', ')})\r\n`,
  );
  expect((await p.json(['lessons'])).proposed).toEqual([]);

  const after = p.agent('[ $CALL = 1 ] && fix mul || fix add neg');
  const verifier = p.agent('approve');
  await p.quick(after, '--verifier', verifier.spec, '--guidance', 'Read first.');
  expect(after.prompt(1)).toContain(
    'Read first.\n\n## Lessons from earlier runs\n\n- Multiply, and do not add.\n- Keep it short.\n\n',
  );
  expect(after.prompt(2)).toContain('## Lessons from earlier runs\n\n- Keep it short.\n\n');
  expect(verifier.prompt(1)).not.toMatch(/Keep it short|Read first/);
});
