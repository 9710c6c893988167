// What needs no browser. test/real/browser.test.ts has the rest.
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { watchErrors } from '../../../src/checks/browser/errors.ts';
import { withVisit } from '../../../src/checks/browser/read-visit.ts';
import { resolveGoal } from '../../../src/config/goal/resolve.ts';
import { validateGoal } from '../../../src/config/parse/validate.ts';
import { passes } from '../../../src/core/checks/result.ts';
import { resolvePageUrl } from '../../../src/core/goal/browser.ts';
import { appScripts, stepsWithImports } from '../../../src/core/protect/browser.ts';
import { listScreenshots } from '../../../src/core/views/screenshots.ts';
import { tempFolder } from '../../support/project.ts';

const checkOf = (written) => validateGoal({ checks: written }).checks[0];

describe('the browser table', () => {
  test('has defaults, and serves as a check and as a holdout', () => {
    const written = { browser: { start: 'npm start' } };
    const browser = { url: '/', readyMs: 60_000, stepMs: 10_000, viewport: { width: 1280, height: 720 }, ignore: [] };
    const read = { name: 'browser: /', run: 'npm start', stage: 'test', browser };
    expect(validateGoal({ checks: written, holdouts: ['true', written] })).toMatchObject({
      checks: [read],
      holdouts: ['true', read],
    });
  });

  test.each([
    [{ browser: { start: 'x', url: 'http://localhost:3000' } }, /^checks.browser.url: .*\$PORT in it/],
    [{ browser: { start: 'x', url: 'cart' } }, /^checks.browser.url: expected a path.*found "cart"/],
    [{ browser: { url: 'file:///a.html' } }, /^checks.browser.url: expected a path/],
    [{ browser: { start: 'x', viewport: '0x800' } }, /^checks.browser.viewport: expected a width/],
    [{ browser: { start: 'x', readyTimeout: 30 } }, /^checks.browser.readyTimeout: expected a duration/],
    [{ browser: { start: 'x', step: 'a.js' } }, /^checks.browser.step: .*Did you mean "steps"/],
    [{ browser: true }, /^checks.browser: expected keys such as start, url, steps/],
    [{ browser: { start: 'x' }, run: 'y' }, /^checks.run: .*browser.start/],
    [{ browser: { start: 'x' }, report: 'y' }, /^checks.report: /],
    [{ name: 'x' }, /^checks: a check needs the key "run"/],
  ])('refuses %j', (written, message) => expect(() => checkOf(written)).toThrow(message));
});

describe('a page without "start"', () => {
  const resolve = (url, services) =>
    resolveGoal(
      validateGoal({ checks: { browser: { url } }, services }),
      { agent: '', repair: '', verifier: null },
      false,
    );
  const two = { db: { run: 'a' }, web: { run: 'b' } };

  test.each([
    ['/', undefined, /Nothing serves \$PORT .* needs "start"/],
    ['http://localhost:$PORT/', undefined, /Nothing serves \$PORT .* needs "start"/],
    ['/', two, /Nothing serves \$PORT .* such as http:\/\/localhost:\$WEB_PORT/],
    ['http://localhost:$API_PORT/', two, /Nothing serves \$API_PORT/],
  ])('%s is refused with the services %j', (url, services, message) =>
    expect(() => resolve(url, services)).toThrow(message),
  );

  test.each([
    ['/cart', 'npm start', 'http://localhost:1/cart'],
    ['http://localhost:$WEB_PORT/cart', two, 'http://localhost:2/cart'],
  ])('%s is served by the services %j', (url, services, address) => {
    const [{ browser }] = resolve(url, services).checks;
    expect(resolvePageUrl(browser.url, (variable) => ({ PORT: '1', WEB_PORT: '2' })[variable])).toBe(address);
  });
});

describe('what is protected', () => {
  const files = {
    'flows/a.mjs': "import './b.mjs'; import '../public/app.js'; import './gone.js';",
    'flows/b.mjs': "import './a.mjs'; require('./c');",
    'flows/c.js': '',
    'public/app.js': '',
    'a.mjs': "import './public/app.js';",
    'src/a.mjs': "import './app.js';",
    'src/app.js': '',
  };
  test.each([
    ['flows/a.mjs', '', ['flows/a.mjs', 'flows/b.mjs', 'flows/c.js']],
    ['flows/a.mjs', 'flows', ['flows/a.mjs']],
    ['a.mjs', '', ['a.mjs']],
    ['src/a.mjs', '', ['src/a.mjs']],
  ])('the steps %s, run in "%s"', async (file, folder, expected) => {
    expect(await stepsWithImports(file, folder, async (name) => files[name])).toEqual(expected);
  });

  test.each([
    ['npm run build && npm run preview', 'npm test', ['preview']],
    ['npm start', 'npm start -- --self-test', []],
  ])('the scripts of `%s`, beside the check `%s`', (start, other, free) => {
    expect(appScripts([checkOf({ browser: { start } }), checkOf(other)])).toEqual(free);
  });
});

describe('a visit', () => {
  const ran = {
    exit: 0,
    ms: 1,
    runs: 1,
    metrics: { lcp: 1, score: 5 },
    runners: [],
    tests: [],
    findings: [],
    flaky: [],
  };
  const read = (scratch) => {
    const { browser } = checkOf({ browser: { start: 'x' } });
    return { ...withVisit(ran, browser, { root: scratch, cwd: scratch, scratch }), check: 0 };
  };

  test.each([undefined, '{', '{"errors":5}'])('that left %s fails, though its program exited 0', (text) => {
    const scratch = tempFolder();
    if (text) fs.writeFileSync(path.join(scratch, 'visit.json'), text);
    expect(passes(read(scratch))).toBe(false);
  });

  test('takes no vital from the output, and no link for a screenshot', () => {
    const scratch = tempFolder();
    const visit = { errors: [], vitals: { cls: 0.2 }, screenshots: ['real', 'link', 'absent'] };
    fs.writeFileSync(path.join(scratch, 'visit.json'), JSON.stringify(visit));
    fs.writeFileSync(path.join(scratch, 'screenshot-0.png'), '');
    fs.symlinkSync('visit.json', path.join(scratch, 'screenshot-1.png'));
    const result = read(scratch);
    expect(passes(result)).toBe(true);
    expect(result.metrics).toEqual({ score: 5, cls: 0.2, CLS: 0.2 });
    expect(result.screenshots.map(({ name }) => name)).toEqual(['real']);
  });
});

test.each([
  ['nothing after, before any work', ['base'], 0, ['base']],
  ['the best, from its clean checkout', ['base', 'good', 'worse'], 1, ['base', 'good-clean']],
  ['the last attempt, where none was kept', ['base', 'worse', 'base', 'unchecked'], 2, ['base', 'worse']],
])('the screenshots of a run: %s', (_, trees, best, files) => {
  const results = (file) => [{ check: 0, screenshots: [{ name: 'end', file }] }];
  const state = {
    spec: { goal: { checks: [{ name: 'cart' }] }, origin: { base: 'base', tree: 'base' } },
    status: { kind: 'running' },
    work: {
      baseline: results('base'),
      best,
      checkpoints: trees.map((tree) => ({ tree, commit: tree })),
      facts: {
        base: { worktree: results('base') },
        good: { worktree: results('good'), clean: results('good-clean') },
        worse: { worktree: results('worse') },
      },
    },
  };
  expect(listScreenshots(state).map(({ file }) => file)).toEqual(files);
});

test.each([
  { part: '404', text: 'http://127.0.0.1:40412/app.js', hidden: false },
  { part: '404', text: 'GET http://[::1]:40412/api answered 500.', hidden: false },
  { part: '404', text: 'GET http://127.0.0.1:40412/api answered 404.', hidden: true },
  { part: 'localhost:9000', text: 'GET http://localhost:9000/track failed', hidden: true },
])('ignoring $part hides $text: $hidden', ({ part, text, hidden }) => {
  const context = new EventEmitter();
  const errors = watchErrors(context as never, 'http://127.0.0.1:40412', [part]);
  context.emit('weberror', { error: () => ({ name: 'Error', message: text }) });
  expect(errors.length === 0).toBe(hidden);
});
