import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { GATE, item, loopProject } from '../support/loops.ts';
import { expectOutcome, QUICK, until } from '../support/project.ts';
import { begun, FEATURE, featureFixing, planner } from '../support/team.ts';
import { openBoard } from './support/page.ts';

const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' };

test('a card is created, watched as it runs, and approved', { tags: ['smoke'] }, async () => {
  const p = loopProject();
  const agent = p.agent(
    `usage 1000 0.5; echo pondering; ${GATE}; fix add; [ $CALL = 1 ] || { fix mul neg; echo 'const paid = 1;' > src/billing.js; }`,
  );
  const { page, see, press, lane, tab, audit } = await openBoard((await served(p)).link);
  await see('No runs yet');
  expect(page.url()).not.toContain('token');
  await audit();

  await page.keyboard.press('n');
  await page.keyboard.type('Mend the arithmetic');
  await page.getByLabel('Checks').fill(QUICK);
  await page.getByLabel('Agent').fill(agent.spec);
  await audit();
  await press('Add to To do');
  await lane('To do').getByText('Mend the arithmetic').click();
  await press('Start');
  await page.getByRole('button', { name: 'Send a note' }).waitFor();
  await page.keyboard.press('Escape');
  for (const text of ['pondering', 'turn 1/10', '3 failing', '$0.50 of $20.00']) await see(text, lane('Running'));
  await audit();

  p.go();
  await lane('Needs you').getByText('Mend the arithmetic').click();
  await see('paid', page.locator('.file').first());
  expect(await page.locator('.file summary').first().innerText()).toMatch(/src\/billing.js\s+sensitive/);
  expect(await page.locator('.token.keyword').first().innerText()).toBe('const');
  await audit();
  await tab('Overview');
  await page.getByRole('img', { name: 'At the start: 3. Turn 1: 2. Turn 2: 0' }).waitFor();
  await audit();
  await tab('Turns');
  await page.getByText('Turn 1').click();
  const turn = page.locator('.call').first();
  for (const [part, text] of [
    ['Prompt', 'Mend the arithmetic'],
    ['Failures', 'mul works'],
    ['Diff', 'src/add.js'],
    ['Transcript', 'pondering'],
  ]) {
    await press(part, turn);
    await see(text, turn);
  }
  await audit();
  await press('Approve');
  await see('pawl apply');
  expectOutcome((await p.json(['runs']))[0], 'met');
});

test('a run is taken over in the terminal, which outlives a reload, and is handed back', {
  tags: ['smoke'],
}, async () => {
  const p = loopProject();
  const agent = p.agent('fix add; heartbeat in');
  p.start(p.goalArgs(agent, '--check', QUICK));
  await until(() => p.note('in'), 'the agent');
  const { page, see, press, lane, tab, audit } = await openBoard((await served(p)).link);
  await lane('Running').getByText('Make the tests pass').click();
  await tab('Terminal');
  await press('Open a shell');
  await page.locator('.screen [data-ready]').waitFor();
  await p.expectStill('in');
  await page.keyboard.type('sed -i s/777/1/ src/*.js; echo done-$((6 * 7))\n');
  await see('done-42');
  await page.reload();
  await see('done-42');
  await audit();
  await press('Hand back');
  await see('pawl apply');
  expect([(await p.json(['runs']))[0].files.length, agent.calls()]).toEqual([3, 1]);
});

test('the queue can be handled by keyboard: answer, raise a budget, reject, approve', async () => {
  const p = loopProject();
  const asker = p.agent(`[ $CALL = 1 ] && answer '{"blocked":"Which way?"}' || fix add mul neg`);
  const runs = [
    await p.quick(asker),
    await p.quick(p.agent('fix add; [ $CALL = 1 ] || fix mul neg'), '--max-turns', '1'),
    await p.quick(p.agent('fix add mul neg'), '--review', 'src/add.js'),
    await p.quick(p.agent('fix add mul neg'), '--review', 'src/mul.js'),
  ];
  const api = await served(p);
  const { page, see, audit } = await openBoard(api.link);
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  const at = (index) => page.locator('.heading').getByText(runs[index].id, { exact: true }).waitFor();
  await see('Which way?');
  expect(await page.title()).toBe('(4) pawl');
  await keys('j', 'Enter');
  await at(0);
  await audit();
  await keys('m');
  await page.keyboard.type('Take the left.');
  await keys('Control+Enter');
  await at(1);
  await see('Turns (was 1)');
  await keys('m', 'Control+Enter');
  await at(2);
  await keys('r');
  await page.keyboard.type('Not now');
  await keys('Control+Enter');
  await at(3);
  await keys('a');
  expectOutcome(await api.get(`runs/${runs[3].id}`), 'needs-human');
  await keys('Enter');
  await see('is approved');
  const ended = await Promise.all(runs.map(({ id }) => api.ended(id)));
  expect(ended.map(({ outcome }) => outcome)).toEqual(['met', 'met', 'stopped', 'met']);
  expect([ended[2].reason, asker.prompt(2)]).toEqual([
    expect.stringContaining('Not now'),
    expect.stringContaining('Take the left.'),
  ]);
});

test('on a phone: a loop is fired and paused, and what agents and items say stays text', async () => {
  const p = loopProject();
  const markup = '<img src=x onerror=console.error(1)><script>console.error(2)</script>';
  const body = `${markup} <!-- hidden --> ${'long'.repeat(60)}`;
  const report = `# Found\n\n${markup}\n\n![leak](http://127.0.0.1:9/x.png) [run](javascript:console.error(3))\n\n- [x] done`;
  fs.writeFileSync(
    path.join(p.notes, 'answer'),
    `${markup}\n${JSON.stringify({ type: 'result', value: { report, actions: [{ kind: 'command', body }] } })}\n`,
  );
  const actions = [{ command: `cat > ${p.notes}/sent` }];
  const source = p.source(item('1', { title: markup, url: 'javascript:console.error(4)' }));
  p.loop('triage', { source, agent: p.agent('cat $NOTES/answer'), level: 'assist', actions });
  const { page, see, press, lane, tab, audit } = await openBoard((await served(p)).link, PHONE);
  await page.getByRole('link', { name: 'Loops' }).click();
  await press('Fire');
  await see('1 waiting');
  await page.getByRole('switch', { name: 'Pause everything' }).click();
  await see('No loop starts anything.');
  expect((await p.status('triage')).state).toBe('paused');
  await audit();
  await page.getByRole('link', { name: 'Board' }).click();
  await audit();
  await lane('Needs you').getByText(markup).click();
  await see('[picture: leak]');
  await see(markup, page.locator('.markdown'));
  expect(await page.locator('.agenda pre').textContent()).toBe(body);
  await see(actions[0].command, page.locator('.agenda'));
  expect(await page.locator('main :is(img, script, a[href^=javascript])').count()).toBe(0);
  await audit();
  await tab('Logs');
  await see(markup, page.locator('.log'));
  await press('Approve');
  expect(JSON.parse(await until(() => p.note('sent'), 'the action')).body).toBe(body);
  await page.getByRole('link', { name: 'Loops' }).click();
  await see('Latest report');
  await see('1 accepted');
});

test('a viewer sees features, candidates, screenshots and a long log, and is offered nothing', async () => {
  const p = loopProject({ 'index.html': '<title>Shop</title><h1>Shop</h1>' });
  if (process.env.PAWL_BROWSER) p.env.PAWL_BROWSER = process.env.PAWL_BROWSER;
  const plan = await p.quick(
    p.agent(`${FEATURE}; fix $wanted`),
    '--plan',
    '--planner',
    planner(p, ['add', 'mul', 'neg'].map(featureFixing)).spec,
  );
  const fan = await p.quick(
    p.agent('fix add mul neg; echo way-$PAWL_CANDIDATE > way'),
    '--fanout',
    '2',
    '--review',
    'way',
  );
  const checks = [
    { browser: { start: 'python3 -m http.server $PORT --bind 127.0.0.1', url: '/', ignore: ['favicon'] } },
    QUICK,
  ];
  p.write({
    '../notes/goal.json': JSON.stringify({
      text: 'Mend it',
      checks,
      agent: p.agent('seq 100000; fix add mul neg').spec,
    }),
  });
  const shots = await p.json(['goal', '--file', path.join(p.notes, 'goal.json')]);
  const { viewerLink, url } = await served(p);
  const { page, see, press, tab, audit } = await openBoard(viewerLink);
  await see('read-only');
  await page.goto(`${url}/#/runs/${plan.id}/plan`);
  await see('3 of 3 passed');
  await audit();
  await page.goto(`${url}/#/runs/${fan.id}/candidates`);
  for (const text of ['way-1', 'way-2', 'winner']) await see(text);
  expect(await page.getByText(/^\s*(Approve|Reject|Terminal|New goal)$/).count()).toBe(0);
  await audit();
  await page.goto(`${url}/#/runs/${shots.id}/overview`);
  await page.waitForFunction(
    () => [...document.querySelectorAll('.screenshots img')].filter((image) => image.naturalWidth > 0).length === 2,
  );
  await tab('Turns');
  await see(/99999\s+100000/);
  await press('Beginning');
  await see(/^1\s+2\s+3\s/);
  await audit();
});

test('the page reconnects after a restart of the server, and asks for a token that was revoked', async () => {
  const p = loopProject();
  const first = await served(p);
  const port = ['--port', new URL(first.url).port];
  const { allowRefusals, see, lane, audit } = await openBoard(first.link);
  allowRefusals();
  await see('Live');
  await first.end();
  await see('pawl serve does not answer');
  await p.quick(p.agent('fix add mul neg'));
  const second = await served(p, ...port);
  await see('Make the tests pass', lane('Ready'));
  await p.json(['goal', 'Later', '--check', QUICK, '--agent', 'cmd:true', '--queue']);
  await see('Later', lane('To do'));
  await second.end();
  await served(p, ...port, '--revoke');
  await see('That token is no longer good');
  await audit();
});

test('nothing is approved by typing, or after it has changed unseen', async () => {
  const p = loopProject();
  const agent = p.agent(`${GATE}; fix add mul neg; { echo version-$CALL; seq 900; } > src/billing.js`);
  const run = await begun(p, p.goalArgs(agent, '--check', QUICK));
  const api = await served(p);
  const { page, see, press, lane, tab } = await openBoard(api.link);
  await lane('Running').getByText('Make the tests pass').click();
  await press('Send a note');
  await page.keyboard.type('Leave billing, ');
  run.go();
  await see('version-1');
  await page.keyboard.type('it is a bad idea');
  expect(await page.getByRole('textbox').first().inputValue()).toBe('Leave billing, it is a bad idea');
  await press('Cancel');
  await page.keyboard.type('a a ');

  await tab('Diff');
  await p.json(['resume', run.id, '--note', 'Again']);
  await see('has changed since you opened this page');
  await see('version-2');
  await page.getByRole('button', { name: 'Show more' }).click();
  await page.locator('.diff-code', { hasText: /^900$/ }).waitFor();
  expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
  expectOutcome(await api.get(`runs/${run.id}`), 'needs-human');
  await press('I have looked again');
  await press('Approve');
  await see('pawl apply');
});

test('insights are shown with their charts, lead to a run, and keep what was chosen', async () => {
  const p = loopProject();
  const { link } = await served(p);
  const { page, see, press, audit } = await openBoard(link);
  const open = () => page.getByRole('link', { name: 'Insights' }).click();
  await open();
  await see('No run has ended in this time');
  await audit();

  const failed = await p.quick(p.agent('usage 100 0.5; fix add neg'), '--max-turns', '1');
  const met = await p.quick(p.agent('usage 100 1; fix add mul neg'), '--verifier', p.agent('approve').spec);
  await p.json(['reject', met.id, '--reason', `<img src=x> ${'long'.repeat(40)}`]);
  await p.quick(p.agent('fix add mul neg'));
  await press('7 days');
  await see('$1.50+', page.locator('.headlines'));
  await see('<img src=x>', page.locator('.lists'));
  await page
    .getByRole('img', { name: /failures included \$1\.50/ })
    .locator('.recharts-rectangle')
    .first()
    .waitFor();
  await audit();

  await page.setViewportSize(PHONE.viewport);
  await page.getByRole('link', { name: failed.id }).click();
  await see('Make the tests pass');
  await open();
  await page.getByRole('button', { name: '7 days', pressed: true }).waitFor();
  await press('model');
  await see('unknown', page.getByRole('region', { name: 'Figures by model' }));
  await audit();
});
