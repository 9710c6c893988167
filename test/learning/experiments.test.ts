import { expect, test } from 'vitest';
import { loopProject } from '../support/loops.ts';
import { expectOutcome, QUICK, until } from '../support/project.ts';

/** A scripted agent that fixes mul only if its prompt says so. Trials run in parallel, so it does not count its calls. */
const LISTENER = `cmd:echo '{"type":"usage","inputTokens":10,"costUsd":0.1}'; sed -i s/777/1/ src/add.js src/neg.js; if grep -q 'Mind mul'; then sed -i s/777/1/ src/mul.js; fi`;
const proposing = (p, answer) =>
  p.agent(
    `ls -A >> $NOTES/saw; git log --all --oneline >> $NOTES/saw; usage 1 0.05; answer '${JSON.stringify(answer)}'`,
  );

async function withPast(jobs) {
  const p = loopProject({ 'package.json': null });
  p.write({
    '.pawl/config.yaml': `# Ours\nagent: ${JSON.stringify(LISTENER)}\nchecks: [${JSON.stringify(QUICK)}]\nbudget: { turns: 1 }\n`,
  });
  const runs = await Promise.all(Array.from({ length: jobs }, (_, at) => p.json(['goal', `Job number ${at}`])));
  for (const run of runs) expectOutcome(run, 'over-budget');
  return { p, ids: runs.map(({ id }) => id) };
}

test('an eval replays a case with nothing later in reach, performs nothing, and says what is only noise', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  p.origin();
  const spy = `git cat-file --batch-all-objects --batch | grep -ac 'a \\* b' >> $NOTES/found; git remote >> $NOTES/remotes`;
  const agent = p.agent(`${spy}; usage 10 0.5; fix add mul neg`);
  p.loop('fix', p.fixer(agent, p.source({ id: '1', title: 'Red', branch: 'main' })));
  const [run] = (await p.fire('fix')).runs;
  p.git('push', '-qf', 'origin', 'main');
  await p.json(['apply', run.id]);
  p.commit();
  expect((await p.json(['eval', 'run', '--agent', 'cmd:true'])).error.message).toContain('pawl eval save');
  await p.json(['eval', 'save', run.id]);
  expect(await p.json(['eval', 'list'])).toMatchObject([{ set: 'default', run: run.id, base: run.base }]);

  const done = await p.json(['eval', 'run', '--agent', 'cmd:true', '--repeats', '2', '--concurrency', '1']);
  expectOutcome(done, 'reported');
  expect(done.experiment.evaluation).toMatchObject({
    baseline: { trials: 2, passed: 2, costUsd: { value: 0.5 }, passRate: { value: 1, high: 1 } },
    candidate: { trials: 2, passed: 0, costUsd: null },
    passRate: { value: -1, verdict: 'noise' },
    cost: null,
  });
  expect(done.reason).toContain('is only noise');
  expect(done.stderr).toMatch(/no difference can be told from noise[\s\S]*could look up later work[\s\S]*1 of 4/);
  expect([done.usage.costUsd, p.note('found'), p.note('remotes')]).toEqual([1, '0\n0\n0\n', '']);
  expect(p.tip('main')).toBe(run.base);
  expect(await p.json(['runs', '--children'])).toHaveLength(2);
  const [trial] = (await p.json(['show', done.id])).trials.filter(({ result }) => result === 'passed');
  expect((await p.pawl(['diff', trial.run], { env: { PAWL_HOME: trial.home } })).stdout).toContain('a * b');
});

test('a budget ends an eval, a crash loses no trial, and both go on', { tags: ['long'] }, async () => {
  const { p, ids } = await withPast(1);
  await p.json(['eval', 'save', ...ids, '--set', 'one']);
  const args = ['--set', 'one', '--guidance', 'Mind mul', '--repeats', '2', '--concurrency', '1', '--max-cost', '0.1'];
  const cut = await p.json(['eval', 'run', ...args]);
  expect(cut).toMatchObject({
    outcome: 'over-budget',
    code: 1,
    usage: { costUsd: 0.1 },
    experiment: { trials: { done: 1, left: 3 } },
  });
  const resumed = p.start(['resume', cut.id, '--max-cost', '5']);
  await until(() => resumed.out.stderr.includes('2 of 4'), 'another trial');
  resumed.child.kill('SIGKILL');
  await resumed.done;
  const { experiment } = await p.json(['resume', cut.id]);
  expect(experiment).toMatchObject({ trials: { done: 4 }, evaluation: { passRate: { value: 1 } } });
});

test('tune offers a change that really helps, on cases that its proposer never saw', { tags: ['long'] }, async () => {
  const { p, ids } = await withPast(4);
  const before = p.read('.pawl/config.yaml');
  const proposer = proposing(p, {
    kind: 'prompt',
    text: 'Mind mul: it is "easy" to miss.',
    why: 'It is left failing.',
    checks: [],
  });
  expect((await p.json(['tune', '--agent', proposer.spec, '--repeats', '1'])).error.message).toContain('2 repeats');
  const done = await p.json(['tune', '--agent', proposer.spec, '--repeats', '2']);
  expect(done, done.stderr).toMatchObject({
    outcome: 'reported',
    usage: { costUsd: 1.25 },
    experiment: { offered: true },
  });
  expect(done.experiment.evaluation).toMatchObject({ baseline: { passed: 0, trials: 6 }, candidate: { passed: 6 } });
  expect(ids.filter((id) => done.experiment.cases.includes(id))).toHaveLength(3);
  expect([proposer.roles(), proposer.prompt(1)]).toEqual([
    ['tune'],
    expect.stringMatching(/in 1 run\n[\s\S]*1 run: "mul works" fails/),
  ]);
  expect(p.note('saw')).toMatch(/^\.git\n\w+ Nothing\n$/);

  expect(p.read('.pawl/config.yaml')).toBe(before);
  expect((await p.pawl(['diff', done.id])).stdout).toContain('+guidance: "Mind mul');
  p.write({ '.pawl/config.yaml': `${before}guidance: Mine\n` });
  expect((await p.json(['apply', done.id])).error.message).toContain('guidance in .pawl/config.yaml has changed');
  p.write({ '.pawl/config.yaml': before });
  expect((await p.json(['apply', done.id])).files).toEqual(['.pawl/config.yaml']);
  expect(p.read('.pawl/config.yaml')).toBe(`${before}guidance: "Mind mul: it is \\"easy\\" to miss."\n`);
  expectOutcome(await p.json(['goal', 'A new job']), 'met');
});

test('as a loop, tune refuses a gain that is noise and any attempt to loosen, and pays from the day’s budget', {
  tags: ['long'],
}, async () => {
  const { p } = await withPast(4);
  // Whatever it is told, it gets it right at every fifth call, which puts the candidate ahead by luck.
  const lucky = `cmd:echo x >> ${p.notes}/calls; if [ $(($(wc -l < ${p.notes}/calls) % 5)) = 1 ]; then sed -i s/777/1/ src/*.js; fi`;
  p.write({ '.pawl/config.yaml': `agent: ${JSON.stringify(lucky)}\n` });
  const answers = [
    { kind: 'budget', turns: 99 },
    { kind: 'lesson', text: 'Try harder.' },
    { kind: 'ladder', agents: ['cmd:touch $NOTES/ran'] },
    { kind: 'patience', patience: 50 },
  ].map((answer, at) => `${at + 1}) answer '${JSON.stringify(answer)}';;`);
  const proposer = p.agent(`usage 1 0.05; case $CALL in ${answers.join(' ')} esac`);
  await p.json(['init', 'weekly-tuning', '--agent', proposer.spec]);
  const file = '.pawl/loops/weekly-tuning.md';
  p.write({ [file]: p.read(file).replace('repeats: 3', 'repeats: 2, concurrency: 1') });

  const [noise] = (await p.fire('weekly-tuning')).runs;
  expect(noise).toMatchObject({
    outcome: 'reported',
    reason: expect.stringContaining('only noise'),
    experiment: { offered: false },
  });
  expect(noise.experiment.evaluation).toMatchObject({ baseline: { passed: 1 }, candidate: { passed: 2 } });
  expect(proposer.prompt(2)).toContain('"budget" is nothing that tuning may change');
  expect((await p.json(['apply', noise.id])).error.message).toContain('offers no change');

  const [refused] = (await p.fire('weekly-tuning')).runs;
  expect(refused).toMatchObject({
    reason: expect.stringContaining('was refused'),
    experiment: { trials: { done: 0 } },
  });
  expect(proposer.prompt(4)).toMatch(/the lesson "Try harder\."[\s\S]*not among those that a ladder may have/);
  expect((await p.status('weekly-tuning')).today).toMatchObject({ costUsd: 0.2, runs: 2 });
});

test('with too few past runs, tune says so and calls nobody', async () => {
  const p = loopProject();
  const proposer = p.agent('');
  expect(await p.json(['tune', '--agent', proposer.spec])).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining('3 past jobs') },
  });
  p.loop('tuning', { tune: true, agent: proposer });
  expect(await p.fire('tuning')).toMatchObject({
    runs: [],
    skipped: [{ reason: expect.stringContaining('3 past jobs') }],
  });
  expect(proposer.calls()).toBe(0);
});
