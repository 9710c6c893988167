// Advice on how to work. The verifier and the judge get none of it, so it cannot make them less strict.

import { testId } from '../../core/checks/findings.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { lessonsThatApply } from '../../core/learning/lesson.ts';
import { bullets, section } from './markdown.ts';

function textsToMatch(state: RunState): string[] {
  const { goal, assignment, parent } = state.spec;
  const { judgement, changes } = headOf(state);
  const failures = (judgement?.failures ?? []).flatMap(({ check, test, group, file = '', message }) => [
    check,
    file,
    message,
    testId({ name: test ?? '', group }),
  ]);
  return [parent?.brief ?? assignment?.brief ?? goal.text, ...failures, ...changes.map(({ path }) => path)];
}

export function adviceSections(state: RunState): string[] {
  const { guidance, lessons = [] } = state.spec.goal;
  return [
    section('How to work here', guidance),
    section(
      'Lessons from earlier runs',
      bullets(lessons.length > 0 ? lessonsThatApply(lessons, textsToMatch(state)) : []),
    ),
  ];
}
