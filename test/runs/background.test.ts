// Starting goals and walking away.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { GATE, inbox, loopProject } from '../support/loops.ts';
import { expectBadInput, expectOutcome, QUICK, until } from '../support/project.ts';

const FIX = 'fix add mul neg';
const withSettings = (p, text) => p.write({ '../home/.config/pawl/config.yaml': text });
const program = (p, name, script) =>
  fs.writeFileSync(path.join(p.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });

test('without a check, a goal takes the project’s test command and says so, or is refused if there is none', async () => {
  const p = loopProject({ 'package.json': null, Makefile: '.PHONY: test\ntest:\n\ttest -e done.txt\n' });
  const args = ['goal', 'Finish', '--agent', p.agent('touch done.txt').spec];
  expect(await p.json(args)).toMatchObject({
    outcome: 'met',
    stderr: expect.stringContaining('own test command, `make test`'),
  });
  fs.rmSync(path.join(p.repo, 'Makefile'));
  expectBadInput(await p.json(args), 'found no test command');
});

test('goals beyond the limit wait for their turn, in order, and several can be stopped, resumed and awaited', {
  tags: ['long'],
}, async () => {
  const p = loopProject();
  withSettings(p, 'maxGoals: 1\n');
  const runs = [];
  for (const name of ['a', 'b', 'c', 'd']) {
    const { id, state } = await p.quick(p.agent(`echo ${name} >> $NOTES/order; ${GATE}; ${FIX}`), '-d');
    expect(state).toBe(name === 'a' ? 'running' : 'queued');
    runs.push(id);
  }
  await until(() => p.note('in'), 'the first agent');
  const [a, b, c, d] = runs;
  expect((await p.json(['watch'])).map(({ state }) => state)).toEqual(['queued', 'queued', 'queued', 'running']);
  expectBadInput(await p.json(['stop', a, 'zzzz']), 'There is no run');
  expect((await p.json(['stop', d, b])).map(({ id, outcome }) => [id, outcome])).toEqual([
    [d, 'stopped'],
    [b, 'stopped'],
  ]);
  p.go();
  const waited = await p.pawl(['wait', c, d, a, '--json']);
  expect([waited.code, JSON.parse(waited.stdout).map(({ outcome }) => outcome), p.note('order')]).toEqual([
    130,
    ['met', 'stopped', 'met'],
    'a\nc\n',
  ]);
  expect((await p.json(['resume', b, d])).map(({ outcome }) => outcome)).toEqual(['met', 'met']);
});

test('wait returns for a run whose process has died, and --detach names a bad flag', async () => {
  const p = loopProject();
  const started = p.start(p.goalArgs(p.agent(GATE), '--check', QUICK));
  await until(() => p.note('in'), 'the agent');
  const [{ id }] = await p.json(['runs']);
  const waiting = p.pawl(['wait', id]);
  started.child.kill('SIGKILL');
  expect(await waiting).toMatchObject({ code: 1, stdout: expect.stringContaining('interrupted') });
  expectBadInput(await p.quick(p.agent('true'), '-d', '--max-turns', 'many'), '--max-turns');
});

test('the user’s settings send a notice to the desktop and a webhook, and the machine stays awake meanwhile', async () => {
  const p = loopProject();
  const { url, received } = await inbox((tries) => (tries === 1 ? 500 : 200));
  withSettings(p, `notify: [desktop, ${url}]\n`);
  program(p, 'notify-send', `printf '%s\\n' "$@" > ${p.notes}/desktop`);
  program(p, 'systemd-inhibit', `echo held > ${p.notes}/awake; cat; echo free >> ${p.notes}/awake`);
  const run = await p.quick(p.agent(`cp $NOTES/awake $NOTES/during; answer '{"blocked":"<b>Which</b> $(rounding)?"}'`));
  expect(received[1]).toMatchObject({
    event: 'needs-human',
    run: run.id,
    text: expect.stringContaining('<b>Which</b>'),
  });
  expect([p.note('desktop'), p.note('during')]).toEqual([
    expect.stringContaining('&lt;b&gt;Which&lt;/b&gt; $(rounding)?'),
    'held\n',
  ]);
  await until(() => p.note('awake').includes('free'), 'the end of the inhibitor');
  expect(JSON.stringify(await p.json(['show', run.id]))).not.toContain(url);

  p.config({ notify: '$UNSET_URL' });
  const second = await p.quick(p.agent(FIX));
  expectOutcome(second, 'met');
  expect([second.warnings, received.length]).toEqual([[expect.stringContaining('UNSET_URL holds no')], 2]);
  p.config({ notify: '$TEAM_CHAT' });
  await p.json(p.goalArgs(p.agent(`echo "[$TEAM_CHAT]" > $NOTES/seen; ${FIX}`), '--check', QUICK), {
    env: { TEAM_CHAT: url },
  });
  expect([p.note('seen'), received.length]).toEqual(['[]\n', 3]);

  withSettings(p, 'unconfined: true\n');
  expectBadInput(await p.quick(p.agent(FIX)), 'config.yaml:1');
  expectBadInput(await p.json(['revise', second.id, 'More']), 'config.yaml:1');
  expect((await p.json(['show', second.id])).outcome).toBe('met');
});

test('bash completes commands, flags, and the ids of the runs that a command suits', async () => {
  const p = loopProject();
  const [met, unmet] = await Promise.all([p.quick(p.agent(FIX)), p.quick(p.agent('true'))]);
  const complete = async (...words) => {
    const script = `pawl() { "$0" "$PAWL" "$@"; }; source <(pawl completion bash); shift; COMP_WORDS=(pawl "$@"); COMP_CWORD=$#; _pawl; echo "\${COMPREPLY[*]}"`;
    return (await p.pawl(words, { wrap: ['bash', '-c', `PAWL=$1; ${script}`] })).stdout.trim();
  };
  const answers = await Promise.all([
    complete('la'),
    complete('land', '--p'),
    complete('land', ''),
    complete('resume', ''),
    complete('land', met.id, ''),
  ]);
  expect(answers).toEqual(['land', '--push', met.id, unmet.id, '']);
});
