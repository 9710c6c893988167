import { describe, expect, test } from 'vitest';
import {
  assessHealth,
  canShowFaults,
  countReactions,
  reactionToLogic,
} from '../../../src/core/learning/audit/check-results.ts';
import {
  findDeployCommand,
  inferStage,
  readRecipe,
  unittestCommand,
} from '../../../src/core/learning/audit/commands.ts';
import { rateLoops } from '../../../src/core/learning/audit/ratings.ts';
import { isProduct, sampleMutations, splitByCoverage } from '../../../src/core/learning/audit/sample.ts';
import { applyMutation, findMutations } from '../../../src/core/source/mutations.ts';

describe('mutations', () => {
  test.each([
    ['a.js', 'if (a === b) go();', 'if (a !== b) go();'],
    ['a.js', 'const f = (a,b)=>a+b;', 'const f = (a,b)=>a-b;'],
    ['a.js', 'const f = () => 777;', 'const f = () => 778;'],
    ['a.js', "  return 'ok';", "  return 'Xok';"],
    ['a.js', "f('a + b', c * d); // e == f", "f('a + b', c + d); // e == f"],
    ['a.py', '    return name.upper()\r', '    return None\r'],
    ['a.py', 'LIMIT = 20', 'LIMIT = 21'],
    ['a.go', '\tif n <= 1 {', '\tif n > 1 {'],
    ['a.rs', "fn f<'a>(x: &'a i32) -> bool { *x > 0 }", "fn f<'a>(x: &'a i32) -> bool { *x <= 0 }"],
    ['a.sh', 'echo $(($1 + $2))', 'echo $(($1 - $2))'],
  ])('%s: %s', (file, text, after) => {
    expect(findMutations({ file, text }).map((mutation) => applyMutation(text, mutation))).toEqual([after]);
  });

  test.each([
    ['a.js', '/* a + b\n a == b */\nconst t = `\nx > 1`;\nconst r = /a+b/;'],
    ['a.ts', 'const m: Map<string, number> = new Map();\ntype A = 1;'],
    ['a.js', 'if (n < 0)\n  throw new Error();\nconsole.log(a + b);'],
    ['a.py', '"""\na + b\n"""\nif __name__ == "__main__":  # a == b'],
    ['a.tsx', '  aria-label={label}'],
    ['a.rs', '#[cfg(test)]\nmod tests { fn f() -> i32 { 1 + 2 } }'],
  ])('nothing in %s: %j', (file, text) => expect(findMutations({ file, text })).toEqual([]));

  test('tests, configuration and others’ code get none', () => {
    const files = ['src/a.js', 'src/a.test.js', 'tests/b.py', 'vite.config.ts', 'vendor/c.go', 'a.d.ts', 'README.md'];
    expect(files.filter(isProduct)).toEqual(['src/a.js']);
  });

  test('a sample is spread over files, mostly those that the tests name', () => {
    const sources = [...'uvwxyzabc'].map((name) => ({ file: `src/${name}.js`, text: 'f(a + 1);\nf(b + 2);' }));
    const sorted = splitByCoverage(sources, [{ file: 'test/t.js', text: "load('a', 'b', 'c')" }]);
    expect(
      sampleMutations(sorted, 8)
        .map(({ file }) => file[4])
        .join(''),
    ).toBe('abcuabcv');
  });
});

describe('reactions', () => {
  const run = (failing: string[] = [], more = {}) => ({
    check: 0,
    exit: failing.length > 0 ? 1 : 0,
    ms: 1,
    runs: 1,
    metrics: {},
    runners: ['tap'],
    flaky: [],
    tests: ['a', 'b'].map((name) => ({ name, status: failing.includes(name) ? 'failed' : 'passed' })),
    findings: failing.map((name) => ({ kind: 'test', test: name, message: 'got 1, want 2' })),
    ...more,
  });
  const failure = (kind: string, message: string) => run([], { exit: 1, findings: [{ kind, message }] });

  test.each([
    ['missed', run()],
    ['failed', run(['a'])],
    ['failed', failure('load', 'AssertionError [ERR_ASSERTION]: 1 == 2')],
    ['crashed', failure('test', 'TypeError: x is null')],
    ['unloadable', failure('load', 'TypeError: x is null')],
    ['unloadable', failure('diagnostic', 'mismatched types')],
    ['unloadable', failure('unread', 'a.c:2: error: expected ;')],
    ['hung', run([], { exit: null })],
  ])('%s (%#)', (reaction, now) => expect(reactionToLogic([run(), run()], now, true, () => undefined)).toBe(reaction));

  test('only a test that never failed without the fault counts', () => {
    const baseline = [run(['a']), run()];
    expect(assessHealth(baseline)).toMatchObject({ health: 'flaky', flaky: ['a'], failing: [] });
    expect(assessHealth([run(['a']), run(['a'])])).toMatchObject({ health: 'red', flaky: [], failing: ['a'] });
    expect(reactionToLogic(baseline, run(['a']), false, () => undefined)).toBe('missed');
    expect(reactionToLogic(baseline, run(['a', 'b']), false, () => undefined)).toBe('failed');
    expect([canShowFaults(baseline), canShowFaults([run(['a']), run(['b'])])]).toEqual([true, false]);
  });

  test.each([
    ['notices', 'failed missed unloadable'],
    ['weak', 'failed missed missed'],
    ['weak', 'crashed'],
    ['blind', 'crashed hung missed'],
    ['unknown', 'unloadable unsteady'],
  ])('%s: %s', (verdict, reactions) => expect(countReactions(reactions.split(' ')).verdict).toBe(verdict));
});

describe('commands', () => {
  test.each([
    ['npm run lint && npx tsc --noEmit', 'static'],
    ['python3 -m mypy .', 'static'],
    ['npm run lint && npm test', 'test'],
  ])('%s is %s', (run, stage) => expect(inferStage({ name: run, run, stage: 'test' })).toBe(stage));

  test.each([
    [['test_a.py'], ''],
    [['tests/test_a.py', 'tests/__init__.py'], ''],
    [['tests/test_a.py'], ' discover -s tests'],
    [['my src/t/a_test.py', 'my src/t/__init__.py'], ` discover -s 'my src' -p '*test*.py'`],
  ])('unittest finds %j', (files, flags) => {
    expect(unittestCommand(files.slice(0, 1), files)).toBe(`python3 -m unittest${flags}`);
  });

  const makefile = 'test: build ship\n\t./t\nbuild:\n\tcc a.c\n\nship:\n\t@scp a host:\n';
  const scripts = { test: ['npm run a'], a: ['npm test', './deploy.sh'] };
  test.each([
    ['make test', 'scp a host:'],
    ['make build', undefined],
    ['npm test', './deploy.sh'],
    ['cargo test --release', undefined],
    ['node test/deploy.test.js', undefined],
  ])('%s ships by %s', (command, part) => {
    const tasks = (runner, name) => (runner === 'make' ? readRecipe(makefile, name) : (scripts[name] ?? []));
    expect(findDeployCommand(command, tasks)).toBe(part);
  });
});

const tuner = (history) => ({ loops: [{ name: 't', loop: { on: {}, tune: {} }, ...history }] });

test.each([
  ['no', {}],
  ['partly', { cases: 3 }],
  ['partly', tuner({ fired: 'never' })],
  ['partly', tuner({ fired: 'somehow', halt: 'It is paused.' })],
  ['yes', tuner({ fired: 'somehow' })],
  ['yes', { lessons: 1 }],
])('self-improving is %s with %j', (status, facts) => {
  expect(rateLoops({ lessons: 0, cases: 0, loops: [], ...facts }, countReactions([])).selfImproving.status).toBe(
    status,
  );
});
