import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ON_POSTGRES } from '../../support/database.ts';
import { GATE } from '../../support/loops.ts';
import { expectOutcome, fixed, PAWL, project, QUICK } from '../../support/project.ts';
import { begun, FEATURE, featureFixing, planner } from '../../support/team.ts';

const start = (p, agent, ...flags) => begun(p, p.goalArgs(agent, '--check', QUICK, ...flags));

function edit(worktree, files) {
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(worktree, file), text);
}

test.each([
  ['that needs another', 'fix add; [ $CALL = 1 ] || fix mul neg'],
  ['that would have been the last', 'fix add mul neg'],
])('a note reaches the turn after one %s', async (_, script) => {
  const p = project();
  const agent = p.agent(`${GATE}; ${script}`);
  const run = await start(p, agent);
  expect((await p.json(['note', run.id, 'Mind the $(sign) of zero'])).code).toBe(0);
  run.go();
  expectOutcome(await run.result(), 'met');
  expect([agent.calls(), agent.prompt(2)]).toEqual([2, expect.stringContaining('Mind the $(sign) of zero')]);
  expect(await p.pawl(['note', run.id, 'Too late'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/has ended/),
  });
});

test('a note to a plan reaches the features that follow', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; ${GATE}; fix $wanted`);
  const run = await start(p, agent, '--plan', '--planner', planner(p, ['add', 'mul', 'neg'].map(featureFixing)).spec);
  await p.json(['note', run.id, 'No new packages']);
  run.go();
  expectOutcome(await run.result(), 'met');
  expect(agent.prompt(agent.calls())).toMatch(/Fix neg.*No new packages/s);
});

test('a takeover pauses the run, and a resume checks what the person did', async () => {
  const p = project();
  const agent = p.agent('fix add; heartbeat in');
  const run = await start(p, agent);
  const { worktree } = await p.json(['takeover', run.id]);
  await p.expectStill('in');
  expect(fs.readFileSync(path.join(worktree, 'src/add.js'), 'utf8')).toContain('a + b');
  edit(worktree, fixed('mul', 'neg'));
  // Neither another run nor a clean-up takes the worktree meanwhile.
  await p.quick(p.agent('fix add mul neg; touch other'));
  await p.json(['gc']);
  const resumed = await p.json(['resume', run.id]);
  expectOutcome(resumed, 'met');
  expect([agent.calls(), resumed.files]).toEqual([1, ['src/add.js', 'src/mul.js', 'src/neg.js']]);
});

test('the agent goes on from a person’s unfinished work', async () => {
  const p = project();
  const agent = p.agent('grep -q 777 src/mul.js || fix add neg');
  const { id } = await p.quick(agent);
  edit((await p.json(['takeover', id])).worktree, fixed('mul'));
  expectOutcome(await p.json(['resume', id]), 'met');
});

test('a person’s edit to a test is neither undone nor passed without their approval', { tags: ['long'] }, async () => {
  const p = project();
  const { id } = await p.goal(p.agent('fix add mul'));
  edit((await p.json(['takeover', id])).worktree, { 'test/neg.test.js': '' });
  expectOutcome(await p.json(['resume', id]), 'needs-human');
  const run = await p.json(['approve', id]);
  expectOutcome(run, 'met');
  expect(run.files).toContain('test/neg.test.js');
});

test('a plan can be taken over in the middle of a feature', { tags: ['long'] }, async () => {
  const p = project();
  const agent = p.agent(`${FEATURE}; [ $CALL != 2 ] || heartbeat in; [ $wanted = mul ] || fix $wanted`);
  const run = await start(p, agent, '--plan', '--planner', planner(p, ['add', 'mul', 'neg'].map(featureFixing)).spec);
  const { worktree } = await p.json(['takeover', run.id]);
  expect(fs.readFileSync(path.join(worktree, 'src/add.js'), 'utf8')).toContain('a + b');
  edit(worktree, fixed('mul'));
  const features = { passed: 3, greenBefore: ['Fix mul'] };
  expect(await p.json(['resume', run.id])).toMatchObject({ outcome: 'met', features });
  expect(agent.calls()).toBe(4);
});

test('the first feature builds on a person’s work, even if that ranks worse', { tags: ['long'] }, async () => {
  const p = project(fixed('neg'));
  const agent = p.agent(`${GATE}; fix add mul neg`);
  const run = await start(p, agent, '--plan', '--planner', planner(p, [featureFixing('add')]).spec);
  edit((await p.json(['takeover', run.id])).worktree, { 'design.md': 'mine', 'src/neg.js': '// 777' });
  run.go();
  const resumed = await p.json(['resume', run.id]);
  expect(resumed).toMatchObject({ outcome: 'met', files: expect.arrayContaining(['design.md']) });
  expect(resumed.reason).not.toContain('design.md');
});

test('what a person did and is not on the branch is named, and can be had', async () => {
  const p = project(fixed('neg'));
  const agent = p.agent('true');
  const { id } = await p.quick(agent, '--allow', 'src/**', '--max-turns', '1');
  const { worktree } = await p.json(['takeover', id]);
  edit(worktree, { 'README.md': 'An hour of writing', 'src/design.js': 'Half a design', 'src/neg.js': '// 777' });
  const inside = await p.pawl(['resume', id], { env: { PAWL_TAKEOVER: id } });
  expect(inside).toMatchObject({ code: 2, stderr: expect.stringContaining('Exit that first') });
  const { reason, files } = await p.json(['resume', id, '--max-turns', '3']);
  expect([files, reason]).toEqual([[], expect.stringMatching(/edits to README.md are not.*edits to src\/design.js/)]);
  p.git('gc', '-q', '--prune=now');
  const diffs = [...reason.matchAll(/git (diff \w+ \w+)/g)].map(([, words]) => p.git(...words.split(' ')));
  expect(diffs).toEqual([expect.stringContaining('+An hour of writing'), expect.stringContaining('+Half a design')]);
});

test('a person’s stash, and their edit to a large untracked file, are kept', async () => {
  const p = project();
  p.write({ 'dev.env': 'MODE=fast\n', 'data.csv': 'x'.repeat(2_000_000) });
  const { id } = await p.quick(p.agent('[ $CALL = 1 ] || fix add mul neg'), '--max-turns', '1');
  const { worktree } = await p.json(['takeover', id]);
  edit(worktree, { 'README.md': 'An idea', 'data.csv': 'Cleaned' });
  p.git('-C', worktree, '-c', 'user.name=Sample', '-c', 'user.email=sample@example.invalid', 'stash', '-q');
  const { warnings } = await p.json(['resume', id, '--max-turns', '3']);
  const [repository, files] = warnings.flatMap((warning) => /kept in .*?(\/.*)\.$/.exec(warning)?.[1] ?? []);
  expect(p.git('--git-dir', repository, 'log', '-p', '-m', 'stash')).toContain('+An idea');
  expect(fs.readFileSync(`${files}/data.csv`, 'utf8')).toBe('Cleaned');
});

test('a run that has met its goal cannot be taken over', async () => {
  const p = project();
  const { id } = await p.quick(p.agent('fix add mul neg'));
  expect(await p.pawl(['takeover', id])).toMatchObject({ code: 2, stderr: expect.stringMatching(/pawl revise/) });
});

test('an agent cannot act for a person through the command line, and can use a pawl of its own', async () => {
  const p = project();
  const waiting = await p.quick(p.agent('fix add mul neg'), '--review', 'src/**');
  const goal = 'goal x --check true --agent cmd:true';
  const tries = [
    ...['approve', 'resume', 'apply'].map((verb) => `${verb} ${waiting.id}`),
    'note $PAWL_RUN Skip',
    'takeover $PAWL_RUN',
    'stop $PAWL_RUN',
    goal,
    'fire any',
    'pause',
  ];
  const apart = `PAWL_HOME=$NOTES/home node ${PAWL} ${goal} --json > $NOTES/apart`;
  const script = `${tries.map((words) => `node ${PAWL} ${words} 2>> $NOTES/said`).join('; ')}; ${apart}`;
  expectOutcome(await p.quick(p.agent(`${script}; fix add mul neg`)), 'met');
  // An agent is given no way to a shared store, and so finds no run.
  expect(p.note('said').match(ON_POSTGRES ? /Only a person can|There is no run/g : /Only a person can/g)).toHaveLength(
    tries.length,
  );
  expect([JSON.parse(p.note('apart')).outcome, p.git('status', '--short')]).toEqual(['already-met', '']);
  expectOutcome(await p.json(['show', waiting.id]), 'needs-human');
});
