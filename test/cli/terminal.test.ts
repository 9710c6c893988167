import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { shellQuote } from '../../src/core/shared/text.ts';
import { GATE, loopProject, REPORT } from '../support/loops.ts';
import { PAWL, project, QUICK, tempFolder, until } from '../support/project.ts';

const HAS_TMUX = spawnSync('tmux', ['-V']).status === 0;
const onTerminal = test.skipIf(!HAS_TMUX && !process.env.CI);

/** Runs pawl in a terminal of its own. */
function terminal(p, args, env = {}) {
  const socket = `${tempFolder()}/tmux`;
  const tmux = (...words) =>
    spawnSync('tmux', ['-u', '-S', socket, ...words], {
      env: { ...p.env, PATH: process.env.PATH },
      encoding: 'utf8',
    }).stdout;
  const variables = Object.entries({ ...p.env, ...env }).map((pair) => pair.join('='));
  const command = ['env', ...variables, process.execPath, PAWL, ...args].map(shellQuote).join(' ');
  tmux(
    'new-session',
    '-d',
    '-x',
    '100',
    '-y',
    '50',
    '-c',
    p.repo,
    'sh',
    '-c',
    `trap : INT; ${command}; echo "exit $?"; sleep 60`,
  );
  onTestFinished(() => void tmux('kill-server'));
  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  return {
    screen,
    close: () => tmux('kill-server'),
    type: (...keys) => tmux('send-keys', ...keys),
    see: (pattern) => until(() => pattern.test(screen()), pattern),
  };
}

onTerminal('the live view shows the turn, the agent, the failures and the budget, and Ctrl-C stops it', async () => {
  const p = project();
  const { see, type, screen } = terminal(
    p,
    p.goalArgs(p.agent('usage 1500 0.5; echo Reading; sleep 60'), '--check', QUICK),
  );
  await see(/turn 1 of 10.*\n +Reading\n +3 failures left.*1.5k of 5M tokens.*\$0.50 of \$20.00/);
  expect(screen('-e')).toContain('\x1b[31m');
  type('C-c');
  await see(/stopped.*pawl resume.*exit 130/s);
  expect(screen()).not.toContain('failures left');
});

onTerminal('a partly red suite asks which tests are not the job, and NO_COLOR is obeyed', async () => {
  const p = project({ 'src/neg.js': '' });
  const { see, type, screen } = terminal(p, p.goalArgs(p.agent('fix add'), '--check', QUICK), { NO_COLOR: '1' });
  await see(/2 +mul works.*Which are not/s);
  type('2', 'Enter');
  await see(/excused: mul works.*exit 0/s);
  expect(screen('-e')).not.toContain('\x1b[');
});

onTerminal('where the machine cannot confine, pawl asks once, and remembers a yes', async () => {
  const p = project();
  p.cannotConfine();
  const args = ['goal', 'Fix', '--check', 'true', '--agent', 'acp:false', '--verifier', 'none'];
  for (const [key, exit] of [
    ['n', /exit 2/],
    ['y', /exit 0/],
  ]) {
    const t = terminal({ ...p, root: tempFolder() }, args);
    await t.see(/unconfined on this machine\? \(y\/N\)/);
    t.type(key, 'Enter');
    await t.see(exit);
  }
  expect(await p.json(args)).toMatchObject({ outcome: 'already-met', unconfined: true });
});

onTerminal('a run goes on when its terminal closes, and pawl watch lists it and opens it', async () => {
  const p = project();
  const first = terminal(p, p.goalArgs(p.agent(`echo Reading; ${GATE}; fix add mul neg`), '--check', QUICK));
  await first.see(/Reading/);
  first.close();
  const { see, type } = terminal(p, ['watch']);
  await see(/› \w+ +running.*Make the tests pass +Working: Reading/);
  type('Enter');
  await see(/baseline +3 failures.*turn 1 of 10/s);
  p.write({ '../notes/go': '' });
  await see(/met +3 tests went.*q goes back/s);
  type('q');
  await see(/› \w+ +met/);
  type('q');
  await see(/exit 0/);
});

onTerminal('a question takes its default when the terminal closes, and a fired loop goes on too', async () => {
  const p = loopProject();
  p.commit({ 'src/neg.js': '' });
  const asking = terminal(p, p.goalArgs(p.agent('fix add mul neg'), '--check', QUICK));
  await asking.see(/Which are not/);
  asking.close();
  p.loop('look', { agent: p.agent(`${GATE}; ${REPORT}`) }, 'Look.');
  const firing = terminal(p, ['fire', 'look']);
  await until(() => p.note('in'), 'the loop’s agent');
  firing.close();
  await until(async () => (await p.json(['runs'])).some(({ outcome }) => outcome === 'met'), 'the goal');
  p.go();
  const ids = (await p.json(['runs'])).map(({ id }) => id);
  expect((await p.json(['wait', ...ids])).map(({ outcome }) => outcome)).toEqual(['reported', 'met']);
});
