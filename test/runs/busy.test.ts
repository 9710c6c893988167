// Commands on a run that another process has.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { GATE, inbox, loopProject } from '../support/loops.ts';
import { expectBadInput, expectOutcome, QUICK, until } from '../support/project.ts';

/** Starts a command, and returns once it says that it waits. */
async function waiting(p, ...args) {
  const command = p.start(args);
  await until(() => command.out.stderr.includes('waits for it') || command.child.exitCode !== null, 'the wait');
  return command;
}

/** A run that waits for a person. Its process stays until `answer` lets the webhook reply. */
async function sendingItsNotice(p) {
  let answer = () => {};
  const reply = new Promise((resolve) => {
    answer = () => resolve(200);
  });
  const { url, received } = await inbox(() => reply);
  p.config({ notify: url });
  const { id } = await p.quick(p.agent('fix add mul neg'), '--review', 'src/add.js', '-d');
  await until(() => received.length > 0, 'the notice');
  return { id, answer };
}

test('a run that is still going is refused without a wait', async () => {
  const p = loopProject();
  const { id } = await p.quick(p.agent(GATE), '-d');
  const refused = await p.json(['resume', id]);
  await p.json(['stop', id]);
  expectBadInput(refused, 'is still going');
  expect(refused.stderr).not.toContain('waits for it');
});

test('a decision waits while the run’s process still sends its notice, and Ctrl-C calls the decision off', async () => {
  const p = loopProject();
  const { id, answer } = await sendingItsNotice(p);
  const [resume, approve] = await Promise.all([waiting(p, 'resume', id, '--note', 'More'), waiting(p, 'approve', id)]);
  resume.child.kill('SIGINT');
  const calledOff = await resume.done;
  answer();
  expectBadInput(calledOff, 'nothing was done');
  expect((await approve.done).code).toBe(0);
  expectOutcome(await p.json(['show', id]), 'met');
});

/** Starts a command with `-d`, and returns once its process in the background is there. */
async function detaching(p, ...args) {
  const command = p.start([...args, '-d']);
  const search = ['-P', String(command.child.pid), '-x', 'pawl'];
  await until(() => spawnSync('pgrep', search).status === 0, 'the process in the background');
  return command;
}

test('a decision in the background is carried out although the command that gave it was killed', async () => {
  const p = loopProject();
  const { id, answer } = await sendingItsNotice(p);
  const { child, done } = await detaching(p, 'approve', id);
  child.kill('SIGKILL');
  await done;
  answer();
  await until(async () => (await p.json(['show', id])).outcome === 'met', 'the approval');
  expect(p.at((await p.json(['show', id])).branch, 'src/add.js')).toContain('a + b');
});

test('Ctrl-C also calls off a decision that was to go on in the background', async () => {
  const p = loopProject();
  const { id, answer } = await sendingItsNotice(p);
  const { child, done } = await detaching(p, 'resume', id, '--note', 'More');
  child.kill('SIGINT');
  const calledOff = await done;
  answer();
  expectBadInput(calledOff, 'nothing was done');
  expect(await p.json(['wait', id])).toMatchObject([{ outcome: 'needs-human', turns: 1 }]);
});

test('a resume that waited for a takeover does not take the worktree from the person', async () => {
  const p = loopProject();
  const agent = p.agent(`touch $NOTES/worked; answer '{"blocked":"Which rounding?"}'`);
  const { id } = await p.quick(agent, '--setup', `NOTES=${p.notes}; if [ -e $NOTES/worked ]; then ${GATE}; fi`);
  const takeover = p.json(['takeover', id]);
  await until(() => p.note('in'), 'the set-up');
  const resume = await waiting(p, 'resume', id, '--note', 'Round up.');
  p.go();
  expectBadInput(await resume.done, 'taken over');
  expect([(await takeover).code, agent.calls()]).toEqual([0, 1]);
});

test('a goal for the background that Ctrl-C reaches as it begins is stopped, and shown so', async () => {
  const p = loopProject();
  p.holdSandboxTrial();
  const { child, done } = p.start([...p.goalArgs(p.agent('heartbeat beat'), '--check', QUICK), '-d', '--json']);
  await until(() => p.note('in'), 'the trial');
  child.kill('SIGINT');
  p.go();
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout).outcome]).toEqual([130, 'stopped']);
});

test('Ctrl-C stops all the runs that a command resumes in the background, and its exit code says so', async () => {
  const p = loopProject();
  const agent = p.agent(`[ $CALL -gt 2 ] && heartbeat beat; answer '{"blocked":"Which rounding?"}'`);
  const ids = [(await p.quick(agent)).id, (await p.quick(agent)).id];
  p.holdSandboxTrial();
  const { child, done } = p.start(['resume', ...ids, '--note', 'Round up.', '-d', '--json']);
  await until(() => p.note('in') === 'in\nin\n', 'both trials');
  child.kill('SIGINT');
  p.go();
  const { code, stdout } = await done;
  expect([code, ...JSON.parse(stdout).map(({ outcome }) => outcome)]).toEqual([130, 'stopped', 'stopped']);
});
