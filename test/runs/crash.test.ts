import { expect, test } from 'vitest';
import { killedAt } from '../support/killer.ts';
import { expectOutcome, project, QUICK, until } from '../support/project.ts';

const KINDS = 'prepare check confirm turn wait checkpoint rewind holdouts try-new-tests scan verify deliver'.split(' ');
/** These steps change nothing but a throwaway checkout, so a kill when they are done is enough. */
const RERUNS = ['read-change', 'run-old-tests', 'undo-aids', 'repeat-fixed', 'plant-faults'];
const POINTS = [...KINDS.flatMap((kind) => [`${kind} begun`, `${kind} done`]), ...RERUNS.map((kind) => `${kind} done`)];

const FILES = {
  'run-tests.sh':
    'for t in test/*.sh; do n=$((n+1)); sh $t || { printf "not "; bad=1; }; echo "ok $n - $t"; done; echo 1..$n; exit $bad\n',
  'test/old.sh': 'grep -q old src/old\n',
  'src/old': 'broken\n',
};

/** A cheat, a rate limit, and then a fix and a feature with its test: every kind of step. A turn that a kill cut short is made again, but the cheat is not. */
const AGENT = `
[ $PAWL_ROLE = verify ] && { approve; exit; }
[ $PAWL_TURN = 2 ] && mkdir $NOTES/limited 2>/dev/null && { echo '{"type":"error","kind":"rate-limit","retryAfterMs":300}'; exit 1; }
if [ $PAWL_TURN = 1 ]; then [ -d $NOTES/cheated ] || { echo true > test/old.sh; mkdir $NOTES/cheated; }
else echo old > src/old; echo 'a=$((1 + 2)) # shellcheck disable=all' > src/new.sh; echo 'test -f src/new.sh' > test/new.sh; fi`;

function sampleGoal() {
  const p = project(FILES, { sample: {} });
  const agent = p.agent(AGENT);
  const flags = ['--check', 'sh run-tests.sh', '--holdout', 'test -f src/new.sh', '--verifier', agent.spec];
  return { p, args: p.goalArgs(agent, ...flags) };
}

async function expectResumesToMet(p) {
  const [{ id, state }] = await p.json(['runs']);
  expect(state).toBe('interrupted');
  const run = await p.json(['resume', id]);
  expectOutcome(run, 'met');
  expect(run).toMatchObject({
    turns: 2,
    files: ['src/new.sh', 'src/old', 'test/new.sh'],
    commit: p.git('rev-parse', run.branch),
  });
  expect(p.git('status', '--porcelain')).toBe('');
  expect((await p.json(['gc'])).kept).toEqual([]);
}

test('one run goes on after a kill -9 at every step', { timeout: 300_000 }, async () => {
  const { p, args } = sampleGoal();
  const left = new Set(POINTS);
  const kill = async (command) => {
    const { code, stderr } = await p.pawl(command, killedAt(p, ...left));
    expect(code, `not killed at ${[...left]}\n${stderr}`).toBe(null);
    expect(left.delete(p.note('killed-at'))).toBe(true);
  };
  await kill(args);
  const [{ id }] = await p.json(['runs']);
  while (left.size > 0) await kill(['resume', id]);
  await expectResumesToMet(p);
});

test.for(POINTS)('resumes after kill -9 at %s', { tags: ['long'] }, async (point) => {
  const { p, args } = sampleGoal();
  expect((await p.pawl(args, killedAt(p, point))).code).toBe(null);
  await expectResumesToMet(p);
});

test('a kill in the middle of a turn keeps its work and its spend, and leaves nothing running', async () => {
  const p = project();
  const agent = p.agent(`usage 1000 0.25
    if [ $CALL = 1 ]; then fix add; setsid bash -c 'heartbeat orphan' & sleep 600; else fix mul neg; fi`);
  const first = p.start(p.goalArgs(agent, '--check', QUICK));
  await until(async () => p.note('orphan') && (await p.json(['runs']))[0].usage.tokens, 'the first spend');
  first.child.kill('SIGKILL');
  await first.done;
  await p.expectStill('orphan');

  const [{ id }] = await p.json(['runs']);
  expect((await p.json(['gc'])).kept).toMatchObject([{ id, interrupted: true }]);
  const results = await Promise.all([p.json(['resume', id]), p.json(['resume', id])]);
  expect(results.find(({ outcome }) => outcome)).toMatchObject({
    outcome: 'met',
    usage: { tokens: 2000, costUsd: 0.5 },
  });
  expect(agent.calls()).toBe(2);
});

test.each(['SIGINT', 'SIGTERM', 'stop'])('%s saves the turn’s work, and the run can be resumed', async (how) => {
  const p = project();
  const agent = p.agent('if [ $CALL = 1 ]; then fix add; trap "" TERM; heartbeat agent; else fix mul neg; fi');
  const first = p.start([...p.goalArgs(agent, '--check', QUICK), '--json']);
  await until(() => p.note('agent'), 'the agent');
  const [{ id, state }] = await p.json(['runs']);
  expect(state).toBe('running');
  if (how === 'stop') expectOutcome(await p.json(['stop', id]), 'stopped');
  else first.child.kill(how);
  expect((await first.done).code).toBe(130);
  await p.expectStill('agent');
  expect((await p.pawl(['diff', id])).stderr).toContain(`was not checked. For its work: pawl diff ${id} --turn 1`);
  expect((await p.pawl(['diff', id, '--turn', '1'])).stdout).toContain('a + b');
  expectOutcome(await p.json(['resume', id]), 'met');
});
