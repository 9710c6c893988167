// One bad item, delivery or answer costs only itself.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { finalAnswer } from '../../src/agents/shared/answer.ts';
import { isTooDeep } from '../../src/core/shared/nesting.ts';
import { served } from '../support/api.ts';
import { item, loopProject, REPORT } from '../support/loops.ts';
import { QUICK } from '../support/project.ts';

const nested = (levels: number) => `${'['.repeat(levels)}${']'.repeat(levels)}`;
const DEEP = nested(100_000);

test('100 levels are not too deep, and 101 are', () => {
  expect([100, 101].map((levels) => isTooDeep(JSON.parse(nested(levels))))).toEqual([false, true]);
});

test('a source’s bad items are skipped by name, and the others run', async () => {
  const p = loopProject();
  const lines = [
    `{"id":"deep","title":"t","x":${DEEP}}`,
    `{"id":"deep body","title":"t","body":{"x":${DEEP}}}`,
    JSON.stringify(item('huge', { x: 'x'.repeat(2e6) })),
    '{"title":"no id"}',
    JSON.stringify(item('odd', { x: `\0 \ud800 ${'x'.repeat(900_000)}` })),
    JSON.stringify(item('fine', { x: JSON.parse(nested(99)) })),
  ];
  fs.writeFileSync(path.join(p.notes, 'items'), lines.join('\n'));
  const source = { command: `cat ${p.notes}/items` };
  p.origin();
  p.loop('fix', p.fixer(p.agent('fix add mul neg'), source, { level: 'assist', branch: 'main' }), '{{ item.data.x }}');
  const { runs, skipped, stderr } = await p.fire('fix');
  expect(
    runs?.map(({ items }) => items[0].id),
    stderr,
  ).toEqual(['odd', 'fine']);
  expect(skipped).toEqual([
    { item: 'deep', reason: expect.stringContaining('line 1 is nested deeper than 100 levels') },
    { item: 'deep body', reason: expect.stringContaining('line 2 is nested deeper than 100 levels') },
    { item: 'huge', reason: expect.stringContaining('more than 1000000 characters') },
    { item: 'line 4', reason: expect.stringContaining('has no "id"') },
  ]);
});

test('a delivery that is too deep is refused, and the next is taken', async () => {
  const p = loopProject();
  p.loop('hook', { on: { webhook: { secretEnv: 'HOOK' } }, agent: p.agent(REPORT) });
  const { post } = await p.serve({ env: { HOOK: 'made-up' } });
  expect([await post('hook', 'a', DEEP), await post('hook', 'b', nested(100))]).toEqual([400, 202]);
});

test('a request that is too deep is refused by its key', async () => {
  const api = await served(loopProject());
  const { status, value } = await api.post('runs', `{"text":"Fix it","deny":${DEEP}}`);
  expect([status, value.error.message]).toEqual([400, expect.stringMatching(/^deny: .*100 levels/)]);
});

test.each([
  ['deep', `{"verdict":"approve","x":${DEEP}}`, 'deeper than 100 levels'],
  ['long', `{"verdict":"approve","x":"${'x'.repeat(5e6)}"}`, 'longer than 4 MB'],
])('an answer that is too %s is no answer, and the run says why', async (_, answer, why) => {
  const p = loopProject();
  fs.writeFileSync(path.join(p.notes, 'answer'), `{"type":"result","value":${answer}}\n`);
  const verifier = p.agent('if [ $CALL = 1 ]; then cat $NOTES/answer; else approve; fi');
  const run = await p.goal(p.agent('fix add mul neg'), '--check', QUICK, '--verifier', verifier.spec);
  expect(run).toMatchObject({ outcome: 'met', warnings: [expect.stringContaining(why)] });
  expect(verifier.calls()).toBe(2);
});

test('a final message that is too deep is no answer', () => {
  expect(finalAnswer({ answerSchema: {} }, `{"x":${DEEP}}`)).toEqual([
    { type: 'warning', text: expect.stringContaining('deeper than 100 levels') },
  ]);
});
