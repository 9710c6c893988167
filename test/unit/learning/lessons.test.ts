import { expect, test } from 'vitest';
import { NO_MESSAGE } from '../../../src/core/checks/findings.ts';
import { failureModesAtStart } from '../../../src/core/learning/insights/failure-modes.ts';
import { formatLesson, lessonsThatApply, lessonText, parseLessons } from '../../../src/core/learning/lesson.ts';
import { proposeLessons } from '../../../src/core/learning/propose-lessons.ts';

test.each([
  '[when: db/*.sql] Go on.',
  'Go on [when: db/*.sql].',
  'Go on. [When : db/*.sql].',
  'Go on. [when: `db/*.sql`]',
  'Go on. [when: "db/*.sql"]',
  'Go on. [when: db/\\*.sql]',
  'Go on. [when: db/**/*.sql]',
  'Go on. [when: `*.prisma`, `*.sql`]',
  'Go on. [when: db/[id].sql]',
])('%s applies where it says, and nowhere else', (entry) => {
  const lessons = parseLessons(`- ${entry}`);
  expect(['db/[id].sql', 'src/a.js'].map((path) => lessonsThatApply(lessons, [path]))).toEqual([['Go on.'], []]);
});

test('rules and code blocks hold no lessons, and quoted code no tag or comment', () => {
  const file = '- Write `[when: x]` or `<!--`.\n---\n* * *\n~~~\n- no\n~~~\n- Two.\n';
  expect(parseLessons(file).map(formatLesson)).toEqual(['- Write `[when: x]` or `<!--`.', '- Two.']);
});

test.each(['[when:: x]', '[loop\u0007: x]', '<!--- x'])(
  '%j from a check does not become a tag or a comment',
  (said) => {
    const lesson = { text: lessonText(`A ${said}`), when: [], loops: [], runs: ['k3f9'] };
    expect(parseLessons(formatLesson(lesson))).toEqual([lesson]);
  },
);

test('a lesson about a test with a time in its name applies to its next failure', () => {
  const traces = ['12ms', '34ms'].map((id) => {
    const failures = [{ check: 't', kind: 'test', test: `ends in ${id}, or so`, message: NO_MESSAGE }];
    return { id, flaky: [], troubles: failureModesAtStart({ work: { checkpoints: [{ judgement: { failures } }] } }) };
  });
  const lessons = parseLessons(proposeLessons(traces).map(formatLesson).join('\n'));
  expect(lessonsThatApply(lessons, ['ends in 56ms, or so'])).toEqual([expect.stringContaining('left failing. Run')]);
});
