// Browser checks that fail before a browser starts. test/real/browser.test.ts has those that need one.
import { describe, expect, test } from 'vitest';
import { project } from '../support/project.ts';

describe('before any agent is called', () => {
  const goal = (p, keys, env = {}) => {
    p.write({ 'goal.json': JSON.stringify({ text: 'Fix it', checks: 'false', agent: 'cmd:true', ...keys }) });
    return p.json(['goal', '--file', 'goal.json'], { env });
  };

  test('a holdout with no browser is check-broken, and says how to get one', async () => {
    const p = project();
    for (const name of ['git', 'mkfifo']) p.link(name);
    const holdouts = { browser: { start: 'true' } };
    const named = await goal(p, { holdouts }, { PAWL_BROWSER: 'no-such-browser' });
    expect(named).toMatchObject({
      outcome: 'check-broken',
      turns: 0,
      reason: expect.stringContaining('no-such-browser'),
    });
    if (process.platform !== 'linux') return;
    expect((await goal(p, { holdouts }, { PATH: p.bin })).reason).toMatch(/apt install chromium.*PAWL_BROWSER/);
  });

  test('steps that are not there are bad input', async () => {
    const run = await goal(project(), { checks: { browser: { start: 'true', steps: 'gone.mjs' } } });
    expect([run.code, run.error.message]).toEqual([
      2,
      expect.stringMatching(/^browser.steps: there is no file .*gone.mjs/),
    ]);
  });
});
