import { expect, test } from 'vitest';
import { finalAnswer } from '../../../src/agents/shared/answer.ts';

test.each([
  ['{"a":1}', { a: 1 }],
  ['Here it is.\n```json\n{\n"a": [\n{"b":2}\n]\n}\n```\n', { a: [{ b: 2 }] }],
  ['The change prints\n{"a":1}\nwhich is wrong.', undefined],
  ['The change prints {"a":1}', undefined],
])('the final message %j answers %j', (message, value) => {
  expect(finalAnswer({ answerSchema: {} }, message)).toEqual(value ? [{ type: 'answer', value }] : []);
});

test('an earlier answer is passed on too, so that two which disagree can be seen', () => {
  const events = finalAnswer({ answerSchema: {} }, '{"a":1}\nOn second thoughts:\n{"a":2}');
  expect(events.map(({ value }) => value)).toEqual([{ a: 1 }, { a: 2 }]);
});
