import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { MANIFESTS } from '../../../src/agents/manifests.ts';
import { readVariant } from '../../../src/config/loop/variant.ts';
import { fold } from '../../../src/core/run/fold.ts';
import { assessGain, readProposal } from '../../../src/core/run/kinds/experiment/change.ts';
import { buildReplay } from '../../../src/core/run/kinds/experiment/replay.ts';
import { trialResult } from '../../../src/core/run/kinds/experiment/trial.ts';
import { experimentWarnings, tooFewTrials } from '../../../src/core/run/kinds/experiment/warnings.ts';
import { prepareOffer } from '../../../src/runs/steps/experiment/edit-config.ts';
import { tempFolder } from '../../support/project.ts';
import { world } from '../../support/world.ts';

test.each([
  [1, 3, 4],
  [1, 4, undefined],
  [2, 2, 3],
  [3, 2, undefined],
  [5, 1, 2],
  [6, 1, undefined],
])('%i cases and %i repeats need the repeats to be %s', (cases, repeats, needed) => {
  expect(tooFewTrials(cases, repeats)).toEqual(needed && expect.stringContaining(`takes ${needed} repeats`));
});

test.each([
  [{}, {}, []],
  [{}, { usage: { tokens: 1, costUsd: 3 } }, ['about $24.00, and the budget is $20.00']],
  [{}, { usage: { tokens: 200, costUsd: null } }, ['tokens']],
  [{}, { goal: { checks: [{ stage: 'live' }], sandbox: {} } }, ['live checks']],
  [{}, { goal: { checks: [] } }, ['could look up later work']],
  [{ sandbox: true }, { goal: { checks: [] } }, []],
  [{ tuning: {} }, {}, ['could look up later work']],
])('an experiment %j of a case %j warns of %j', (experiment, past, said) => {
  const run = { goal: { checks: [], sandbox: {} }, usage: { tokens: 1, costUsd: 1 }, ...past };
  expect(experimentWarnings({ repeats: 4, ...experiment }, [run], { tokens: 1000, costUsd: 20 })).toEqual(
    said.map((words) => expect.stringContaining(words)),
  );
});

test.each([
  [
    { tokens: 5, costUsd: 1 },
    { tokens: 12, costUsd: 3 },
  ],
  [{ tokens: 5 }, { tokens: 12, costUsd: null }],
  [{}, { tokens: null, costUsd: null }],
])('a trial in which one of two agents reports %j has used %j', (spend, usage) => {
  const moves = [
    { tests: 'a+ b-', spend: [spend] },
    { tests: 'a+ b+', spend: [{ tokens: 7, costUsd: 2 }] },
  ];
  expect(trialResult({}, fold(world('a- b-', moves).entries))).toMatchObject({ result: 'passed', usage });
});

test('what people asked for is replayed as work, though the checks pass at the start', () => {
  const asked = { job: 'edit', level: 'auto', items: [], permits: [], asks: true, optional: true };
  const state = fold(world('a+', [], { order: asked }).entries);
  const { order } = buildReplay(state, state, {});
  expect(trialResult({}, fold(world('a+', ['a+ b+'], { order }).entries)).result).toBe('passed');
});

test.each([
  ['ladder', 'costUsd', true],
  ['ladder', 'tokens', false],
  ['prompt', 'tokens', true],
])('a %s that halves the %s is a gain: %s', (kind, unit, real) => {
  const side = { passed: 9, [unit]: { value: 2 } };
  const cases = Array(3).fill({ trials: 3, baseline: 3, candidate: 3 });
  const evaluation = { cases, baseline: side, candidate: side, cost: { value: -1, verdict: 'better', unit } };
  expect(assessGain(evaluation, kind).real).toBe(real);
});

test.each([
  ['claude:opus', 'claude:haiku', true],
  ['claude', 'codex', false],
  ['opencode:ours/big', 'opencode:ours/small', true],
  ['opencode:ours/big', 'opencode:theirs/big', false],
  ['opencode', 'opencode:theirs/big', false],
])('from %s a proposer may move to %s: %s', (present, spec, may) => {
  const tuning = { present: { agent: [present] }, agents: [] };
  expect('change' in readProposal({ kind: 'ladder', agents: [spec] }, tuning, String, MANIFESTS)).toBe(may);
});

test('a lesson is refused where lessons are off', () => {
  expect(readProposal({ kind: 'lesson', text: 'x' }, { file: 'f', lessonsOff: true }, String, MANIFESTS)).toEqual({
    error: 'f switches lessons off.',
  });
});

test('a ladder for the configuration never changes a loop’s verifier', async () => {
  const checkout = tempFolder();
  fs.mkdirSync(path.join(checkout, '.pawl/loops'), { recursive: true });
  fs.writeFileSync(path.join(checkout, '.pawl/config.yaml'), 'agent: acp:fair\n');
  const offer = (keys) => {
    fs.writeFileSync(path.join(checkout, '.pawl/loops/strict.md'), `---\n${keys}\n---\nWork.\n`);
    const tuning = { file: '.pawl/config.yaml', present: { agent: ['acp:fair'] } };
    return prepareOffer(checkout, tuning, { kind: 'ladder', agents: ['cmd:weak'] }, { PATH: '/usr/bin:/bin' });
  };
  await expect(offer('agent: acp:strong')).rejects.toThrow('the verifier of the loop strict');
  expect((await offer('agent: acp:strong\nverifier: acp:strong')).patch).toContain('+verifier: ["acp:fair"]');
});

test.each(['', '# agent: codex\n'])('the configuration %j is refused before it is paid for', (text) => {
  const cwd = tempFolder();
  fs.writeFileSync(path.join(cwd, 'next.yaml'), text);
  expect(() => readVariant({ file: 'next.yaml', locate: String }, { cwd, checkout: cwd })).toThrow('sets nothing');
});
