// The default cap on a loop's dollars.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { recorded } from '../agents/fixtures/replay.ts';
import { item, loopProject, REPORT } from '../support/loops.ts';

const ITEMS = ['1', '2', '3'].map((id) => item(id));

test.each([undefined, { tokens: '5M' }])('ends the turn that passes 20 dollars, with daily: %j', async (daily) => {
  const p = loopProject();
  const agent = p.agent(`usage 10 15; [ $CALL = 1 ] || sleep 600; ${REPORT}`);
  p.loop('look', { source: p.source(...ITEMS), agent, daily });
  expect((await p.json(['cost'])).loops[0].worst.costUsd).toBe(20);
  const { runs, skipped } = await p.fire('look');
  expect(runs.map(({ outcome }) => outcome)).toEqual(['reported', 'over-budget']);
  expect(skipped).toEqual([{ item: '3', reason: expect.stringContaining('$30.00 of $20.00') }]);
});

test('gives way to the loop’s own', async () => {
  const p = loopProject();
  p.loop('look', { source: p.source(...ITEMS), agent: p.agent(`usage 10 15; ${REPORT}`), daily: { cost: 50 } });
  expect(await p.outcomes('look')).toEqual(['reported', 'reported', 'reported']);
});

test.each([
  [undefined, 3],
  [20, 2],
])('under a subscription, with a cap of %s of its own, a loop starts %i runs', async (cost, runs) => {
  const p = loopProject();
  const result = { ...recorded('claude-work').at(-1), total_cost_usd: 15, structured_output: { report: 'Fine.' } };
  fs.writeFileSync(path.join(p.notes, 'result'), `${JSON.stringify(result)}\n`);
  const script = `#!/bin/sh\ncase "$*" in *'auth status'*) echo '{"authMethod":"claude.ai"}';; *) cat ${p.notes}/result;; esac\n`;
  fs.writeFileSync(path.join(p.bin, 'claude'), script, { mode: 0o755 });
  p.loop('look', { source: p.source(...ITEMS), agent: 'claude', daily: { cost } });
  expect(await p.outcomes('look')).toHaveLength(runs);
  expect((await p.status('look')).daily.costUsd).toBe(cost);
});
