import { expect, test } from 'vitest';
import { turnAnswer, withoutMessage } from '../../../src/agents/shared/turn-answer.ts';
import { keepsSeparator } from '../../../src/core/git/conflicts.ts';
import { messageFromText } from '../../../src/core/git/message.ts';
import { isBranchName, toBranchName } from '../../../src/core/loops/item.ts';

test.each([
  ['Fix add.', 'Fix add'],
  [`Bug: ${'word '.repeat(13)}e.g. this one`, expect.stringMatching(/^Bug: word word/)],
  [`Use a map, e.g. ${'word '.repeat(13)}end`, expect.stringMatching(/^Use a map, e\.g\. word/)],
  ['# Fix add\n\nIt subtracts.', 'Fix add\n\nIt subtracts.'],
  [`Fix add. ${'word '.repeat(20)}end`, `Fix add\n\n${'word '.repeat(14).trim()}\n${'word '.repeat(6)}end`],
  [`${'word '.repeat(20)}end`, `${'word '.repeat(14).trim()}\n\n${'word '.repeat(14).trim()}\n${'word '.repeat(6)}end`],
])('the goal %j is a whole message', (goal, message) => {
  expect(messageFromText(goal)).toEqual(message);
});

test('a model’s message is read from its tags, beside a question and apart from its note', () => {
  const said = 'I use `<commit-message>` tags.\n<commit-message>\nfix: a\n\nWhy.\n</commit-message>\nBLOCKED: Which?';
  expect(turnAnswer(said)).toEqual([{ type: 'answer', value: { blocked: 'Which?', message: 'fix: a\n\nWhy.\n' } }]);
  expect(withoutMessage(said)).toBe('I use `<commit-message>` tags.\n\nBLOCKED: Which?');
});

test('a file’s own line of equal signs is no conflict marker', () => {
  const marked = 'Heading\n=======\n<<<<<<< a\none\n=======\ntwo\n>>>>>>> b\n';
  expect(keepsSeparator(marked, 'Heading\n=======\none\ntwo\n')).toBe(false);
  expect(keepsSeparator(marked, 'Heading\n=======\none\n=======\ntwo\n')).toBe(true);
});

test.each([
  ['fix/SHOP-1', 'fix/SHOP-1'],
  ['fix/$(rm -rf) `x`', 'fix/rm-rf-x'],
  ['--force', 'force'],
  ['a/../b.lock/@{1}', 'a/b-lock/1'],
  ['fix/größe', 'fix/größe'],
  ['...', 'item'],
])('%j becomes the branch %s', (text, name) => {
  expect([toBranchName(text), isBranchName(name)]).toEqual([name, true]);
});
