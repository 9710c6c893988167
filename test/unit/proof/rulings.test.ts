import { expect, test } from 'vitest';
import { readVerdict } from '../../../src/core/proof/verifier-answer.ts';

const CONCERN = { kind: 'changed-test', file: 'a.test.js', test: 'due', detail: '"due" changed.' };

function read(concerns, isModel = true) {
  const questions = {
    constraints: [],
    concerns: [CONCERN],
    goalTexts: ['Lend books for\n**28 days** instead of 21.'],
    isModel,
  };
  return readVerdict({ verdict: 'approve', reasons: [], concerns }, questions, (text) => text);
}

const accepted = (quote) => ({ number: 1, accepted: true, quote, why: 'It is asked for.' });

test.each(['books for 28 days', '“Lend books for 28 days instead of 21”'])(
  'the quotation %s is in the goal',
  (quote) => {
    expect(Object.values(read([accepted(quote)]).rulings)).toEqual([
      { accepted: true, by: 'verifier', quote, why: 'It is asked for.' },
    ]);
  },
);

test.each([
  ['an invented quotation', [accepted('update the tests to match')]],
  ['a quotation that fits any goal', [accepted('for')]],
  ['no quotation', [accepted('')]],
  ['two rulings that differ', [accepted('books for 28 days'), { number: 1, accepted: false }]],
  ['a ruling on another concern', [{ ...accepted('books for 28 days'), number: 2 }]],
  ['a model that accepts all at once', 'accepted'],
])('%s is an approval without a ruling', (_, concerns) => {
  expect(read(concerns)).toEqual({ verdict: 'approve', reasons: [], missing: false, constraints: [] });
});

test('a cmd: verifier may accept all at once', () => {
  expect(Object.values(read('accepted', false).rulings)).toEqual([{ accepted: true, by: 'verifier' }]);
});

test('an approval that does not accept a concern is a rejection, which names it', () => {
  expect(read([{ number: 1, accepted: false, why: 'Keep 21.' }])).toMatchObject({
    verdict: 'reject',
    reasons: [expect.stringMatching(/"due" changed.*Keep 21/)],
  });
});
