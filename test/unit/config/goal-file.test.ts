import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import shipped from '../../../schema/goal.schema.json' with { type: 'json' };
import { configSchema } from '../../../src/config/config-file.ts';
import { readGoalFile, readKeyedFile } from '../../../src/config/goal/goal-file.ts';
import { readLayers } from '../../../src/config/goal/layers.ts';
import { goalSchema } from '../../../src/config/goal/schema.ts';
import { suggestCheck } from '../../../src/config/goal/suggest-check.ts';
import { jsonSchemas } from '../../../src/config/json-schemas.ts';
import { loopSchema } from '../../../src/config/loop/schema.ts';
import { parsePlanFile } from '../../../src/config/plan-file.ts';
import { userSettingsSchema } from '../../../src/config/user-settings-file.ts';
import { readPlan } from '../../../src/core/run/subruns/plan.ts';
import { ROOT, tempFolder } from '../../support/project.ts';

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

const read = (content, name = 'goal.md') => readGoalFile(path.join(folderWith({ [name]: content }), name), name);

const GOAL =
  '---\nchecks: npm test\ndeny: *.lock\nbudget:\n  tokens: 2M\n  time: 1.5h\n  cost: $5\n---\nFix the café’s parser\n';

test.each([
  ['as typed', GOAL],
  ['with a BOM and CRLF', `\uFEFF${GOAL.replaceAll('\n', '\r\n')}`],
  ['with blank lines on top', `\n \n${GOAL}`],
  ['with spaces at the line ends', GOAL.replaceAll('\n', '  \n')],
  ['with non-breaking spaces', GOAL.replaceAll(/ (?=.*\n---)/gs, '\u00a0')],
  ['in UTF-16', Buffer.from(`\uFEFF${GOAL}`, 'utf16le')],
  ['in big-endian UTF-16', Buffer.from(`\uFEFF${GOAL}`, 'utf16le').swap16()],
])('a goal file %s', (_, content) => {
  expect(read(content)).toMatchObject({
    text: 'Fix the café’s parser',
    checks: [{ run: 'npm test' }],
    deny: ['*.lock'],
    budget: { tokens: 2_000_000, time: 5_400_000, cost: 5 },
  });
});

test.each([
  ['\n---\nchecks: x\nholdout: y\n---\nDo', 'goal.md:4: holdout: unknown key "holdout". Did you mean "holdouts"?'],
  ['---\nmaxTurns: 3\n---\nDo', /goal.md:2.*Did you mean "budget.turns"/],
  ['---\nbudget:\n  time: 30\n---\nDo', /goal.md:3: budget.time: expected a duration with its unit.*found "30"/],
  ['---\nchecks:\n  - run: x\n    stage: later\n---\nDo', /goal.md:4.*static or test or live/],
  ['---\nchecks: a\nchecks: b\n---\nDo', /goal.md:3.*Give each key once/],
  ['---\nsandbox: { write: cache }\n---\nDo', /starts with \/ or ~\//],
  [`---\nmcp:\n  a: { command: x, args: ["\${KEY}"] }\n---\nDo`, /goal.md:3.*"args" cannot hold a variable/],
  [`---\nmcp:\n  a: { url: "http://localhost/\${KEY}" }\n---\nDo`, /goal.md:3.*"url" cannot hold a variable/],
  [`---\nmcp:\n  a: http://localhost/\${KEY}\n---\nDo`, /goal.md:3.*"url" cannot hold a variable/],
  ['---\n```yaml\nchecks: x\n```\n---\nDo', /goal.md:2: this is a Markdown code fence/],
  ['---\nchecks: x\nDo', /never closes/],
  ['Do\n---\nchecks: x\n---\n', /text above the front matter/],
  ['---\nbudgte: 1\n---\nDo', /Did you mean "budget"/],
  ['---\nskill: review\n---\nDo', /Did you mean "skills"/],
  ['---\nagentTime: 5m\n---\nDo', /Did you mean "budget.agentTime"/],
  [Buffer.concat([Buffer.from('Größe\ncaf'), Buffer.from([0xe9])]), 'goal.md:2: this is not UTF-8.'],
  ['\0\0\0\0', /not a text file/],
  ['x'.repeat(300_000), /larger than 256 kB/],
])('bad file %#', (content, message) => expect(() => read(content)).toThrow(message));

test('a goal may speak of the replacement character', () => {
  expect(read('Find out why names show \uFFFD').text).toBe('Find out why names show \uFFFD');
});

test('front matter that was pasted into a YAML file keeps its dashes', () => {
  expect(read('---\nagent: codex\n---\n', 'config.yaml')).toEqual({ agent: ['codex'] });
});

test.each(['! grep -q "a b" x', '! [ -f x ]', "! 'my tool'"])('the check %s keeps its "!"', (run) => {
  expect(read(`checks:\n  - ${run}\nsetup: ${run}`, 'goal.yaml')).toMatchObject({ checks: [{ run }], setup: run });
});

test.each([
  ['checks: [ -f out.txt ]', /goal.yaml:1: YAML would read the shell’s \[ … \] as a list/],
  ['checks:\n  - a\n  - grep -q "a #b" x', /goal.yaml:3: YAML would drop all from the # on in "checks"/],
  ['text: Fix #12 now', /goal.yaml:1: YAML would drop all from the # on in "text"/],
  ['checks:\n  npm run lint\n  npm test', /goal.yaml:1: YAML would join the lines/],
  ['checks:\n  - npm run lint\n    - npm test', /goal.yaml:2: YAML would join the lines/],
  ['setup: make \\\n  all', /goal.yaml:1: YAML would join the lines/],
  ['setup: &> log make', /goal.yaml:1: YAML would drop the leading ! or &/],
  ['checks: “npm test”', /goal.yaml:1: YAML would keep the curly quotes/],
])('%j is refused, because YAML would silently change it', (content, message) => {
  expect(() => read(content, 'goal.yaml')).toThrow(message);
});

test.each([
  ['checks: [ npm test ]', 'npm test'],
  ['checks: [ test $a = b ]', 'test $a = b'],
  ['checks: echo "it\'s" # don\'t', 'echo "it\'s"'],
  ['checks: npm test #1 is the slow one\nbudget:\n  turns: 5 #10', 'npm test'],
  ['checks: npm test\n  src/a.js', 'npm test src/a.js'],
  ['checks: ! grep -q a\n  src/a.js', '! grep -q a src/a.js'],
  ['checks:\n  npm ci &&\n  npm test\n  --silent', 'npm ci && npm test --silent'],
  [`checks:\n  pytest ${'a'.repeat(70)}\n  tests/b.py`, `pytest ${'a'.repeat(70)} tests/b.py`],
  ['setup: &make make all\nchecks: *make', 'make all'],
  ['checks: |\n  cd a # here\n  make', 'cd a # here\nmake'],
])('%j is ordinary YAML', (content, run) => {
  expect(read(content, 'goal.yaml').checks).toMatchObject([{ run }]);
});

test('flags override the goal file, which overrides the configuration', async () => {
  const checkout = folderWith({
    '.pawl/config.yaml': 'agent: codex\nchecks: a\nbudget: { turns: 1, files: 1, lines: 1 }\n',
    'goal.md': '---\nchecks: b\nbudget: { turns: 2, files: 2 }\n---\nDo',
  });
  const { keys } = await readLayers({
    checkout,
    cwd: checkout,
    env: {},
    folder: '',
    file: 'goal.md',
    given: { budget: { turns: 3 } },
  });
  expect(keys).toMatchObject({ agent: ['codex'], checks: [{ run: 'b' }], budget: { turns: 3, files: 2, lines: 1 } });
});

test.each([
  [{ 'package.json': '{"scripts":{"test":"x"}}', 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'go.mod': '' }, 'go test ./...'],
  [{ 'pom.xml': '', mvnw: '' }, './mvnw test'],
  [{ 'build.gradle.kts': '' }, 'gradle test'],
  [{ Gemfile: "gem 'rspec-rails'", '.rspec': '', 'package.json': '{}' }, 'bundle exec rspec'],
  [{ '.rspec': '' }, 'rspec'],
  [{ Rakefile: 'Rake::TestTask.new' }, 'rake test'],
  [{ Rakefile: 'task test: :compile', 'Gemfile.lock': '' }, 'bundle exec rake test'],
  [{ Rakefile: 'task :docs' }, undefined],
  [{ Rakefile: '', 'bin/rails': '' }, 'bin/rails test'],
  [{ 'composer.json': '{"require-dev":{"phpunit/phpunit":"^11"}}', 'phpunit.xml': '' }, 'vendor/bin/phpunit'],
  [{ 'composer.json': '{"scripts":{"test":"phpunit"}}' }, 'composer test'],
  [{ 'CMakeLists.txt': 'include(CTest)' }, 'cmake -B build && cmake --build build && ctest --test-dir build'],
  [{ 'package.json': '{"devDependencies":{"@playwright/test":"1"}}' }, 'npx playwright test'],
  [{ 'package.json': '{}', 'bun.lock': '' }, 'bun test'],
  [{ 'CMakeLists.txt': 'project(app)', Gemfile: "gem 'jekyll'" }, undefined],
  [{ 'package.json': '{}' }, undefined],
])('the suggested check for %j', (files, command) => {
  const folder = folderWith(files);
  expect(suggestCheck(folder, folder, {})).toBe(command);
});

test.each(['uv', 'poetry'])('the suggested check uses %s only if it is installed', (program) => {
  const folder = folderWith({ [`${program}.lock`]: '' });
  expect(suggestCheck(folder, folder, { PATH: folder })).toBe('pytest');
  fs.writeFileSync(path.join(folder, program), '', { mode: 0o755 });
  expect(suggestCheck(folder, folder, { PATH: folder })).toBe(`${program} run pytest`);
});

test('in a Gradle module, the suggested check uses the wrapper above it', () => {
  const folder = folderWith({ gradlew: '', 'libs/core/build.gradle': '' });
  expect(suggestCheck(`${folder}/libs/core`, folder, {})).toBe('../../gradlew test');
});

describe('the JSON Schema', () => {
  const accepts = new Ajv({ strict: false }).compile(shipped);

  const onDisk = (name) => JSON.parse(fs.readFileSync(path.join(ROOT, 'schema', name), 'utf8'));

  test.each(Object.entries(jsonSchemas()))('%s is up to date (npm run schema)', (name, schema) =>
    expect(onDisk(name)).toEqual(JSON.parse(JSON.stringify(schema))),
  );

  test('refuses what pawl refuses', () => {
    expect(
      [{ chekcs: 'x' }, { budget: { turn: 1 } }, { checks: [{ run: 'x', stage: 'y' }] }].map((keys) => accepts(keys)),
    ).toEqual([false, false, false]);
  });

  const docs = fs.readdirSync(path.join(ROOT, 'docs'), { recursive: true }).filter((name) => name.endsWith('.md'));
  const pages = ['README.md', ...docs.map((name) => `docs/${name}`)];
  const examples = pages.flatMap((page) =>
    [
      ...fs.readFileSync(path.join(ROOT, page), 'utf8').matchAll(/^```(?:yaml\n|markdown\n---\n)(.*?)^(?:```|---)/gms),
    ].map(([, keys]) => [page, keys]),
  );

  const isPlan = ([, keys]) => /^features:/m.test(keys);

  test.each(examples.filter(isPlan))('pawl reads the plan in %s as it is written', (_, text) => {
    expect(readPlan(parsePlanFile(text))).toEqual(parse(text));
  });

  // These are workflows, which test/real/action.test.ts lints.
  const isWorkflow = ([page]) => page.endsWith('checking/action.md');

  test.each(examples.filter((example) => !isPlan(example) && !isWorkflow(example)))(
    'accepts the example in %s, and so does pawl',
    (_, keys) => {
      const signs = { config: /^# \.pawl\/config/, settings: /^# ~\/\.config/, loop: /^(on|source|actions|level):/m };
      const kind = Object.keys(signs).find((name) => signs[name].test(keys)) ?? 'goal';
      const valid = new Ajv({ strict: false }).compile(onDisk(`${kind}.schema.json`));
      expect(valid(parse(keys)), JSON.stringify(valid.errors)).toBe(true);
      const file = path.join(tempFolder(), 'keys.yaml');
      fs.writeFileSync(file, keys);
      const taken = readKeyedFile(
        file,
        'keys.yaml',
        { config: configSchema, settings: userSettingsSchema, loop: loopSchema, goal: goalSchema }[kind],
      ).keys;
      expect(Object.keys(taken)).toEqual(expect.arrayContaining(Object.keys(parse(keys))));
    },
  );
});
