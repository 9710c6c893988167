// The board's Loops and Insights pages, and its sign-in.
import { expect, test } from 'vitest';
import { served } from '../support/api.ts';
import { item, loopProject, REPORT } from '../support/loops.ts';
import { openBoard } from './support/page.ts';

async function openLoops(p, options, ...flags) {
  const api = await served(p, ...flags);
  const board = await openBoard(api.link, options);
  await board.page.getByRole('link', { name: 'Loops' }).click();
  return { ...board, api };
}

test('a loop that has dropped stays at its level after a pause, until it is given the level back', async () => {
  const p = loopProject();
  p.origin('topic1', 'topic2');
  const items = ['1', '2'].map((id) => item(id, { branch: `topic${id}` }));
  p.loop('fix', p.fixer(p.agent('fix add mul neg'), p.source(...items)));
  for (const { id } of (await p.fire('fix')).runs) await p.json(['reject', id]);
  const { see, press } = await openLoops(p);
  await press('Pause');
  await press('Unpause');
  await see('Unpaused by operator');
  expect(await p.status('fix')).toMatchObject({ state: 'active', level: 'assist' });
  await press('Give auto back');
  await see(/^auto$/);
});

test('a broken loop file or settings file is shown with its line, also while all is paused', async () => {
  const p = loopProject();
  p.loop('look', { agent: p.agent(REPORT) }, 'Look.');
  const { page, see, press, audit } = await openLoops(p);
  await see('active');
  p.loop('look', { agent: p.agent(REPORT), levle: 'auto' }, 'Look.');
  await see(/^broken$/);
  await press('Fire');
  await see('Nothing urgent.');
  await page.getByRole('switch').click();
  await see('paused', page.getByRole('navigation'));
  await see(/look\.md:3: .*levle.*last good version stays in force/s);
  p.write({ '.pawl/config.yaml': 'agnet: x\n' });
  await see(/config\.yaml:1: .*agnet/);
  await audit();
});

test('the figures are those of pawl loops, and a page that stays open sees an expiry and a new day', async () => {
  const p = loopProject();
  p.config({ daily: { runs: 5 }, timezone: 'Etc/GMT+12' });
  p.loop('look', { agent: p.agent(`usage 500; ${REPORT}`), on: { every: '2h' }, daily: { cost: 3 } }, 'Look.');
  await p.json(['tick']);
  const { page, see } = await openLoops(p);
  const loop = page.getByRole('region', { name: 'look' });
  await see('1 of 5 runs');
  await see('1 run, 0 accepted', loop);
  expect(await loop.innerText()).not.toContain('$0.00');
  expect((await p.pawl(['loops'])).stdout).toMatch(/1 run, 0 accepted.*1 of 5 runs/s);

  // The clock of this zone is 26 hours ahead, so its day is always another.
  p.config({ daily: { runs: 5 }, timezone: 'Etc/GMT-14' });
  await see('0 of 5 runs');
  p.loop('brief', { agent: 'cmd:true', expires: new Date(Date.now() + 8000).toISOString() }, 'Look.');
  await see('active', page.getByRole('region', { name: 'brief' }));
  await see(/^expired$/);

  const { nextFireAt } = await p.status('look');
  await page.clock.setFixedTime(Date.parse(nextFireAt) - 119 * 60_000);
  await see('in 1h59m', loop);
});

test('a report is judged beside it, a long one is folded, and its table scrolls on a small phone', async () => {
  const p = loopProject();
  const row = '| Repository | Description | Responsible | Consequences | Recommendation |\\n';
  const report = `${row}|-|-|-|-|-|\\n${row}\\n${'A finding.\\n\\n'.repeat(20)}The end.`;
  const agent = p.agent(`((CALL > 3)) || exit 1; answer '{"report":"${report}"}'`);
  p.loop('look', { agent }, 'Look.');
  const [failed] = (await p.fire('look')).runs;
  const [earlier] = (await p.fire('look')).runs;
  const { page, see, press, audit } = await openLoops(p, { viewport: { width: 320, height: 700 } });
  await press('Accept');
  await see('1 accepted');
  await press('Fire');
  await press('Reject');
  await page.getByLabel('Why').fill('Too long');
  await press('Reject');
  await see('1 rejected');
  for (const { id } of [failed, earlier]) await page.getByRole('link', { name: id }).waitFor();
  const height = async (selector) => (await page.locator(selector).first().boundingBox()).height;
  expect([await height('.folded'), await height('th')]).toEqual([220, expect.toSatisfy((pixels) => pixels < 40)]);
  await press('Show all of it');
  await audit();

  await page.getByRole('link', { name: 'Board' }).click();
  await page.locator('.lanes').waitFor();
  const buttons = page.locator('.lane-choice button');
  expect(await buttons.evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length)).toBe(0);
  await audit();
});

test('errors clear when the server is back, and a new read-only link replaces a revoked token', async () => {
  const p = loopProject();
  p.loop('look', { agent: p.agent(REPORT) }, 'Look.');
  const { page, see, press, api, allowRefusals } = await openLoops(p);
  allowRefusals();
  const port = ['--port', new URL(api.url).port];
  const restartAfter = async (server, act, ...flags) => {
    await server.end();
    await act();
    await page.getByRole('alert').waitFor();
    const next = await served(p, ...port, ...flags);
    await page.getByRole('alert').waitFor({ state: 'detached', timeout: 15_000 });
    return next;
  };
  await see('active');
  const second = await restartAfter(api, () => press('Fire'));
  const third = await restartAfter(second, () => page.getByRole('link', { name: 'Insights' }).click());
  await third.end();

  const { viewerLink, url } = await served(p, ...port, '--revoke');
  await page.goto(viewerLink);
  await see('Live');
  await see('read-only');
  const tab = await page.context().newPage();
  await tab.goto(url);
  await see('read-only', tab);
});

test('agents that differ only in their arguments are told apart', async () => {
  const p = loopProject();
  const { spec } = p.agent('fix add mul neg');
  for (const mode of ['fast', 'slow']) await p.quick({ spec: `${spec} --mode ${mode}` });
  const { page, see } = await openBoard((await served(p)).link);
  await page.getByRole('link', { name: 'Insights' }).click();
  for (const name of ['agent.sh fast', 'agent.sh slow']) await see(name);
});
