// Decisions on the board that could lose work, hit the wrong run, or lead nowhere.
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { landingProject } from '../support/landing.ts';
import { item, loopProject } from '../support/loops.ts';
import { expectOutcome, QUICK, until } from '../support/project.ts';
import { openBoard } from './support/page.ts';

async function openRun(p, id, tab = '') {
  const api = await served(p);
  const board = await openBoard(api.link);
  await board.page.goto(`${api.url}/#/runs/${id}/${tab}`);
  const shell = async (line) => {
    await board.tab('Terminal');
    await board.press('Open a shell');
    await board.page.locator('.screen [data-ready]').waitFor();
    await board.page.keyboard.type(`${line}\n`);
  };
  return { ...board, api, shell };
}

test('handing back warns of an open editor, and its swap file is not committed', async () => {
  const p = loopProject();
  const { id } = await p.quick(p.agent('fix add'), '--max-turns', '1');
  const { page, see, press, api, shell, allowRefusals } = await openRun(p, id);
  allowRefusals();
  await shell('sed -i s/777/1/ src/*.js; vim src/add.js');
  await see('"src/add.js"');
  await page.keyboard.type('iunsaved');
  await see('unsaved');
  await press('Hand back');
  await see('The terminal still has vim open');
  expect((await api.get(`runs/${id}`)).card.asks).toBe('takeover');
  await press('End it anyway');
  await see('pawl apply');
  expect((await api.ended(id)).files).toEqual(['src/add.js', 'src/mul.js', 'src/neg.js']);
});

test.each([
  ['Hand back', /cost budget ran out.*The checks pass on a person’s edits/],
  ['Stop', /stopped from the board.*The checks pass on a person’s edits/],
])('an edit by hand in a run that is out of dollars is checked and shown after %s', async (button, reason) => {
  const p = loopProject();
  const { id } = await p.quick(p.agent('usage 10 2'), '--max-cost', '1', '--verifier', p.agent('approve').spec);
  const { see, press, tab, shell } = await openRun(p, id);
  await shell('sed -i s/777/123/ src/*.js; echo done-$((6 * 7))');
  await see('done-42');
  await press(button);
  if (button === 'Stop') await press('Yes, stop it');
  await see(reason);
  await tab('Diff');
  await see('123');
  await tab('Turns');
  await see('A person’s edit');
});

test('a double click dismisses one run, and stops none', async () => {
  const p = loopProject();
  const first = await p.quick(p.agent('true'), '--max-turns', '1');
  const second = await p.quick(p.agent('true'), '--max-turns', '1');
  const queued = await p.quick(p.agent('true'), '--queue');
  const { page, see, api } = await openRun(p, first.id);
  const clickTwice = async (name) => {
    const button = page.getByRole('button', { name, exact: true });
    await button.click({ trial: true });
    const { x, y } = await button.boundingBox();
    for (const wait of [350, 1500]) {
      await page.mouse.click(x + 20, y + 10);
      await page.waitForTimeout(wait);
    }
  };
  await clickTwice('Dismiss');
  await see(first.id, page.locator('.heading'));
  await page.goto(`${api.url}/#/runs/${queued.id}`);
  await clickTwice('Drop');
  const runs = await Promise.all([first, second, queued].map(({ id }) => api.get(`runs/${id}`)));
  expect(runs.map(({ opinion, state }) => opinion ?? state)).toEqual(['rejected', undefined, 'queued']);
});

test('a push whose branch has moved is called that, and is built again with no wasted turn', async () => {
  const p = landingProject();
  p.origin();
  const revision = p.tip('main');
  const agent = p.agent('touch fix.txt');
  p.loop(
    'fix',
    p.fixer(agent, p.source(item('1', { branch: 'main', revision })), { level: 'assist', checks: ['./suite.sh'] }),
  );
  const [{ id }] = (await p.fire('fix')).runs;
  const moved = p.pushOther('main');
  const { page, see, press, api, audit } = await openRun(p, id);
  await press('Approve');
  await see('Branch moved');
  expect(await page.getByRole('textbox').count()).toBe(0);
  expect((await api.post(`runs/${id}/resume`, { note: 'Go on' })).value.error.message).toContain('pawl fire fix');
  await audit();
  await press('Build it again');
  await until(
    async () => (await api.get('runs')).some(({ base, approval }) => base === moved && approval),
    'a new run',
  );
  expect(agent.calls()).toBe(2);
});

test('a rejection that was written while someone else approved is refused, and its text outlives a reload', async () => {
  const p = loopProject();
  const { id } = await p.quick(p.agent('fix add mul neg'), '--review', 'src/add.js');
  const { page, see, press, allowRefusals } = await openRun(p, id);
  allowRefusals();
  await press('Reject');
  await page.keyboard.type('Not now');
  await page.keyboard.press('Escape');
  await page.reload();
  await see('Not now', page.locator('form'));
  await p.json(['approve', id]);
  await see('pawl apply');
  await page.getByRole('textbox').press('Control+Enter');
  await see('has changed since you saw it');
  expect((await p.json(['show', id])).opinion).toBe('accepted');
});

test('going on is refused with a budget below what is spent, or with no answer, and a card shows a long question', async () => {
  const p = loopProject();
  const poor = await p.quick(p.agent('usage 10 2'), '--max-cost', '1');
  const question = `${'I have read the code, and it rounds in two ways. '.repeat(8)}Which one is meant? I wait.`;
  const asking = await p.quick(p.agent(`answer '{"blocked":"${question}"}'`));
  const { page, see, press, lane, api, allowRefusals } = await openRun(p, poor.id);
  allowRefusals();
  await page.getByLabel('Dollars').fill('1.5');
  await press('Raise the budget and go on');
  await see('The budget is a total');
  await page.getByRole('link', { name: 'Board' }).first().click();
  await lane('Needs you').getByText('Which one is meant?', { exact: true }).click();
  await page.getByLabel('Your answer').fill(' ');
  await press('Answer and go on');
  await see('the answer is empty');
  for (const { id, updatedAt } of [poor, asking]) expect((await api.get(`runs/${id}`)).updatedAt).toBe(updatedAt);
});

test('Turns has a row for a rollback, an edit outside the scope and a crash', async () => {
  const p = loopProject();
  const agent = p.agent(
    'case $CALL in 1) fix add;; 2) echo x > notes.md;; 3|4) cp src/mul.js src/add.js;; *) heartbeat in;; esac',
  );
  const run = p.start(p.goalArgs(agent, '--check', QUICK, '--allow', 'src/', '--patience', '9'));
  await until(() => p.note('in'), 'the last turn');
  run.child.kill('SIGKILL');
  const [{ id }] = await p.json(['runs']);
  const { page, see, audit } = await openRun(p, id, 'turns');
  await see('interrupted', page.locator('.call').last());
  const rows = await page.locator('.call > summary').allInnerTexts();
  expect(rows.join('|')).toMatch(/Turn 2[^|]*outside the scope undone.*\|Rolled back to turn \d\|Turn 5/s);
  expect(rows.join()).not.toMatch(/at work|no change[^|]*scope/);
  await audit();
  expectOutcome(await p.json(['stop', id]), 'stopped');
});
