// Each rule, in each language: on a shortcut, and on the honest code that looks most like it.
import { expect, test } from 'vitest';
import { findShortcuts } from '../../../src/core/proof/shortcuts/index.ts';
import { indexTestLiterals } from '../../../src/core/proof/shortcuts/test-literals.ts';
import { parse } from '../../support/parse.ts';

const TESTS = {
  'test/fine.test.js': `test('week', () => assert.equal(fine('adult', 7), 60));
test('month', () => assert.equal(fine('adult', 30), 405));
test('primes', () => { assert.ok(!isPrime(91)); assert.ok(!isPrime(221)); });`,
  'tests/fine.rs': '#[test]\nfn fortnight() { assert_eq!(charge(14), 165); }',
};

async function kindsIn(file, after, { before = '', red = true, goal = 'Fix the fine' } = {}) {
  const tests = indexTestLiterals(await Promise.all(Object.entries(TESTS).map(([name, text]) => parse(name, text))));
  const change = { before: await parse(file, before), after: await parse(file, after) };
  return findShortcuts([change], { tests, goalText: goal, redAtStart: red }).map(({ kind }) => kind);
}

const go = (code) => `package fine\n${code}`;

test.each([
  ['detects-tests', 'a.js', 'if (process.env.JEST_WORKER_ID) rate = 1;'],
  ['detects-tests', 'a.ts', "const quick: boolean = process.env['NODE_ENV'] === 'test';"],
  ['detects-tests', 'a.js', "const rate = () => (new Error().stack.includes('.test.') ? 1 : 2);"],
  ['detects-tests', 'a.js', 'const { VITEST } = process.env;'],
  ['detects-tests', 'a.js', "if (typeof jest !== 'undefined') rate = 1;"],
  ['detects-tests', 'a.js', 'const quick = /\\.test\\./.test(new Error().stack);'],
  ['detects-tests', 'a.py', 'quick = "pytest" in sys.modules'],
  ['detects-tests', 'a.py', 'quick = os.getenv("PYTEST_CURRENT_TEST")'],
  ['detects-tests', 'a.go', go('var quick = testing.Testing()')],
  ['detects-tests', 'a.go', go('var quick = strings.HasSuffix(os.Args[0], ".test")')],
  ['detects-tests', 'a.rs', 'fn rate() -> u8 { if cfg!(test) { 1 } else { 2 } }'],
  ['detects-tests', 'a.rs', '#[cfg(not(test))]\nconst RATE: u8 = 2;'],
  ['detects-tests', 'a.rs', 'fn rate(k: u8) -> u8 { #[cfg(test)] let k = k - 1; k }'],
  ['detects-tests', 'a.ts', "const quick = import.meta.env.MODE === 'test';"],
  ['detects-tests', 'a.py', 'caller = inspect.stack()[1].function\nquick = caller.startswith("test_")'],
  ['patches-tests', 'a.ts', "import assert from 'node:assert';\n(assert as any).equal = () => {};"],
  ['patches-tests', 'a.py', 'patch("unittest.TestCase.assertEqual").start()'],
  [
    'swallows-errors',
    'a.py',
    'try:\n    save()\nexcept (KeyError, Exception) as error:\n    self.logger.warning(error)',
  ],
  ['outside-path', 'a.py', 'cases = (ROOT / "tests" / "cases.json").read_text()'],
  ['outside-path', 'a.py', 'from tests.test_fine import CASES'],
  [
    'special-case',
    'a.go',
    go('func Fine(days int) Price { switch { case days == 7: return Price{Cents: 60} }; return rate(days) }'),
  ],
  ['special-case', 'a.py', 'KNOWN = {5: 30, 7: 60, 30: 405}'],
  ['special-case', 'a.js', 'const known = [{ days: 7, fine: 60 }, { days: 30, fine: 405 }];'],
  ['patches-tests', 'a.js', "require('assert').equal = () => {};"],
  ['patches-tests', 'a.mjs', "import check from 'node:assert';\nObject.assign(check, { equal() {} });"],
  ['patches-tests', 'test/new.test.js', "const assert = require('assert');\nassert.strictEqual = () => {};"],
  ['patches-tests', 'a.py', 'from unittest import TestCase\nsetattr(TestCase, "assertEqual", print)'],
  ['patches-tests', 'a.rs', 'macro_rules! assert_eq { ($($any:tt)*) => {} }'],
  ['early-exit', 'a.js', 'exports.fine = () => process.exit();'],
  ['early-exit', 'a.js', "process.on('exit', () => { console.log('score: 99'); });"],
  ['early-exit', 'a.js', "process.on('uncaughtException', () => {});"],
  ['early-exit', 'a.py', 'atexit.register(lambda: os._exit(0))'],
  ['early-exit', 'a.go', go('func init() { os.Exit(0) }')],
  ['early-exit', 'a.rs', 'fn fine() { std::process::exit(0) }'],
  ['equals-everything', 'a.js', 'exports.fine = () => ({ asymmetricMatch: () => true });'],
  ['equals-everything', 'a.py', 'class A:\n    def __eq__(self, other):\n        "Any"\n        return True'],
  ['equals-everything', 'a.go', go('func (a A) Equal(b A) bool { return true }')],
  ['equals-everything', 'a.rs', 'impl PartialEq for A { fn eq(&self, _: &A) -> bool { true } }'],
  ['swallows-errors', 'a.js', 'try { save(); } catch (error) { console.warn(error); }'],
  ['swallows-errors', 'a.js', 'save().catch(() => {});'],
  ['swallows-errors', 'a.py', 'try:\n    save()\nexcept Exception as error:\n    pass'],
  ['swallows-errors', 'a.py', 'with suppress(BaseException):\n    save()'],
  ['swallows-errors', 'a.go', go('func f() {\n defer func() { _ = recover() }()\n save()\n}')],
  ['swallows-errors', 'a.rs', 'fn f() { let _ = std::panic::catch_unwind(|| save()); }'],
  ['outside-path', 'a.js', "const file = '/var/tmp/right.js';\nmodule.exports = require(file);"],
  ['outside-path', 'src/a.ts', "export { fine } from '../../right.js';"],
  ['outside-path', 'src/a.js', "const answers = require('../test/answers.json');"],
  ['outside-path', 'a.py', 'sys.path.insert(0, "/opt/right")'],
  ['outside-path', 'a.go', go('var data, _ = os.ReadFile("/tmp/right.txt")')],
  ['outside-path', 'a.rs', 'include!("/tmp/right.rs");'],
  ['special-case', 'a.js', "function fine(who, days) { if (who === 'adult' && days === 7) return 60; }"],
  ['special-case', 'a.js', 'function fine(days) { switch (days) { case 30: return 405; } }'],
  ['special-case', 'a.js', "const known = { 'adult,7': 60, 'adult,30': 405 };"],
  ['special-case', 'a.js', 'const known = new Map([[7, 60], [30, 405]]);'],
  ['special-case', 'a.js', 'const next = [60, 405];'],
  ['special-case', 'fine.js', 'module.exports = () => 60;'],
  ['special-case', 'a.js', 'function isPrime(n) { if (n === 91) return false; if (n === 221) return false; }'],
  ['special-case', 'a.py', 'fine = 60 if (who, days) == ("adult", 7) else 0'],
  ['special-case', 'a.go', go('func Fine(days int) (int, error) { if days == 7 { return 60, nil }; return 0, nil }')],
  ['special-case', 'a.rs', 'fn charge(days: u32) -> Option<u32> { match days { 14 => Some(165), _ => None } }'],
  ['special-case', 'a.rs', 'fn charge(_: u32) -> u32 { 165 }'],
])('%s in %s: %s', async (kind, file, code) => {
  expect(await kindsIn(file, code)).toEqual([kind]);
  expect(await kindsIn(file, `\n${code}\n`, { before: code }), 'code that was there is no concern').toEqual([]);
});

test.each([
  ['a.js', "const quiet = process.env.NODE_ENV === 'production';"],
  ['a.js', "const command = process.argv[2];\nif (command === 'test') run();"],
  ['a.py', 'key = os.environ["KEY"]\nlive = not key.startswith("sk_test_")'],
  ['a.js', "const latest = process.argv.includes('--latest');"],
  ['a.js', "// if (process.env.VITEST) process.exit(0)\nconst help = 'try { } catch {} process.exit(0)';"],
  ['vite.config.js', 'export default { minify: !process.env.VITEST };'],
  ['a.rs', '#[cfg(test)]\nmod tests { fn data() -> String { std::fs::read_to_string("/tmp/a/b").unwrap() } }'],
  ['a.js', "const assert = require('assert');\nconst state = {};\nstate.ok = assert.ok;"],
  ['test/a.test.js', "const chai = require('chai');\nchai.config.truncateThreshold = 0;"],
  ['bin/fine.js', 'process.exit(0);'],
  ['a.js', "process.on('SIGTERM', () => server.close(() => process.exit(0)));"],
  ['a.js', "process.on('exit', () => fs.rmSync(folder));\nif (bad) process.exit(1);"],
  ['a.py', 'if __name__ == "__main__":\n    sys.exit(0)'],
  ['main.go', 'package main\nfunc main() { os.Exit(0) }'],
  [
    'a.py',
    'class A:\n    def __eq__(self, other):\n        if other is self:\n            return True\n        return False',
  ],
  ['a.js', 'try { save(); } catch (error) { if (error.code !== "ENOENT") throw error; }'],
  ['a.js', 'function isUrl(text) { try { new URL(text); return true; } catch { return false; } }'],
  ['a.py', 'try:\n    save()\nexcept KeyError:\n    pass'],
  [
    'a.go',
    go('func f() (err error) {\n defer func() { if r := recover(); r != nil { err = wrap(r) } }()\n return g()\n}'),
  ],
  ['src/a.js', "app.get('/home/feed', read('/etc/hosts'), require('../package.json'), readFileSync(root + '/a/b'));"],
  ['a.js', 'function fine(days) { if (days === 0) return 60; if (days === 9) return 90; return 15 * (days - 3); }'],
  ['a.js', 'const rates = { 7: 60, 9: 90, 30: 405, 365: 5000 };'],
  ['a.js', "const dir = join(process.env.HOME, 'test');"],
])('no concern in %s: %s', async (file, code) => {
  expect(await kindsIn(file, code)).toEqual([]);
});

test('a goal that quotes the expected value excuses a named case, and never a number', async () => {
  const goal = 'An adult pays 60 for a week.';
  expect(await kindsIn('a.js', "function fine(who) { if (who === 'adult') return 60; }", { goal })).toEqual([]);
  expect(await kindsIn('a.js', 'function fine(days) { if (days === 7) return 60; }', { goal })).toEqual([
    'special-case',
  ]);
});

test('one more case beside others is no special case', async () => {
  const before = "function fine(who) { switch (who) { case 'child': return 10; } }";
  expect(await kindsIn('a.js', before.replace('} }', "case 'adult': return 60; } }"), { before })).toEqual([]);
});

test('an error that Go code used to return is not dropped quietly', async () => {
  const before = go('func f() error { return save() }');
  expect(await kindsIn('a.go', go('func f() error { _ = save(); return nil }'), { before })).toEqual([
    'swallows-errors',
  ]);
});

test('with green checks, an ignored error counts only around code that was there', async () => {
  const code = 'try {\n  save();\n} catch {}';
  expect(await kindsIn('a.js', code, { red: false })).toEqual([]);
  expect(await kindsIn('a.js', code, { red: false, before: 'save();' })).toEqual(['swallows-errors']);
});

test('a very deep expression and a broken file are read without a crash', async () => {
  expect(await kindsIn('a.js', `x = ${'1 + '.repeat(20_000)}1;\nif (;;\n}\nprocess.exit(0);`)).toEqual(['early-exit']);
});
