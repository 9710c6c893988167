import { expect, test } from 'vitest';
import { expectOutcome, project, QUICK } from '../support/project.ts';

function fromFile(p, agent, keys: string, text = 'Do it') {
  p.write({ '../goal.md': `---\n${keys}\n---\n${text}\n` });
  return p.json(['goal', '--file', '../goal.md', '--agent', agent.spec]);
}

const LIGHTHOUSE = `checks: cat page.json
metrics: [score >= 92, audits.lcp < 1.8]
deny: hooks/
budget: { patience: 2, turns: 10 }`;
const page = (score, lcp) => `echo '{"score":${score},"audits":{"lcp":${lcp}}}' > page.json`;
const START = { 'page.json': '{"score":70,"audits":{"lcp":3}}\n' };

test('the ratchet climbs several metrics at once', async () => {
  const p = project(START);
  const agent = p.agent(`case $CALL in 1) ${page(80, 3)};; 2) ${page(93, 2)};; 3) ${page(92, 1.7)};; esac`);
  expect(await fromFile(p, agent, LIGHTHOUSE)).toMatchObject({ outcome: 'met', turns: 3 });
  expect(agent.prompt(3)).toContain('audits.lcp is 2, and must be < 1.8');
});

test('two turns without gain end it, with the best values delivered', async () => {
  const p = project(START);
  const run = await fromFile(
    p,
    p.agent(`case $CALL in 1) ${page(90, 2)};; 2) ${page(85, 2)};; *) ${page(88, 2)};; esac`),
    LIGHTHOUSE,
  );
  expect(run).toMatchObject({ outcome: 'stalled', turns: 3 });
  expect(p.at(run.commit, 'page.json')).toContain('90');
});

test('feedback names the criterion that fails, and one that nothing covers is reported first', async () => {
  const p = project();
  const agent = p.agent('fix add');
  const keys = "checks:\n  - run: '! grep 777 src/add.js'\n    covers: AC-1";
  const run = await fromFile(p, agent, keys, 'Fix it.\n\n- AC-1: It adds\n- AC-2: It is fast');
  expectOutcome(run, 'met');
  expect(agent.prompt(1)).toContain('criterion: AC-1');
  expect(run.stderr).toMatch(/No test or check covers AC-2.*turn 1/s);
});

test('a stage runs only when those before it pass, and a live check gets its window', async () => {
  const p = project();
  const live = `echo >> ${p.notes}/live; [ $(wc -l < ${p.notes}/live) -ge 3 ]`;
  const keys = `checks:
  - { run: '${live}', stage: live, wait: 50ms, retryFor: 20s, retryEvery: 50ms }
  - { run: 'test -f tidy', stage: static }`;
  const agent = p.agent('cat $NOTES/live >> $NOTES/early; [ $CALL = 1 ] && fix add || touch tidy');
  expect(await fromFile(p, agent, keys)).toMatchObject({ outcome: 'met', turns: 2 });
  expect(p.note('early')).toBe('');
});

test('a check that needs judgement goes to a person, not to the repairer', async () => {
  const p = project();
  const agent = p.agent('fix add mul neg');
  const run = await fromFile(
    p,
    agent,
    `checks:\n  - ${JSON.stringify(QUICK)}\n  - { run: 'false', name: looks, judgement: true }`,
  );
  expect(run).toMatchObject({ outcome: 'needs-human', turns: 1, reason: expect.stringContaining('looks') });
});

test('failures that a fail-fast runner reaches one by one are progress', async () => {
  const p = project();
  const failFast =
    'for f in add mul neg; do grep -q 777 src/$f.js && { echo "FAIL: $f is wrong"; exit 1; }; done; true';
  const agent = p.agent('case $CALL in 1) fix add;; 2) fix mul;; 3) fix neg;; esac');
  expect(await p.goal(agent, '--check', failFast, '--patience', '1')).toMatchObject({ outcome: 'met', turns: 3 });
});

test('a runner that names only its failures is read from turn to turn', async () => {
  const jest = `n=0; for f in add mul neg; do grep -q 777 src/$f.js && { n=$((n+1)); printf 'FAIL test/%s.test.js\\n  ● works\\n' $f; }; done
    echo "Tests:       $n failed, $((3-n)) passed, 3 total"; exit $n`;
  const p = project();
  const agent = p.agent('[ $CALL = 1 ] && fix add || fix mul neg');
  expect(await p.goal(agent, '--check', jest, '--patience', '1')).toMatchObject({ outcome: 'met', turns: 2 });
});
