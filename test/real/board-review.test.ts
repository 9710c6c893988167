// Reviewing, revising and landing on the board.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { github } from '../support/github/index.ts';
import { landingProject } from '../support/landing.ts';
import { GATE, loopProject } from '../support/loops.ts';
import { project, QUICK, until } from '../support/project.ts';
import { begun } from '../support/team.ts';
import { openBoard } from './support/page.ts';

test('a run goes through line comments, a revision and a landing', { tags: ['smoke'] }, async () => {
  const p = landingProject();
  const run = await p.met('a', 'test -e a.txt', 'seq 30 > a.txt; echo x > b.txt', 'sed -i s/^3$/three/ a.txt');
  const { named } = await served(p, '--token', 'reviewer');
  const { page, see, press, lane, audit } = await openBoard(named[0].link);
  const file = (name) => page.locator('details.file', { hasText: name });
  const comment = async (name, lines, text) => {
    for (const line of lines) await press(`Comment on line ${line}`, file(name));
    await file(name).getByRole('textbox').fill(text);
  };
  await lane('Ready').getByText('Add a').click();
  await comment('a.txt', [4, 2], 'Spell <b>three</b> out');
  await press('Add to the review');
  await comment('a.txt', [25], 'Is this needed?');
  await comment('b.txt', [1], 'Say more');
  await page.reload();
  await see('3 comments not sent');
  await audit();

  await press('Finish the review');
  await press('Send the revision');
  const outcomes = page.locator('li.pair');
  await see('Changed since', outcomes.first());
  await see('three', outcomes.first().locator('.diff-code-insert'));
  await see('Only other lines of the file changed', outcomes.nth(1));
  await see('Nothing changed in this file', outcomes.nth(2));
  expect(run.agent.prompt(2)).toMatch(/a\.txt:2-4:\s+> 2\s+> 3\s+> 4\s+Spell <b>three<\/b> out.*b\.txt:1:/s);
  await audit();

  await press('Land');
  await audit();
  await press('Land', page.getByRole('dialog'));
  await see('It is on main');
  await see('Revised by reviewer · Sent to land by reviewer');
  expect([p.read('a.txt').split('\n')[2], p.subjects()[0]]).toEqual(['three', 'Add a']);
});

test('several runs are landed, discarded, revised and published at once, and the queue is watched', async () => {
  const p = landingProject();
  const gh = await github(p);
  const apple = await p.listed('apple');
  await p.listed('pear', 'true');
  const [, revised] = await Promise.all([p.alone('c'), p.met('d', 'test -e d', 'touch d', 'touch e')]);
  const { page, see, press, lane, audit } = await openBoard((await served(p)).link);
  const act = async (button, names, confirm = button, text = '') => {
    for (const name of names) await page.getByLabel(`Select Add ${name}`, { exact: true }).check();
    await press(button, lane('Ready'));
    if (text) await page.getByRole('dialog').getByRole('textbox').fill(text);
    await press(confirm, page.getByRole('dialog'));
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  await act('Discard', ['c']);
  await see('discarded', lane('Done'));
  await act('Revise', ['d'], 'Revise', 'Also e');
  await see('2 files', lane('Ready'));
  await act('Pull request', ['d'], 'Open');
  await see('Pull request #', lane('Done'));
  expect([gh.pulls.length, revised.agent.prompt(2)]).toEqual([1, expect.stringContaining('Also e')]);

  p.commit({ 'other.txt': 'x\n' });
  p.hold();
  await page.getByLabel('Select all').check();
  await act('Land', []);
  await see('Being checked', lane('Ready'));
  await audit();
  await see('0 of 2 landed', lane('Running'));
  p.release();
  await see('Set aside', lane('Ready'));
  await lane('Done').getByText('Some set aside').click();
  await see('The queue for main');
  await see('conflicts with main');
  await audit();
  expect((await p.json(['show', apple.id])).landed.branch).toBe('main');
});

test('by keyboard, a comment on a running run is a note, and one on a removed line says so', async () => {
  const p = loopProject();
  const agent = p.agent(`case $CALL in 1) fix add;; 2) ${GATE}; fix mul;; *) fix neg;; esac`);
  const run = await begun(p, p.goalArgs(agent, '--check', QUICK));
  const api = await served(p);
  const { page, see } = await openBoard(api.link);
  await page.goto(`${api.url}/#/runs/${run.id}/diff`);
  await page.locator('.line-number').first().waitFor();
  for (const key of ['c', 'ArrowDown', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Why did this go?');
  for (const key of ['Control+Enter', 'm', 'Control+Enter']) await page.keyboard.press(key);
  await see('With the agent');
  run.go();
  await api.ended(run.id);
  expect(agent.prompt(3)).toMatch(/src\/add.js:1, as it was before you removed this:\s+> .*777.*\s+Why did this go\?/);
});

test('concerns come first, and a fault that no test noticed is marked on its line', async () => {
  const tests = (days) =>
    `require('node:test')('due date', () => require('node:assert').equal(require('../loans.js').due(4), ${days}));\n`;
  const p = project(
    { 'loans.js': 'exports.due = (day) => day + 21;\n', 'test/loans.test.js': tests(25) },
    { sample: {} },
  );
  const agent = p.agent(
    `sed -i s/21/28/ loans.js; sed -i s/25/32/ test/loans.test.js; echo 'exports.late = (day) => day > 28;' >> loans.js`,
  );
  const verifier = p.agent(`answer '{"verdict":"approve","concerns":"accepted"}'`);
  await p.goal(agent, '--verifier', verifier.spec);
  const { page, see, lane, audit } = await openBoard((await served(p)).link);
  await lane('Ready').getByText('1 concern').click();
  await see('25', page.getByRole('figure', { name: 'The old expectation' }));
  await see('32', page.getByRole('figure', { name: 'The new expectation' }));
  await see('The verifier accepts it');
  await see('No test noticed', page.locator('tr:has-text("exports.late") + tr'));
  await audit();
});

test('one server runs the loops of two repositories, and a goal takes the defaults of the one chosen', async () => {
  const p = loopProject();
  const other = loopProject();
  const shop = path.join(other.root, 'shop');
  fs.cpSync(other.repo, shop, { recursive: true });
  p.config({ checks: 'first-check', agent: 'cmd:first' });
  other.write({ '../shop/.pawl/config.yaml': 'checks: test -e src/new\nagent: "cmd:touch src/new test/new"\n' });
  p.loop('look', { agent: 'cmd:true' }, 'Look.');
  other.write({
    '../shop/.pawl/loops/look.md': `---\nchecks: []\nagent: ${JSON.stringify(`cmd:echo '{"type":"result","value":{"report":"From the shop"}}'`)}\n---\nLook.\n`,
  });
  const api = await served(p, '.', shop);
  const { page, see, press, lane, audit, allowRefusals } = await openBoard(api.link);
  allowRefusals();
  await page.getByRole('link', { name: 'Loops' }).click();
  await press('Fire', page.getByRole('region', { name: 'look' }).nth(1));
  await see('From the shop');
  await audit();

  await page.getByRole('link', { name: 'Board' }).click();
  await press('New goal');
  await page.getByPlaceholder('first-check').waitFor();
  await page.getByRole('dialog').getByLabel('Repository').selectOption('shop');
  await page.getByPlaceholder('test -e src/new').waitFor();
  await page.getByPlaceholder('cmd:touch src/new test/new').waitFor();
  await page.getByRole('textbox', { name: 'Goal' }).fill('Add two files');
  await page.getByText('Budget and more').click();
  await page.getByLabel('May only change').fill('src/, test/');
  await page.getByLabel('Most dollars').fill('lots');
  await page.keyboard.press('Escape');
  await page.reload();
  await press('New goal');
  await press('Start');
  await see(/^Dollars: /, page.getByRole('alert'));
  await page.getByLabel('Most dollars').fill('');
  await press('Start');
  await see('2 files', lane('Ready'));
  await press('New goal');
  expect(await page.getByRole('textbox', { name: 'Goal' }).inputValue()).toBe('');
});

test('the browser is told of a run that becomes ready while the page is not in front', async () => {
  const p = loopProject();
  await p.quick(p.agent('fix add mul neg'));
  const { page, press, lane, see } = await openBoard((await served(p)).link);
  await see('Make the tests pass', lane('Ready'));
  // A browser without a screen shows no notification, so its class is replaced by one that records them.
  await page.evaluate(() => {
    window.told = [];
    window.Notification = class {
      static permission = 'granted';
      static requestPermission = async () => 'granted';
      constructor(title) {
        window.told.push(title);
      }
    };
    document.hasFocus = () => false;
  });
  await press('Notifications');
  await p.json(['goal', 'Later', '--check', QUICK, '--agent', p.agent('fix add mul neg').spec]);
  await until(() => page.evaluate(() => window.told.length), 'a notification');
  expect(await page.evaluate(() => window.told)).toEqual(['Ready to land: Later']);
});
