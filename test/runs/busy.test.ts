// Commands on a run that another process has.
import { expect, test } from 'vitest';
import { GATE, inbox, loopProject } from '../support/loops.ts';
import { expectBadInput, expectOutcome, until } from '../support/project.ts';

/** Starts a command, and returns once it says that it waits. */
async function waiting(p, ...args) {
  const command = p.start(args);
  await until(() => command.out.stderr.includes('waits for it') || command.child.exitCode !== null, 'the wait');
  return command;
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
  let answer = () => {};
  const { url, received } = await inbox(() => new Promise((resolve) => (answer = resolve)));
  p.config({ notify: url });
  const { id } = await p.quick(p.agent('fix add mul neg'), '--review', 'src/add.js', '-d');
  await until(() => received.length > 0, 'the notice');
  const [resume, approve] = await Promise.all([waiting(p, 'resume', id, '--note', 'More'), waiting(p, 'approve', id)]);
  resume.child.kill('SIGINT');
  const calledOff = await resume.done;
  answer(200);
  expectBadInput(calledOff, 'nothing was done');
  expect((await approve.done).code).toBe(0);
  expectOutcome(await p.json(['show', id]), 'met');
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
