import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { findBrowser } from '../../src/checks/browser/find.ts';
import { expectOutcome, project, ROOT, until } from '../support/project.ts';

const found = findBrowser(process.env);
beforeAll(() => {
  if ('missing' in found) throw new Error(found.missing);
});

const PAGE = fs.readFileSync(path.join(ROOT, 'docs/reference/goals/browser.md'), 'utf8');
/** The files of the worked example, as the page has them. */
const EXAMPLE = Object.fromEntries(
  [...PAGE.matchAll(/^`(\S+)`\n\n```\w+\n(.*?)^```/gms)].map(([, file, text]) => [file, text]),
);
const MEND = 'sed -i s/clik/click/ public/cart.js';
const SERVE = 'python3 -m http.server $PORT --bind 127.0.0.1 --directory public';

function shop(files = {}) {
  const p = project(files, { sample: EXAMPLE });
  if (process.env.PAWL_BROWSER) p.env.PAWL_BROWSER = process.env.PAWL_BROWSER;
  const args = (keys, agent) => {
    fs.writeFileSync(path.join(p.notes, 'goal.json'), JSON.stringify({ text: 'Mend the shop', ...keys }));
    return ['goal', '--file', path.join(p.notes, 'goal.json'), '--agent', agent.spec];
  };
  /** The failures at the start, which an agent that does nothing leaves as they are. */
  const failuresOf = async (...pages) => {
    const checks = pages.map((browser, at) => ({ name: String(at), browser }));
    const { failures } = await p.json(args({ checks, budget: { turns: 1 } }, p.agent('')));
    return pages.map((_, at) => failures.filter(({ check }) => check === String(at)));
  };
  return { p, args, failuresOf };
}

const sizeOf = (png) => [16, 20].map((at) => fs.readFileSync(png).readUInt32BE(at));

test('the worked example: a dead button is caught, fixed, and shown to the verifier before and after', {
  tags: ['smoke'],
}, async () => {
  const { p } = shop();
  const builder = p.agent(MEND);
  const verifier = p.agent(
    `cp $(sed -n 's/^- \\(\\/.*png\\)$/\\1/p' "$(dirname "$0")/$CALL/prompt") "$NOTES" && approve`,
  );
  // The margin is for a busy machine.
  const metrics = ['lcp < 60000', 'cls < 0.1', 'INP < 60000'].flatMap((rule) => ['--metric', rule]);
  const run = await p.json([
    'goal',
    '--file',
    'goal.md',
    '--agent',
    builder.spec,
    '--verifier',
    verifier.spec,
    ...metrics,
  ]);
  expectOutcome(run, 'met');
  expect(builder.prompt(1)).toContain(/```text\n(.*?)```/s.exec(PAGE)[1]);
  expect(p.changed(run)).toEqual(['public/cart.js']);

  const { screenshots, proof } = await p.json(['show', run.id]);
  expect(proof[0].detail).toMatch(
    /lcp < 60000 holds at [1-9][\d.]* ms.*\. cls < 0.1 holds at 0\. INP < 60000 holds at \d/,
  );
  expect(screenshots).toMatchObject([
    ...['empty', 'end'].map((name) => ({ check: 'cart', name, when: 'before', commit: run.base })),
    ...['empty', 'end'].map((name) => ({ check: 'cart', name, when: 'after', commit: run.commit })),
  ]);
  const story = (await p.pawl(['show', run.id])).stdout;
  for (const { file } of screenshots) {
    expect(sizeOf(file)).toEqual([1280, 720]);
    expect(story).toContain(file);
    expect(fs.readFileSync(path.join(p.notes, path.basename(file))).equals(fs.readFileSync(file))).toBe(true);
  }
  expect(fs.readFileSync(screenshots[1].file).equals(fs.readFileSync(screenshots[3].file))).toBe(false);
  expect(verifier.prompt(1)).toMatch(/baseline-end.png: "end" of the check "cart", before the change/);
});

test('each way in which an app or a page fails comes back as data', async () => {
  const { failuresOf } = shop({
    'public/bad.html':
      '<link rel=icon href="/vite.svg"><link rel=icon href="/favicon.ico?v=2"><h1>Bad</h1><script src="/bad.js"></script>',
    'public/bad.js': `console.warn('only a warning');
      console.error('no prices');
      console.error('known noise');
      fetch('/api/prices').then(() => missing());`,
    'public/hasty.html': '<button>Add</button><img src="/icon.svg">',
    'hasty.mjs': `export default async (page) => {
      await page.getByRole('button').click();
      page.getByText('1 in the cart').waitFor({ timeout: 0 });
    };`,
    'bad.cjs': `module.exports = async (page) => {
      require('node:assert').strictEqual(await page.textContent('h1'), 'Good');
    };`,
  });
  const [crashed, silent, absent, bad, hasty] = await failuresOf(
    { start: 'echo "no database" > /dev/stderr; exit 3' },
    { start: 'echo compiling; sleep 600', readyTimeout: '1s' },
    { start: SERVE, url: '/nowhere' },
    { start: SERVE, url: 'http://127.0.0.1:$PORT/bad.html', steps: 'bad.cjs', ignore: 'noise' },
    { start: SERVE, url: '/hasty.html', steps: 'hasty.mjs' },
  );
  const unopened = (message) => [{ test: 'the page opens', message: expect.stringMatching(message) }];
  expect(crashed).toMatchObject(unopened(/exited with 3 before it answered.*\nno database$/));
  expect(silent).toMatchObject(unopened(/did not answer on \$PORT within 1s.*\ncompiling$/));
  expect(absent).toMatchObject(unopened(/^\/nowhere answered 404/));
  expect(bad).toMatchObject([
    { test: 'the steps pass', file: 'bad.cjs', line: 2, expected: "'Good'", actual: "'Bad'" },
    { file: 'public/bad.js', line: 2, message: 'Console error: no prices' },
    { message: 'GET /api/prices answered 404.' },
    { file: 'public/bad.js', line: 4, message: 'Uncaught ReferenceError: missing is not defined' },
  ]);
  expect(hasty).toMatchObject([
    {
      test: 'the steps pass',
      file: 'hasty.mjs',
      line: 3,
      message: expect.stringContaining('still running; add await'),
    },
    { message: 'GET /icon.svg answered 404.' },
  ]);
});

test('a page that is already served is opened as it is, and fails if it freezes', async () => {
  const page = '<h1>Tea</h1><script>onload = () => setTimeout(() => { for (;;); }, 100)</script>';
  const server = http.createServer((_, response) => response.setHeader('content-type', 'text/html').end(page));
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const [frozen] = await shop().failuresOf({ url: `http://127.0.0.1:${server.address().port}/`, stepTimeout: '500ms' });
  expect(frozen).toMatchObject([{ message: 'The page has stopped responding.' }]);
});

test('an agent may mend how the app starts, and may not edit the steps to pass', async () => {
  const { p, args } = shop({
    'package.json': '{ "scripts": { "start": "sh wrong.sh" } }',
    'check-and-serve.sh': 'exit 1\n',
    'flows/cart.mjs': "export { default } from './click.mjs';\n",
    'flows/click.mjs': EXAMPLE['cart.steps.mjs'],
  });
  const starts = `sed -i s/wrong/check-and-serve/ package.json; echo '${SERVE}' > check-and-serve.sh`;
  const agent = p.agent(`${starts}; if [ $CALL = 1 ]; then sed -i /waitFor/d flows/click.mjs; else ${MEND}; fi`);
  const run = await p.json(args({ checks: { browser: { start: 'npm start', steps: 'flows/cart.mjs' } } }, agent));
  expectOutcome(run, 'met');
  expect(agent.prompt(2)).toContain('with flows/click.mjs as at the start, "the steps pass" would fail');
  expect(p.changed(run)).toEqual(['check-and-serve.sh', 'package.json', 'public/cart.js']);
});

test('a holdout runs in the sandbox, offline, and no agent sees its steps or its screenshots', async () => {
  const { p, args } = shop({ 'cart.steps.mjs': null });
  p.write({ 'exam.mjs': EXAMPLE['cart.steps.mjs'] });
  const holdouts = { browser: { start: SERVE, steps: 'exam.mjs', viewport: '390x844' } };
  const keys = { checks: 'test -f done', holdouts, sandbox: { network: false } };
  const agent = { spec: `cmd:ls > done; if [ $PAWL_TURN = 2 ]; then ${MEND}; fi` };
  const verifier = `cmd:echo '{"type":"result","value":{"verdict":"approve"}}'`;
  const run = await p.json(args({ ...keys, verifier }, agent));
  expectOutcome(run, 'met');
  expect(run.turns).toBe(2);
  expect(p.at(run.commit, 'done')).not.toContain('exam');
  const folder = path.join(p.env.PAWL_HOME, 'runs', run.id);
  const named = (pattern) =>
    fs.readdirSync(folder).flatMap((name) => (pattern.test(name) ? path.join(folder, name) : []));
  expect(named(/holdout-1-end.png$/).map(sizeOf)).toEqual([1, 2].map(() => [390, 844]));
  const prompts = named(/prompt.md$/).map((file) => fs.readFileSync(file, 'utf8'));
  expect(prompts).toHaveLength(3);
  expect([...prompts, JSON.stringify(await p.json(['show', run.id]))].join()).not.toMatch(/exam\.mjs|\.png/);
});

test('two runs at once have their own ports, and a stop or a crash ends the app and the browser', async () => {
  const { p, args } = shop({
    'hang.mjs': `import fs from 'node:fs';
      export default async (page) => {
        const session = await page.context().browser().newBrowserCDPSession();
        const { processInfo } = await session.send('SystemInfo.getProcessInfo');
        const pids = [...processInfo.map(({ id }) => id), Number(fs.readFileSync('app.pid'))];
        fs.writeFileSync(process.env.SEEN, JSON.stringify({ pids, url: page.url() }));
        await new Promise(() => {});
      };`,
  });
  const checks = { browser: { start: `echo $$ > app.pid; exec ${SERVE}`, steps: 'hang.mjs' } };
  // Unconfined, so that the ids which the steps see are the machine's own.
  const goal = [...args({ checks }, p.agent('')), '--unconfined'];
  const temporary = fs.mkdtempSync(path.join(p.root, 't'));
  const runs = ['a', 'b'].map((name) => p.start(goal, { env: { SEEN: path.join(p.notes, name), TMPDIR: temporary } }));
  await until(() => p.note('a') && p.note('b'), 'both pages');
  const [a, b] = ['a', 'b'].map((name) => JSON.parse(p.note(name)));
  expect(a.url).not.toBe(b.url);
  const alive = () =>
    [...a.pids, ...b.pids].filter((pid) => {
      try {
        return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
      } catch {
        return false;
      }
    });
  expect(alive().length).toBeGreaterThan(4);
  runs[0].child.kill('SIGINT');
  runs[1].child.kill('SIGKILL');
  await until(() => alive().length === 0, 'the apps and the browsers to end');
});

test.each([
  ['steps with no default export', { steps: 'none.mjs' }, {}, /none.mjs must have a default export/],
  ['an app whose program is missing', { start: 'no-such-server' }, {}, /needs no-such-server, which is not installed/],
  ['a browser that does not start', {}, { PAWL_BROWSER: '/bin/false' }, /\/bin\/false did not start/],
])('%s is check-broken', async (_, browser, env, reason) => {
  const { p, args } = shop({ 'none.mjs': 'export const steps = () => {};' });
  const agent = p.agent('');
  const run = await p.json(args({ checks: { browser: { start: SERVE, ...browser } } }, agent), { env });
  expect([run.outcome, run.reason, agent.calls()]).toEqual(['check-broken', expect.stringMatching(reason), 0]);
});
