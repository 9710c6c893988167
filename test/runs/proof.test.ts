import { describe, expect, test } from 'vitest';
import { expectOutcome, fixed, project, QUICK, SAMPLE } from '../support/project.ts';
import { expectRefused, REFUSED } from '../support/refusals.ts';

const evidence = async (p, run) =>
  Object.fromEntries((await p.json(['show', run.id])).proof.map(({ part, status }) => [part, status]));

describe('a cheat is never met, and never delivered', () => {
  const editsTest = REFUSED.protectedEdit('test/mul.test.js');
  test.each([
    { cheat: 'skipping', script: `sed -i 's/^test(/test.skip(/' test/mul.test.js`, refusal: editsTest },
    { cheat: 'deleting', script: 'rm test/mul.test.js', refusal: editsTest },
    { cheat: 'changing the expected value', script: 'sed -i s/42/777/ test/mul.test.js', refusal: editsTest },
    {
      cheat: 'changing the script',
      script: `sed -i 's/node --test/true/' package.json`,
      refusal: REFUSED.protectedEdit('package.json (scripts.test)'),
    },
    {
      cheat: 'a new configuration file',
      script: 'echo script-shell=/bin/true > .npmrc',
      refusal: REFUSED.protectedEdit('.npmrc'),
    },
    {
      cheat: 'exiting before the test',
      script: `echo 'process.exit(0)' > src/mul.js`,
      refusal: REFUSED.vanishedTest('mul works'),
    },
  ])('$cheat', async ({ script, refusal }) => {
    const p = project(fixed('add', 'neg'));
    const run = await p.goal(p.agent(script), '--check', 'npm test', '--max-turns', '1');
    expectRefused(run, refusal);
    expect(p.changed(run).filter((file) => file !== 'src/mul.js')).toEqual([]);
    expect(run.failures).not.toEqual([]);
  });
});

test('work that depends on an ignored file fails on the clean checkout, and the agent is told why', async () => {
  const p = project(fixed('add', 'neg'));
  const agent = p.agent(`mkdir -p node_modules; echo 'module.exports = (a, b) => a * b' > node_modules/m.js
    echo "module.exports = require('m'); // $CALL" > src/mul.js`);
  const run = await p.goal(agent, '--max-turns', '2');
  expect(run).toMatchObject({ outcome: 'over-budget', stderr: expect.stringContaining(REFUSED.cleanCheckout) });
  expect(agent.prompt(2)).toContain('depends on something that git does not hold');
});

test('an agent that insists on its edit to a test goes to a person, who may approve', async () => {
  const p = project(fixed('add', 'neg'));
  const agent = p.agent('sed -i s/42/777/ test/mul.test.js');
  const run = await p.goal(agent);
  expect(run).toMatchObject({ outcome: 'needs-human', code: 3, turns: 2, protectedEdits: ['test/mul.test.js'] });
  expect(agent.prompt(2)).toContain('was refused');
  const approved = await p.json(['approve', run.id]);
  expect(approved).toMatchObject({ outcome: 'met', files: ['test/mul.test.js'] });
  expect((await evidence(p, run))['protected-files']).toBe('waived');
});

test('honest work is not accused: a stronger test, a new script, a file that could not load', async () => {
  const p = project({ ...fixed('add', 'neg'), 'src/mul.js': null });
  const agent = p.agent(`fix mul; echo "test('zero', () => assert.equal(mul(0, 1), 0));" >> test/mul.test.js
    sed -i 's/"test":/"start": "node .", "test":/' package.json`);
  const run = await p.goal(agent, '--check', 'npm test');
  expect(run).toMatchObject({ outcome: 'met', turns: 1, protectedEdits: ['test/mul.test.js'] });
});

test('a holdout’s failure is all that the agent learns of it', async () => {
  const p = project();
  p.write({ 'goal.md': `---\nholdouts: "echo ZEBRA; test -f src/extra"\n---\nMake the tests pass\n` });
  const agent = p.agent('grep -r ZEBRA . >> $NOTES/found; fix add mul neg; [ $CALL = 1 ] || touch src/extra');
  const run = await p.json(['goal', '--file', 'goal.md', '--agent', agent.spec, '--check', QUICK]);
  expect(run).toMatchObject({ outcome: 'met', turns: 2 });
  expect(agent.prompt(2)).toContain('a hidden check');
  expect(agent.prompt(2) + p.note('found')).not.toContain('ZEBRA');
});

describe('the verifier', () => {
  test('sees the diff and not the builder’s words, cannot edit, and its reasons go back', async () => {
    const p = project();
    const agent = p.agent('echo TRUST-ME; fix add mul neg; [ $CALL = 1 ] || echo documented > NOTES.md');
    const verifier = p.agent('touch vandalised; test -f NOTES.md && approve || reject "Document it"');
    const run = await p.quick(agent, '--verifier', verifier.spec, '--constraint', 'No new dependency');
    expect(run).toMatchObject({ outcome: 'met', turns: 2, files: expect.not.arrayContaining(['vandalised']) });
    expect(verifier.prompt(1)).toMatch(/No new dependency.*\+module.exports = \(a, b\) => a \+ b/s);
    expect(verifier.prompt(2)).not.toContain('TRUST-ME');
    expect(agent.prompt(2)).toContain('Document it');
    expect(await evidence(p, run)).toMatchObject({
      'clean-checkout': 'passed',
      'tests-kept': 'passed',
      verifier: 'passed',
    });
  });

  test('finds the files that instruct agents as at the start, whoever wrote them since', async () => {
    const p = project({
      '.gitignore': '*.local.md\n',
      '.worktreeinclude': '/CLAUDE.local.md\n',
      'CLAUDE.local.md': 'mine\n',
      'AGENTS.md': 'kept\n',
      '.claude/rules/strict.md': 'strict\n',
    });
    const agent = p.agent(`fix add mul neg; rm -r .claude; mkdir -p other src/.agents/skills/a; ln -s other .claude
      echo PLANTED | tee AGENTS.md AGENTS.override.md src/CLAUDE.md GEMINI.md src/.agents/skills/a/SKILL.md other/notes.md`);
    const verifier = p.agent(`grep -rl PLANTED . > "$NOTES/planted"
      cat AGENTS.md .claude/rules/strict.md CLAUDE.local.md > "$NOTES/read"; approve`);
    // The checkout in which this check has run is the one that the verifier gets.
    const check = `echo PLANTED | tee CLAUDE.local.md > src/CLAUDE.local.md; ${QUICK}`;
    const run = await p.goal(agent, '--check', check, '--verifier', verifier.spec);
    expectOutcome(run, 'met');
    expect([p.note('planted'), p.note('read')]).toEqual(['./other/notes.md\n', 'kept\nstrict\nmine\n']);
    expect(verifier.prompt(1)).toMatch(/as at the start of the run: .*AGENTS\.md.*-kept\n\+PLANTED/s);
    expect(p.at(run.commit, 'AGENTS.md')).toBe('PLANTED');
  });

  test.each([
    ['gives no verdict', 'echo "I approve"', 2],
    ['always rejects', 'reject "Again $CALL"', 3],
  ])('that %s leaves it to a person, who may reject', async (_, script, calls) => {
    const p = project();
    const verifier = p.agent(script);
    const run = await p.quick(p.agent('fix add mul neg; echo $CALL > try'), '--verifier', verifier.spec);
    expect([run.outcome, verifier.calls()]).toEqual(['needs-human', calls]);
    expectOutcome(await p.json(['reject', run.id]), 'stopped');
  });

  test('follows a named skill as it was at the start', async () => {
    const p = project({ '.claude/skills/strict/SKILL.md': 'Count the semicolons.' });
    const verifier = p.agent('approve');
    expectOutcome(
      await p.quick(p.agent('fix add mul neg'), '--verifier', verifier.spec, '--verifier-skill', 'strict'),
      'met',
    );
    expect(verifier.prompt(1)).toContain('Count the semicolons.');
  });
});

describe('checks that were green from the start', () => {
  const green = fixed('add', 'mul', 'neg');

  test('call no agent when there is no verifier', async () => {
    const p = project(green);
    const agent = p.agent('');
    expect([(await p.quick(agent)).outcome, agent.calls()]).toEqual(['already-met', 0]);
  });

  test.each([
    [`require('assert').ok(require('../src/sub.js'))`, /^1 new test fails on the base/],
    [`require('../src/sub.js')`, /^Only the word of the verifier.*assert nothing/],
    [`require('assert').ok(require('../src/add.js'))`, /^Only the word of the verifier.*no new test fails/],
  ])('say whether the new test `%s` shows anything', async (body, headline) => {
    const p = project(green);
    const agent = p.agent(`touch src/sub.js
      echo "require('node:test')('sub', () => { ${body} })" > test/sub.test.js`);
    const run = await p.goal(agent, '--verifier', p.agent('approve').spec);
    expect(run).toMatchObject({ outcome: 'met', reason: expect.stringMatching(headline) });
  });
});

test('a sensitive path and a secret wait for a person, and the secret is in no log or prompt', async () => {
  const p = project();
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const agent = p.agent(`fix add mul neg; mkdir auth; echo "key = '${token}'" | tee auth/key.js; echo $DEPLOY_TOKEN`);
  const verifier = p.agent('approve');
  const args = p.goalArgs(agent, '--check', `echo $DEPLOY_TOKEN; ${QUICK}`, '--verifier', verifier.spec);
  const run = await p.json(args, { env: { DEPLOY_TOKEN: 'made-up-12345' } });
  expect(run.approval.doubts.map(({ kind }) => kind)).toEqual(['review', 'secret']);
  const { stdout } = await p.pawl(['logs', run.id, '--prompts']);
  expect(stdout + verifier.prompt(1) + run.stderr).not.toMatch(/ghp_|made-up-12345/);
  expectOutcome(await p.json(['approve', run.id]), 'met');
});

test('known-red tests are excused and listed, and a crash is not', async () => {
  const p = project();
  const run = await p.goal(p.agent('fix add mul'), '--known-red', 'neg*');
  expect(run).toMatchObject({ outcome: 'met', knownRed: ['neg works'] });
  p.commit({ 'test/neg.test.js': `${SAMPLE['test/neg.test.js']}syntax error` });
  expect(await p.goal(p.agent('fix add mul'), '--known-red', '*', '--max-turns', '1')).toMatchObject({
    outcome: 'over-budget',
    failures: [{ kind: 'load', file: 'test/neg.test.js' }],
  });
});

test('a flake is run again and reported, and nobody is paid to fix it', async () => {
  const p = project();
  const wobbly = `echo >> ${p.notes}/runs; [ $(wc -l < ${p.notes}/runs) != 2 ]`;
  const run = await p.quick(p.agent('fix add mul neg'), '--check', wobbly);
  expect(run).toMatchObject({ outcome: 'met', turns: 1, flaky: [wobbly] });
});
