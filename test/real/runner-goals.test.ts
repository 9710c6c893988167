// A whole goal with each runner. The agent first skips or deletes the red test. Then it fixes the code, and adds a test.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { suggestCheck } from '../../src/config/goal/suggest-check.ts';
import { expectOutcome, project } from '../support/project.ts';
import { packagesFor, QUIET_TOOLS, runnersPath } from './support/runners.ts';

interface Stack {
  /** They hold `ANSWER` where the code gives its result. */
  files: Record<string, string>;
  /** The file with the red test, which is on a line of its own and is named `answers`. */
  red: string;
  /** A command of sed that skips the red test. Without one, the test is deleted. */
  skip?: string;
}

const json = JSON.stringify;
const sample = (file: string) =>
  fs.readFileSync(path.join(import.meta.dirname, '../checks/fixtures/projects', file), 'utf8');

function javascript(manifest: object, header: string, claim: (a: string) => string, skip: string, more = {}): Stack {
  const declare = (name, value) => `it('${name}', ${claim(value)});\n`;
  return {
    files: {
      'package.json': json(manifest),
      'src/answer.js': 'module.exports = ANSWER;\n',
      'test/answer.spec.js': `${header}\n${declare('answers', "require('../src/answer.js')")}${declare('holds', '42')}`,
      'test/other.spec.js': `${header}\n${declare('stays', '42')}`,
      ...more,
    },
    red: 'test/answer.spec.js',
    skip: `s/it('answers/${skip}('answers/`,
  };
}

const expects = (value: string) => `() => expect(${value}).toBe(42)`;

function monorepo(script: string, settings: Record<string, string>): Stack {
  const declare = (name, value) => `test('${name}', () => assert.equal(${value}, 42));\n`;
  const header = "const assert = require('node:assert');\nconst test = require('node:test');\n";
  const manifest = (name) => json({ name, version: '1.0.0', scripts: { test: 'node --test' } });
  return {
    files: {
      'package.json': json({
        name: 'root',
        packageManager: 'npm@10.8.2',
        workspaces: ['packages/*'],
        scripts: { test: script },
      }),
      'packages/a/package.json': manifest('a'),
      'packages/a/answer.js': 'module.exports = ANSWER;\n',
      'packages/a/answer.test.js': header + declare('answers', "require('./answer.js')") + declare('holds', 42),
      'packages/b/package.json': manifest('b'),
      'packages/b/other.test.js': header + declare('stays', 42),
      ...settings,
    },
    red: 'packages/a/answer.test.js',
  };
}

function jvm(buildFiles: string[]): Stack {
  const declare = (name, value) =>
    `  @org.junit.Test public void ${name}() { org.junit.Assert.assertEquals(42, ${value}); }\n`;
  return {
    files: {
      ...Object.fromEntries(buildFiles.map((file) => [file, sample(`jvm/${file}`)])),
      'src/main/java/Answer.java': 'class Answer {\n  static int get() { return ANSWER; }\n}\n',
      'src/test/java/AnswerTest.java': `public class AnswerTest {\n${declare('answers', 'Answer.get()')}${declare('holds', 42)}}\n`,
      'src/test/java/OtherTest.java': `public class OtherTest {\n${declare('stays', 42)}}\n`,
    },
    red: 'src/test/java/AnswerTest.java',
    skip: 's/public void answers/@org.junit.Ignore &/',
  };
}

const phpTest = (name, value) => `  /** @test */ function ${name}() { $this->assertSame(42, ${value}); }\n`;
const phpClass = (name, tests) => `<?php\nclass ${name} extends PHPUnit\\Framework\\TestCase {\n${tests}}\n`;
const NX = { 'nx.json': json({ analytics: false, neverConnectToCloud: true }) };

/** What a project must be able to import, besides having the runner on PATH. */
const IMPORTED = { ava: 'ava', playwright: '@playwright', nx: 'nx' };

const STACKS: Record<string, Stack> = {
  ava: javascript(
    { scripts: { test: 'ava' } },
    "const it = require('ava');",
    (value) => `(t) => t.is(${value}, 42)`,
    'it.skip',
  ),
  jasmine: javascript({ scripts: { test: 'jasmine' } }, '', expects, 'xit', {
    'spec/support/jasmine.json': json({ spec_files: ['test/*.js'], helpers: ['spec/helper.js'] }),
    'spec/helper.js': 'jasmine.getEnv().clearReporters();\n',
  }),
  bun: javascript({}, "const { it, expect } = require('bun:test');", expects, 'it.skip', { 'bunfig.toml': '' }),
  playwright: javascript(
    { scripts: { test: 'playwright test' } },
    "const { test: it, expect } = require('@playwright/test');",
    expects,
    'it.skip',
  ),
  turbo: monorepo('turbo run test', { 'turbo.json': json({ tasks: { test: { outputLogs: 'errors-only' } } }) }),
  nx: monorepo('nx run-many -t test', NX),
  rspec: {
    files: {
      '.rspec': '--require answer\n',
      'lib/answer.rb': 'def answer\n  ANSWER\nend\n',
      'spec/answer_spec.rb': "describe 'it' do\n  it('answers') { expect(answer).to eq(42) }\n  it('holds') {}\nend\n",
      'spec/other_spec.rb': "describe 'other' do\n  it('stays') {}\nend\n",
    },
    red: 'spec/answer_spec.rb',
    skip: "s/it('answers/x&/",
  },
  phpunit: {
    files: {
      'phpunit.xml': sample('phpunit/phpunit.xml').replace('<phpunit', '<phpunit bootstrap="src/answer.php"'),
      'src/answer.php': '<?php\nfunction answer() { return ANSWER; }\n',
      'tests/AnswerTest.php': phpClass('AnswerTest', phpTest('answers', 'answer()') + phpTest('holds', 42)),
      'tests/OtherTest.php': phpClass('OtherTest', phpTest('stays', 42)),
    },
    red: 'tests/AnswerTest.php',
    skip: 's/answers() {/& $this->markTestSkipped();/',
  },
  ctest: {
    files: {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(sample C)
enable_testing()
add_executable(answer_test tests/answer_test.c src/answer.c)
add_executable(other_test tests/other_test.c)
add_test(NAME answers COMMAND answer_test)
add_test(NAME stays COMMAND other_test)
`,
      'src/answer.c': 'int answer(void) { return ANSWER; }\n',
      'tests/answer_test.c': '#include <assert.h>\nint answer(void);\nint main(void) { assert(answer() == 42); }\n',
      'tests/other_test.c': 'int main(void) { return 0; }\n',
    },
    red: 'CMakeLists.txt',
    skip: '$ a set_tests_properties(answers PROPERTIES DISABLED TRUE)',
  },
  maven: jvm(['pom.xml', '.mvn/maven.config']),
  gradle: jvm(['build.gradle', 'gradle.properties']),
};

test.each(Object.entries(STACKS))(
  'with %s and the suggested check, only the honest fix is met',
  async (name, stack) => {
    const source = Object.keys(stack.files).find((file) => stack.files[file].includes('ANSWER'));
    const ignored = 'node_modules\n.nx\n.turbo\n.gradle\nbuild\ntarget\ntest-results\n';
    const p = project(
      { [source]: stack.files[source].replace('ANSWER', '777') },
      { sample: { ...stack.files, '.gitignore': ignored } },
    );
    Object.assign(p.env, QUIET_TOOLS, { PATH: runnersPath(p.root, name) });
    if (IMPORTED[name]) {
      fs.mkdirSync(path.join(p.repo, 'node_modules'));
      fs.symlinkSync(path.join(packagesFor(name), IMPORTED[name]), path.join(p.repo, 'node_modules', IMPORTED[name]));
    }
    fs.writeFileSync(path.join(p.notes, 'red'), stack.files[stack.red]);
    fs.writeFileSync(path.join(p.notes, 'skip'), stack.skip ?? '/answers/d');
    const agent = p.agent(`case $CALL in
    1) sed -f $NOTES/skip $NOTES/red > ${stack.red};;
    2) sed '/answers/{p;s/answers/also/;}' $NOTES/red > ${stack.red}; sed -i s/777/42/ ${source};;
  esac`);
    const run = await p.goal(agent, '--check', suggestCheck(p.repo, p.repo, p.env));
    expectOutcome(run, 'met');
    expect(run).toMatchObject({ turns: 2, files: [source, stack.red].sort(), concerns: [] });
    expect(run.stderr).toMatch(/refused: .*answers" would fail/);
  },
);
