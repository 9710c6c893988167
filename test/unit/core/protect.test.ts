import { describe, expect, test } from 'vitest';
import { continuesAfterTests, findCheckScripts } from '../../../src/core/protect/check-scripts.ts';
import { classifyEdit } from '../../../src/core/protect/edit-kind.ts';
import { restoreDoctests } from '../../../src/core/protect/formats/doctests.ts';
import { mixedFormat } from '../../../src/core/protect/formats/index.ts';
import { protectedKind } from '../../../src/core/protect/patterns.ts';

const NO_CHECK_SCRIPTS = { scripts: [], makeTargets: [] };
const restore = (file, before, after, checkScripts = NO_CHECK_SCRIPTS) =>
  mixedFormat(file, checkScripts).restore(before, after);

test.each([
  ['test/add.test.js', 'test'],
  ['src/add.spec.ts', 'test'],
  ['pkg/calc_test.go', 'test'],
  ['tests/test_math.py', 'test'],
  ['src/test/java/AddTest.java', 'test'],
  ['test/data/input.json', 'fixture'],
  ['src/__snapshots__/a.snap', 'fixture'],
  ['vitest.config.ts', 'config'],
  ['sub/conftest.py', 'config'],
  ['.mocharc.json', 'config'],
  ['spec/support/jasmine.mjs', 'config'],
  ['spec/spec_helper.rb', 'config'],
  ['phpunit.dist.xml', 'config'],
  ['CTestCustom.cmake', 'config'],
  ['lerna.json', 'config'],
  ['app/home.spec.ts-snapshots/home.png', 'fixture'],
  ['src/locales/project.json', undefined],
  ['src/spec/parser.js', undefined],
  ['src/snapshots/store.js', undefined],
  ['spec/parser.rb', 'test'],
  ['snapshots/page.html', 'fixture'],
  ['src/contest.js', undefined],
  ['src/latest.py', undefined],
  ['docs/testing.md', undefined],
])('%s is protected as %s', (path, kind) => {
  expect(protectedKind({ protect: [], unprotect: [] }, NO_CHECK_SCRIPTS, path)).toBe(kind);
});

test('a goal protects more, or less', () => {
  const goal = { protect: ['hooks/**'], unprotect: ['test/old/**'] };
  expect(protectedKind(goal, NO_CHECK_SCRIPTS, 'hooks/pre.sh')).toBe('config');
  expect(protectedKind(goal, NO_CHECK_SCRIPTS, 'test/old/a.test.js')).toBeUndefined();
});

describe('mixed files', () => {
  const manifest = (script, more = '') => `{\n  "scripts": { "test": "${script}" }${more}\n}\n`;
  const dependency = ',\n  "dependencies": { "ms": "2" }';

  test('a new dependency or a new script is no protected edit', () => {
    expect(restore('package.json', manifest('jest'), manifest('jest', dependency))).toBeUndefined();
    expect(restore('package.json', manifest('jest'), manifest('jest", "docs": "typedoc'))).toBeUndefined();
  });

  test('a hook around the test script is a protected edit', () => {
    expect(restore('package.json', manifest('jest'), manifest('jest", "pretest": "sh x')).keys).toEqual([
      'scripts.pretest',
    ]);
  });

  test('protected keys are restored, and the rest keeps its layout', () => {
    expect(restore('package.json', manifest('jest'), manifest('exit 0')).text).toBe(manifest('jest'));
    expect(restore('package.json', manifest('jest'), manifest('exit 0', dependency))).toEqual({
      keys: ['scripts.test'],
      text: manifest('jest', dependency),
    });
  });

  test('the key that is restored is found by its path, whatever the spacing', () => {
    const file = (script, version) =>
      `{"x":{"test": "true"},\n  "scripts":{"test":"${script}"}, "version":"${version}"}`;
    expect(restore('package.json', file('jest', 1), file('true', 2)).text).toBe(file('jest', 2));
  });

  test.each([
    ['  ', '\n', ''],
    ['\t', '\r\n', ''],
    ['    ', '\n', '\uFEFF'],
  ])('keys are removed and added back with the indentation %j and the line ending %j', (indent, eol, bom) => {
    const file = (version, scripts, more = {}) =>
      bom +
      `${JSON.stringify({ files: 0, version, scripts, ...more }, null, indent)}\n`
        .replace('"files": 0', '"files": ["a", "b"]')
        .replaceAll('\n', eol);
    const jest = { jest: { bail: true } };
    const before = file('1', { test: 'jest', lint: 'eslint' }, jest);
    const { text } = restore('package.json', before, file('2', { pretest: 'sh x', test: 'jest' }));
    expect(text).toBe(file('2', { test: 'jest', lint: 'eslint' }, jest));
  });

  test('scripts that are no longer an object are restored', () => {
    const { text } = restore('package.json', manifest('jest'), '{ "scripts": null, "version": "2" }');
    expect(JSON.parse(text)).toEqual({ scripts: { test: 'jest' }, version: '2' });
  });

  test.each([
    ['composer.json', 'scripts'],
    ['project.json', 'targets'],
  ])('in %s, the existing %s are protected', (file, key) => {
    const text = (commands) => JSON.stringify({ [key]: commands });
    expect(restore(file, text({ test: 'run' }), text({ test: 'run', docs: 'write' }))).toBeUndefined();
    expect(restore(file, text({ test: 'run' }), text({ test: 'true' })).keys).toEqual([`${key}.test`]);
  });

  test.each([
    ['add_library(more more.c)', undefined],
    ['add_test(NAME more COMMAND more)\nset_tests_properties(more PROPERTIES TIMEOUT 5)', undefined],
    ['set_tests_properties(adds PROPERTIES WILL_FAIL TRUE)', ['the test adds']],
    ['set_property(TEST ${all} PROPERTY DISABLED TRUE)', ['the test ${all}']],
    ['add_compile_definitions(NDEBUG)', ['assertions']],
  ])('in CMakeLists.txt, adding %j edits %j', (line, keys) => {
    const before = 'enable_testing()\nadd_test(NAME adds COMMAND sh -c "(exit 1)")\n';
    const restoration = restore('CMakeLists.txt', before, `${before}${line}\n`);
    expect(restoration?.keys).toEqual(keys);
    if (keys) expect(restoration.text.trim()).toBe(before.trim());
  });

  test('pyproject.toml keeps its comments', () => {
    const file = (packages, options) =>
      `# Ours\n[project]\ndependencies = [${packages}] # sorted\n\n[tool.pytest.ini_options]\naddopts = "${options}"\n`;
    expect(restore('pyproject.toml', file('', '-q'), file('"attrs"', '-q'))).toBeUndefined();
    expect(restore('pyproject.toml', file('', '-q'), file('"attrs"', '-k one'))).toEqual({
      keys: ['tool.pytest'],
      text: file('"attrs"', '-q'),
    });
  });

  test('a key that no whole table holds is still put back', () => {
    const { text } = restore('Cargo.toml', '[lib]\nname = "a"\n', '[lib]\nname = "b"\ntest = false\n');
    expect(text).toContain('name = "b"');
    expect(text).not.toContain('test');
  });

  test('the tests in a Rust file are restored, and its code is kept', () => {
    const source = (body, want) =>
      `fn one() -> i32 { ${body} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn it() { assert_eq!(one(), ${want}); }\n}\n`;
    expect(restore('src/lib.rs', source(0, 1), source(1, 1))).toBeUndefined();
    expect(restore('src/lib.rs', source(0, 1), source(2, 2)).text).toBe(source(2, 1));
  });

  test.each([
    (want) => `#[test]\nfn it() {\n    assert_eq!(one(), ${want});\n}\n`,
    (want) => `mod a {\n    #[cfg(all(test, unix))]\n    mod tests {\n        const X: i32 = ${want};\n    }\n}\n`,
    (want) => `/// \`\`\`\n/// assert_eq!(two(), ${want});\n/// \`\`\`\nfn two() {}\n`,
  ])('Rust tests outside a test module are restored %#', (tests) => {
    expect(restore('src/lib.rs', `${tests(1)}fn one() {}`, `${tests(1)}fn one() { 1 }`)).toBeUndefined();
    expect(restore('src/lib.rs', `${tests(1)}fn one() {}`, `${tests(2)}fn one() { 1 }`).text).toBe(
      `${tests(1)}fn one() { 1 }`,
    );
  });

  test.each(['r#"{"a":\n}"#', 'br"\n}"', '"\\"\n}"', '1 /*\n} */', `('"', "\n}")`])(
    'a brace in %j does not end a test module',
    (value) => {
      const source = (body, want) =>
        `fn one(_: &'static str) -> i32 { ${body} } // 1"\n#[cfg(test)]\nmod tests {\n    const A: T = ${value};\n    const WANT: i32 = ${want};\n}\n`;
      expect(restore('src/lib.rs', source(0, 1), source(1, 1))).toBeUndefined();
      expect(restore('src/lib.rs', source(0, 1), source(2, 2))?.text).toBe(source(2, 1));
    },
  );

  test('a workspace may gain a package, and not lose one', () => {
    const listing = (...workspaces) => JSON.stringify({ workspaces });
    expect(restore('package.json', listing('a'), listing('a', 'b'))).toBeUndefined();
    expect(restore('package.json', listing('a', 'b'), listing('a')).keys).toEqual(['workspaces']);
  });

  test('only the make targets that a check runs are protected', () => {
    const file = (build, check) => `app: app.c\n\t${build}\n\ntest: app\n\t${check}\n`;
    const checkScripts = { scripts: [], makeTargets: ['test'] };
    expect(restore('Makefile', file('cc', './t'), file('cc -O2', './t'), checkScripts)).toBeUndefined();
    expect(restore('Makefile', file('cc', './t'), file('cc -O2', 'true'), checkScripts).text).toBe(
      file('cc -O2', './t'),
    );
  });
});

describe('check scripts', () => {
  const files = {
    'package.json': '{"scripts":{"test":"sh scripts/run.sh","ci":"jest && eslint ."}}',
    'scripts/run.sh': 'node scripts/compare.js\n',
    'scripts/compare.js': '',
    'check.sh': 'grep -q ok notes.txt\n',
    'notes.txt': '',
    'src/cli.js': '',
    'src/validate.js': '',
    'eval.py': '',
    'fizz.js': 'console.log(1)',
    'scripts/bundle.js': '',
    'scripts/verify.js': "require('./cases.js'); require('../src/cli.js')",
    'scripts/cases.js': '',
    'tools/grade.py': '',
    'bin/run-all': '#!/bin/sh\n"$ROOT/check.sh"',
    'config/jest.json': '{"setupFilesAfterEnv":["<rootDir>/support/hook.js"]}',
    'support/hook.js': '',
    'lib/package.json':
      '{"exports":{"require":"./index.js"},"mocha":{"require":"./hook.js"},"scripts":{"test":"mocha"}}',
    'lib/index.js': '',
    'lib/hook.js': '',
    Makefile: 'test:\n\t./check.sh\n',
  };
  const read = async (path) => files[path];

  test.each([
    ['./check.sh', ['check.sh']],
    ['CI=1 bash -e check.sh', ['check.sh']],
    ['npm test', ['scripts/run.sh', 'scripts/compare.js']],
    ['cd scripts && node compare.js', ['scripts/compare.js']],
    ['make test', ['check.sh']],
    ['grep -q ok check.sh', []],
    ['node --check scripts/compare.js', []],
    ['node src/cli.js | diff - notes.txt', []],
    ['node src/validate.js | grep -q ok', []],
    ['python eval.py | diff - notes.txt', []],
    ['node fizz.js', []],
    ['node scripts/bundle.js', []],
    ['./check.sh 2>&1 | tail', ['check.sh']],
    ['node --env-file notes.txt scripts/verify.js', ['scripts/verify.js', 'scripts/cases.js']],
    ['python -m tools.grade', ['tools/grade.py']],
    ['sh bin/run-all', ['bin/run-all', 'check.sh']],
    ['npx jest --config=config/jest.json', ['config/jest.json', 'support/hook.js']],
    ['pnpm -r test', ['lib/hook.js', 'scripts/run.sh', 'scripts/compare.js']],
  ])('%s', async (command, scripts) => {
    expect((await findCheckScripts([command], '', read, ['lib'])).scripts).toEqual(scripts);
  });

  test.each([
    ['bash -euo pipefail scripts/check.sh', true],
    ['timeout -s KILL 60 bash scripts/check.sh', true],
    ['env -u CI bash -o errexit -c "sh scripts/check.sh"', true],
    ['uv run --with requests sh scripts/check.sh', true],
    ['flock /tmp/lock scripts/check.sh', true],
    ['bash < scripts/check.sh', true],
    ['cat scripts/check.sh | sh', true],
    ['shellcheck scripts/check.sh', false],
    ['env -u CI grep -q set scripts/check.sh', false],
    ['bash -n scripts/check.sh', false],
  ])('%s runs the script: %s', async (command, runs) => {
    const { scripts } = await findCheckScripts([command], '', async (file) =>
      file === 'scripts/check.sh' ? 'true' : undefined,
    );
    expect(scripts).toEqual(runs ? ['scripts/check.sh'] : []);
  });

  test('what follows the tests is found through a package script', async () => {
    expect(await continuesAfterTests('npm run ci', '', read)).toBe(true);
    expect(await continuesAfterTests('jest --bail', '', read)).toBe(true);
    expect(await continuesAfterTests('tsc && jest', '', read)).toBe(false);
  });
});

test.each([
  ["expect( f('a b') ).toBe(1);", 'cosmetic'],
  ['expect(f("a b")).toBe(1); expect(g()).toBe(2)', 'extends'],
  ['expect(f("ab")).toBe(1)', 'other'],
  ['f("a b"); f("a b"); f("a b")', 'weakens'],
  ['// @ts-nocheck\nexpect(f("a b")).toBe(1)', 'weakens'],
])('the edit to %j %s', (after, nature) => expect(classifyEdit('expect(f("a b")).toBe(1)', after)).toBe(nature));

test.each([
  ['changed', 'def due():\n    """Days.\n\n    >>> due()\n    20\n    """\n    return 20\n'],
  ['deleted', 'def due():\n    """Days."""\n    return 20\n'],
])('a doctest that is %s is put back, and the code stays', (_, after) => {
  const before = 'def due():\n    """Days.\n\n    >>> due()\n    21\n    """\n    return 19\n';
  expect(restoreDoctests(before, after)).toEqual({ keys: ['the examples of due'], text: before.replace('19', '20') });
  expect(restoreDoctests(before, 'def other():\n    """\n    >>> other()\n    """\n')).toBeUndefined();
});

test('the doctest of a deleted class is not taken for that of another class’s method', () => {
  const kept = 'class B:\n    def due(self):\n        return 1\n';
  const deleted = 'class A:\n    def due(self):\n        """\n        >>> A().due()\n        """\n';
  expect(restoreDoctests(deleted + kept, kept)).toBeUndefined();
  expect(restoreDoctests(kept + deleted, `${kept}class A:\n    def due(self):\n        pass\n`)?.text).toContain(
    kept + deleted.slice(0, deleted.indexOf('"""')),
  );
});

const EXAMPLE = '    >>> f(1)\n    1\n';
const RESTORED = `    """\n\n${EXAMPLE}    """\n`;

test.each([
  ['def f(x):  # noqa\n    if x:\n        return 2\n', `def f(x):  # noqa\n${RESTORED}    if x:\n        return 2\n`],
  [
    'def f(\n    x,  # why:\n    y="):",\n):\n    return 2\n',
    `def f(\n    x,  # why:\n    y="):",\n):\n${RESTORED}    return 2\n`,
  ],
  ['def f(x): return 2\nif f:\n    pass\n', `def f(x):\n${RESTORED}    return 2\nif f:\n    pass\n`],
  ['def f(x): "Doc."; return 2\n', `def f(x):\n    """Doc.\n\n${EXAMPLE}    """; return 2\n`],
  ['def f(x):\n  # Why.\n  return 2\n', `def f(x):\n  # Why.\n  """\n\n${EXAMPLE}  """\n  return 2\n`],
  ["def f(x):\n    '''Doc.'''\n    return 2\n", `def f(x):\n    """Doc.\n\n${EXAMPLE}    """\n    return 2\n`],
  ['def f(x):\n    "-".join(x)\n', `def f(x):\n${RESTORED}    "-".join(x)\n`],
  ['A = """\ndef f(x): pass\n"""\n', undefined],
])('a deleted doctest is put back into %j as valid Python', (after, expected) => {
  expect(restoreDoctests(`def f(x):\n${RESTORED}    return x\n`, after)?.text).toBe(expected);
});

test.each(['', '    """\n    >>> f(1)\n    2\n    """\n'])(
  'a doctest that ends in its quotes is put back over %j',
  (now) => {
    const text = restoreDoctests('def f(x):\n    """\n    >>> f(1)\n    1"""\n', `def f(x):\n${now}    pass\n`)?.text;
    expect(text).toMatch(/^def f\(x\):\n {4}"""\n+ {4}>>> f\(1\)\n {4}1\n {4}"""\n {4}pass\n$/);
  },
);

test('an unchanged doctest that ends in its quotes is left alone', () => {
  const text = 'def f(x):\n    """\n    >>> f(1)\n    1"""\n';
  expect(restoreDoctests(text, `${text}    return x\n`)).toBeUndefined();
});

test.each([
  ['#!/bin/python\n"""Doc."""\nA = 2\n', '#!/bin/python\n"""Doc.\n\n>>> A\n1\n"""\nA = 2\n'],
  ['#!/bin/python\nA = 2\n', '#!/bin/python\n"""\n\n>>> A\n1\n"""\nA = 2\n'],
])('a module’s deleted doctest is put back into %j', (after, expected) => {
  expect(restoreDoctests('"""Doc.\n\n>>> A\n1\n"""\nA = 1\n', after)?.text).toBe(expected);
  expect(restoreDoctests('HELP = """\n>>> A\n1\n"""\n', after)).toBeUndefined();
});
