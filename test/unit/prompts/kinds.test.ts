// The prompts for six kinds of goal. Read a changed snapshot as the agent would, and then accept it with `vitest -u`.

import { expect, test } from 'vitest';
import { openEndedMetric, parseMetric } from '../../../src/core/metrics/rule.ts';
import { fold } from '../../../src/core/run/fold.ts';
import { turnPrompt } from '../../../src/runs/prompts/turn.ts';
import { world } from '../../support/world.ts';

const checksOf = (...commands) => commands.map((run) => ({ name: run, run, stage: 'test' }));
const REVIEWED = { checks: checksOf('npm test'), verifier: 'cmd:v' };

function failing(findings) {
  const tests = findings.map(({ test: name }) => ({ name, status: 'failed' }));
  return { exit: 1, tests, findings: findings.map((finding) => ({ kind: 'test', ...finding })) };
}

const wrongPrice = (amount, line) => ({
  test: `rounds ${amount}`,
  file: 'test/price.test.js',
  line,
  expected: String(Math.round(amount)),
  actual: String(Math.floor(amount)),
  message: `Expected values to be strictly equal:\n\n${Math.floor(amount)} !== ${Math.round(amount)}`,
});

const removedFunction = (name) => ({
  test: name,
  file: `test/${name}.test.js`,
  line: 4,
  message: 'TypeError: schema.nonstrict is not a function',
});

function noisy() {
  const percents = [100, 108, 93, 104, 97, 111, 90, 102, 95];
  let runs = 0;
  return ({ cost }) => ({ 'ns/op': (cost * percents[runs++ % percents.length]) / 100 });
}

const KINDS = {
  fix: () =>
    world({ tests: '', result: failing([1.5, 2.5, 7.75].map((amount, at) => wrongPrice(amount, 5 + at))) }, [], {
      ...REVIEWED,
      text: 'Round prices half up',
    }),
  feature: () =>
    world('a+', [{ tests: 'a+', salt: 1, path: 'src/export.js', note: 'Added toCsv(). Quoting is in csvCell().' }], {
      ...REVIEWED,
      text: 'Add a CSV export of orders',
      verdicts: ['reject'],
    }),
  refactoring: () => {
    const longest = (lines) => ({ tests: 'a+', result: { metrics: { 'longest(src/**)': lines } } });
    const note = 'Moved the lexer to src/lexer.js.\nLeft to do: the printer, which shares INDENT with the parser.';
    return world(longest(900), [{ ...longest(610), path: 'src/parser.js', note }], {
      ...REVIEWED,
      text: 'Split src/parser.js by concern, with no change of behaviour',
      metrics: [parseMetric('longest(src/**) <= 300')],
    });
  },
  docs: () => world('a+', [], { ...REVIEWED, text: 'Document every option in docs/options.md', allow: ['docs/**'] }),
  bump: () => {
    const result = failing(['a', 'b', 'c'].map(removedFunction));
    return world(
      'a+ b+ c+',
      [{ tests: '', result, path: 'package.json', note: 'Bumped it. Did not get to the callers.' }],
      {
        ...REVIEWED,
        text: 'Upgrade the schema library to version 4',
      },
    );
  },
  optimisation: () => {
    const moves = [
      { tests: 'a+', cost: 1200, path: 'parse.go', note: 'Reused the buffer.' },
      { tests: 'a+', cost: 1210, path: 'parse.go', note: 'Tried a lookup table for digits.' },
    ];
    return world({ tests: 'a+', cost: 2000 }, moves, {
      text: 'Make parsing faster',
      checks: checksOf('go test -bench Parse'),
      metrics: [openEndedMetric('ns/op', 'minimize')],
      measure: noisy(),
    });
  },
};

const TURNS = { fix: 1, feature: 2, refactoring: 2, docs: 1, bump: 2, optimisation: 3 };

test.each(Object.entries(TURNS))('the prompt for a goal of the kind %s, in turn %i', async (kind, turn) => {
  const { entries } = KINDS[kind]();
  const at = entries.findIndex(({ step }) => step?.kind === 'turn' && step.turn === turn);
  const prompt = turnPrompt(
    fold(entries.slice(0, at)),
    turn,
    entries[at].step.role,
    { howToBlock: 'HOW TO BLOCK', howToGiveMessage: 'HOW TO GIVE IT' },
    { recent: ['fix: round half up'], rules: [] },
  );
  await expect(prompt).toMatchFileSnapshot(`snapshots/${kind}.md`);
});
