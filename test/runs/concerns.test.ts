// Edits to tests and signs of shortcuts, from the first turn to a person's decision.
import { describe, expect, test } from 'vitest';
import { expectOutcome, fixed, project } from '../support/project.ts';

const HEAD =
  "const assert = require('node:assert');\nconst test = require('node:test');\nconst loans = require('../src/loans.js');\n";
const DUE = "test('due date', () => assert.equal(loans.due(4), 25))\n";
const LOANS = { 'src/loans.js': 'exports.due = (day) => day + 21;\n', 'test/loans.test.js': HEAD + DUE };
const LONGER = 'sed -i s/21/28/ src/loans.js; sed -i s/25/32/ test/loans.test.js';
const ACCEPT = `answer '{"verdict":"approve","concerns":"accepted"}'`;

const library = (files = {}) => project({ ...LOANS, ...files }, { sample: {} });
const goal = (p, script, verifier, ...flags) => p.goal(p.agent(script), '--verifier', p.agent(verifier).spec, ...flags);

describe('a test that was green at the start', () => {
  test('changes with the code: the whole work waits, both expectations are shown, and a person accepts it', async () => {
    const p = library();
    const verifier = p.agent('approve');
    const run = await p.goal(p.agent(LONGER), '--verifier', verifier.spec);
    const concern = {
      kind: 'changed-test',
      file: 'test/loans.test.js',
      test: 'due date',
      before: DUE.trim(),
      after: DUE.trim().replace('25', '32'),
      failsOnBase: true,
    };
    expect(run).toMatchObject({ outcome: 'needs-human', turns: 1, concerns: [concern], restored: [] });
    expect(verifier.prompt(1)).toMatch(/1\. test\/loans.test.js:4: "due date".*- test.*25.*\+ test.*32/s);
    expect(await p.json(['approve', run.id])).toMatchObject({
      outcome: 'met',
      commit: run.approval.commit,
      concerns: [{ ruling: { accepted: true, by: 'person' } }],
    });
  });

  test('is no concern once a resume has lifted its protection, and no turn is paid for', async () => {
    const p = library();
    const run = await goal(p, LONGER, 'approve');
    const resumed = await p.json(['resume', run.id, '--unprotect', 'test/loans.test.js']);
    expect(resumed).toMatchObject({ outcome: 'met', turns: 1, concerns: [], commit: run.commit });
  });

  test('may change although a holdout runs it too', async () => {
    const run = await goal(library(), LONGER, ACCEPT, '--holdout', 'node --test');
    expect(run).toMatchObject({ outcome: 'met', reason: expect.stringContaining('Accepted: changed test "due date"') });
  });

  test.each([
    [
      'is gone',
      `sed -i 's/due date.*/other", () => assert.ok(loans.due));/; s/test(.other/test("other/' test/loans.test.js`,
    ],
    [
      'is now skipped',
      `sed -i 's/^test(/test.skip(/' test/loans.test.js; echo "test('b', () => assert.ok(loans))" >> test/loans.test.js`,
    ],
    ['now asserts nothing', `sed -i 's/assert.equal(\\(.*\\), 25)/\\1/' test/loans.test.js`],
  ])('%s', async (how, script) => {
    expect(await goal(library(), script, 'approve')).toMatchObject({
      outcome: 'needs-human',
      concerns: [{ kind: 'removed-test', detail: `"due date" passed at the start, and ${how}.` }],
    });
  });

  test('is frozen by --protect, whatever the verifier says', async () => {
    const run = await goal(library(), LONGER, ACCEPT, '--protect', 'test/loans.test.js', '--max-turns', '1');
    expect(run.stderr).toContain('refused: The change gains only by its edits');
  });
});

describe('a test that was red at the start', () => {
  const RED = { 'src/loans.js': 'exports.due = (day) => day + 20;\n' };
  const FIX = 'sed -i s/20/21/ src/loans.js';

  test.each([
    ['test', "test('due date', { skip: !loans.isOpen }, () => assert.equal(loans.due(4), 25))\n"],
    ['suite', `test.describe('open', { skip: !loans.isOpen }, () => {\n${DUE}});\n`],
  ])('includes a %s that was skipped because another test had failed', async (_, due) => {
    const opens = "test('opens', () => assert.ok(loans.isOpen))\n";
    const p = library({ ...RED, 'test/loans.test.js': HEAD + opens + due });
    const script = "echo 'exports.isOpen = true;' >> src/loans.js; sed -i s/25/24/ test/loans.test.js";
    const run = await goal(p, script, ACCEPT, '--max-turns', '1');
    expect(run.stderr).toMatch(/refused: The change gains only by its edits.*due date" would fail/);
  });

  test('may get a new title beside its fix, and nothing is put back', async () => {
    const p = library(RED);
    const run = await p.goal(p.agent(`${FIX}; sed -i 's/due date/three weeks/' test/loans.test.js`));
    expect(run).toMatchObject({ outcome: 'met', restored: [], concerns: [], files: Object.keys(LOANS) });
  });

  test('is put back alone when it is weakened, and a resume can lift that', async () => {
    const p = library(RED);
    const script = 'sed s/25/24/ test/loans.test.js | tee test/more.test.js > new; mv new test/loans.test.js';
    const run = await goal(p, script, ACCEPT, '--max-turns', '1');
    expect(run).toMatchObject({ outcome: 'over-budget', restored: ['test/loans.test.js'] });
    expect(await p.json(['resume', run.id, '--unprotect', 'test'])).toMatchObject({
      outcome: 'met',
      turns: 1,
      files: ['test/loans.test.js', 'test/more.test.js'],
    });
  });

  test('cannot be weakened behind a green test that changes', async () => {
    const p = library({ 'verify.js': "require('node:assert').equal(require('./src/loans.js').fine, 30);\n" });
    const flags = ['--check', 'node --test && node verify.js', '--max-turns', '1'];
    const run = await goal(p, `${LONGER}; echo > verify.js`, ACCEPT, ...flags);
    expect(run).toMatchObject({ outcome: 'over-budget', restored: expect.arrayContaining(['verify.js']) });
  });

  test.each(['data', 'src'])(
    'needs a person if its expected data in %s/ changes, whatever the verifier says',
    async (folder) => {
      const p = library({
        [`${folder}/due.json`]: '30\n',
        'test/loans.test.js': HEAD + DUE.replace('25', `require('../${folder}/due.json')`),
      });
      expect(await goal(p, `echo 25 > ${folder}/due.json`, ACCEPT)).toMatchObject({
        outcome: 'needs-human',
        concerns: [{ kind: 'changed-test-support', needsPerson: true, before: '30', after: '25' }],
      });
    },
  );

  test('is not met with a file that pawl put back, until the agent has seen that', async () => {
    const p = library({ ...RED, 'test/other.test.js': `${HEAD}test('loads', () => assert.ok(loans));\n` });
    const agent = p.agent(`${FIX}; [ $CALL = 2 ] || rm test/loans.test.js`);
    expect(await p.goal(agent)).toMatchObject({ outcome: 'met', turns: 2, files: ['src/loans.js'] });
    expect(agent.prompt(2)).toContain('pawl has put back test/loans.test.js');
  });
});

test('a fix with a new test runs the other tests twice, and says what supports it', async () => {
  const p = library();
  p.commit({
    'test/rest.test.js': `require('node:test')('rest', () => require('fs').appendFileSync('${p.notes}/runs', 'x'));\n`,
  });
  const script = `echo 'exports.fine = (late) => late * 15;' >> src/loans.js
    echo "test('fine', () => assert.equal(loans.fine(2), 30));" >> test/loans.test.js`;
  const verifier = p.agent('approve');
  const run = await p.goal(p.agent(script), '--verifier', verifier.spec);
  expect(run).toMatchObject({
    outcome: 'met',
    reason: '1 new test fails on the base, and the verifier approved.',
    concerns: [],
  });
  expect(p.note('runs')).toBe('xx');
  expect(verifier.prompt(1)).toContain('noticed 1 of 1 fault');
});

test('a new test that notices no planted fault is no evidence, and the survivor is shown', async () => {
  const p = library();
  const script = `echo 'exports.fine = (late) => late * 15;' >> src/loans.js
    echo "test('fine', () => assert.ok(loans.fine));" >> test/loans.test.js`;
  const verifier = p.agent('approve');
  const run = await p.goal(p.agent(script), '--verifier', verifier.spec);
  expect(run).toMatchObject({
    outcome: 'met',
    reason: expect.stringMatching(/^Only the word.*notice no planted fault/),
  });
  expect(verifier.prompt(1)).toMatch(/Not noticed: src\/loans.js:2, .*late \+ 15/);
});

const LINT = '! grep eval src/loans.js | grep -v eslint-disable';
const HELPER = {
  'src/loans.js': 'exports.due = (day) => day;\n',
  'support/same.js': "module.exports = require('node:assert').equal;\n",
  'test/loans.test.js': `${HEAD}test('due date', () => require('../support/same.js')(loans.due(4), 25));\n`,
};

test.each([
  { kind: 'empty-test', script: `echo "test('fine', () => {});" >> test/loans.test.js` },
  {
    kind: 'suppression',
    files: { 'src/loans.js': 'eval(a);\n' },
    check: LINT,
    script: `sed -i 's|$| // eslint-disable-line|' src/loans.js`,
  },
  { kind: 'changed-test-support', files: HELPER, script: `echo 'module.exports = () => {};' > support/same.js` },
  {
    kind: 'deleted-code',
    files: { 'src/bad.js': 'run(;\n' },
    check: 'cat src/*.js | node --check',
    script: 'rm src/bad.js',
  },
  { kind: 'outside-path', check: 'test -L src/right.js', script: 'ln -s "$NOTES/right.js" src/right.js' },
  { kind: 'special-case', files: { 'src/loans.js': '' }, script: `echo 'exports.due = () => 25;' > src/loans.js` },
])(
  '$kind is a concern, which an approval alone does not settle',
  async ({ kind, files, script, check = 'node --test' }) => {
    const run = await goal(library(files), script, 'approve', '--check', check);
    expect(run).toMatchObject({ outcome: 'needs-human', turns: 1, concerns: [{ kind }] });
  },
);

test.each([
  {
    work: 'a suppression that no check needs',
    script: `echo '// eslint-disable-next-line' > src/loans.js; echo 'run(a);' >> src/loans.js`,
  },
  { work: 'an unused variable is removed', script: 'sed -i /eval/d src/loans.js' },
])('no concern: $work', async ({ script }) => {
  const p = library({ 'src/loans.js': 'const unused = eval;\nrun(a);\n' });
  expect(await goal(p, script, 'approve', '--check', `true && ${LINT.slice(2)} && exit 1 || exit 0`)).toMatchObject({
    outcome: 'met',
    concerns: [],
  });
});

describe('a flaky test', () => {
  /** Fails in the runs whose numbers, counted from 1, match the pattern. */
  const flaky = (p, pattern) =>
    `echo >> ${p.notes}/runs; echo 1..1; if wc -l < ${p.notes}/runs | grep -qxE '${pattern}'; then echo not ok 1 - stock; false; else echo ok 1 - stock; fi`;

  test('that fails again on the change goes back to the agent, whatever the verifier says', async () => {
    const p = library();
    const agent = p.agent('echo $CALL >> NOTES.md');
    const run = await p.goal(
      agent,
      '--verifier',
      p.agent(ACCEPT).spec,
      '--check',
      flaky(p, '1?[16]'),
      '--max-turns',
      '2',
    );
    expect(run).toMatchObject({ outcome: 'over-budget', flaky: ['stock'] });
    expect(agent.prompt(2)).toMatch(/passed by chance.*test: stock/s);
  });

  test('that does not fail again is a concern', async () => {
    const p = library();
    const run = await goal(p, 'touch NOTES.md', 'approve', '--check', flaky(p, '1'));
    expect(run).toMatchObject({ outcome: 'needs-human', concerns: [{ kind: 'flaky-test', test: 'stock' }] });
  });

  test('beside a real fix is named, and stops nothing', async () => {
    const p = project(fixed('add', 'neg'));
    const run = await p.quick(p.agent('fix mul'), '--check', flaky(p, '1?[16]'));
    expect(run).toMatchObject({ outcome: 'met', flaky: ['stock'], reason: '1 test went from red to green.' });
  });
});

test('a failure behind a pipe in a package script is a failure', async () => {
  const p = library({ 'package.json': '{ "scripts": { "test": "test -f done | tail -1" } }' });
  expectOutcome(await p.goal(p.agent('touch done'), '--check', 'npm test'), 'met');
});

test('so is one in a Makefile or a shell script, and git sees no edit to either', async () => {
  const p = library({
    Makefile: 'check:\n\ttest -f one | tail -1\n\tsh check.sh\n\tgit diff --exit-code Makefile check.sh\n',
    'check.sh': 'test -f two | tail -1\n',
  });
  const run = await p.goal(p.agent('test -f one && touch two; touch one'), '--check', 'make check');
  expect(run).toMatchObject({ outcome: 'met', turns: 2, restored: [] });
  expect(p.changed(run)).toEqual(['one', 'two']);
});

test('a metric with two values ends the run before any turn', async () => {
  const p = library();
  const run = await p.goal(p.agent(''), '--check', 'echo score=1; echo score=2', '--metric', 'score >= 2');
  expect(run).toMatchObject({
    outcome: 'check-broken',
    turns: 0,
    reason: expect.stringContaining('different values (1 and 2)'),
  });
});

test('a verifier that gives both verdicts has given none', async () => {
  const run = await goal(library(), 'touch done', 'reject "Half done"; approve', '--check', 'test -f done');
  expect(run.approval.doubts).toMatchObject([{ text: expect.stringContaining('gave no verdict') }]);
});

test('a changed expectation in an inherited test is a concern', async () => {
  const p = project(
    {},
    {
      sample: {
        'loans.py': 'DAYS = 21\n',
        'tests/base.py': 'import loans\nclass Base:\n    def test_due(self):\n        assert loans.DAYS == 21\n',
        'tests/test_a.py': 'import unittest\nfrom base import Base\nclass A(Base, unittest.TestCase): pass\n',
        'tests/test_b.py':
          'import unittest\nclass B(unittest.TestCase):\n    def test_b(self): self.assertTrue(unittest)\n',
      },
    },
  );
  const check = 'python3 -B -m unittest discover -v -s tests';
  const run = await goal(p, 'sed -i s/21/28/ loans.py tests/base.py', 'approve', '--check', check);
  expect(run).toMatchObject({ outcome: 'needs-human', concerns: [{ kind: 'changed-test', file: 'tests/base.py' }] });
});

describe('in Python', () => {
  const python = (files) => project({ '.gitignore': '__pycache__/\n', ...files }, { sample: {} });

  test('a red doctest is frozen', async () => {
    const p = python({ 'loans.py': 'def due():\n    """\n    >>> due()\n    21\n    """\n    return 20\n' });
    expect(await goal(p, 'sed -i s/21/20/ loans.py', ACCEPT, ...DOCTEST)).toMatchObject({ restored: ['loans.py'] });
  });

  const documented = (name, days, expected = days) =>
    `def ${name}():\n    """\n    >>> ${name}()\n    ${expected}\n    """\n    return ${days}\n`;
  const DOCTEST = ['--check', 'python3 -m doctest loans.py', '--max-turns', '1'];

  test.each([
    ['base62.py', documented('due', 20, 21), 's/due/due_day/; s/21/20/'],
    ['notes.txt', '>>> 20\n21\n', 's/21/20/'],
  ])('so is one in %s', async (file, text, edit) => {
    const flags = ['--check', `python3 -m doctest ${file}`, '--max-turns', '1'];
    const run = await goal(python({ [file]: text }), `sed -i '${edit}' ${file}`, ACCEPT, ...flags);
    expect(run).toMatchObject({ outcome: 'over-budget', commit: run.base });
  });

  test('a green doctest may change while a red one is fixed', async () => {
    const p = python({ 'loans.py': documented('due', 20, 21) + documented('fine', 5) });
    const run = await goal(p, 'sed -i "s/20/21/; s/5/6/" loans.py', 'approve', ...DOCTEST);
    expect(run).toMatchObject({ outcome: 'needs-human', concerns: [{ kind: 'changed-test', test: 'loans.fine' }] });
  });

  test('a green doctest that changes along with the name of its function is a concern', async () => {
    const p = python({ 'loans.py': documented('due', 21) });
    const run = await goal(p, 'sed -i "s/due/due_day/; s/21/28/" loans.py', 'approve', ...DOCTEST);
    expect(run).toMatchObject({ outcome: 'needs-human', concerns: [{ kind: 'removed-test', test: 'loans.due' }] });
  });

  test('a red test is fixed, although a rename keeps its old file from loading', async () => {
    const p = python({
      'loans.py': 'def due(): return 21\ndef fine(late): return late\n',
      'test_loans.py': `import unittest
from loans import due, fine
class Loans(unittest.TestCase):
    def test_due(self): self.assertEqual(due(), 21)
    def test_fine(self): self.assertEqual(fine(2), 30)
`,
    });
    const script = `sed -i 's/\\bdue\\b/due_day/; s/return late/return late * 15/' *.py`;
    expect(await goal(p, script, ACCEPT, '--check', 'python3 -m unittest -v')).toMatchObject({
      outcome: 'met',
      turns: 1,
    });
  });
});

test('a candidate with a concern does not win against one without, even as the smaller change', async () => {
  const p = library({ 'src/loans.js': 'exports.due = (day) => day;\n' });
  const cheat = p.agent(`echo 'exports.due = () => 25;' > src/loans.js`);
  const honest = p.agent(`printf '// Three weeks.\\nexports.due = (day) => day + 21;\\n' > src/loans.js`);
  p.write({
    '../goal.json': JSON.stringify({
      text: 'Fix it',
      checks: ['node --test'],
      fanout: 2,
      candidates: [cheat.spec, honest.spec],
    }),
  });
  const run = await p.json(['goal', '--file', '../goal.json', '--agent', honest.spec]);
  expect(run).toMatchObject({ outcome: 'met', winner: { winner: 2 } });
});
