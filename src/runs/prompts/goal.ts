// The parts of a prompt that state the goal. Holdouts appear in none of them.

import { resultFor } from '../../core/checks/result.ts';
import { hasUnreproducedFailure } from '../../core/forge/ci/reproduction.ts';
import { describeBrowserCheck } from '../../core/goal/browser.ts';
import type { RunState } from '../../core/journal/state.ts';
import { splitMemory } from '../../core/loops/history/memory.ts';
import { untrustedMarker } from '../../core/loops/template.ts';
import { count, formatDuration } from '../../core/shared/units.ts';
import { bullets, section } from './markdown.ts';
import { describeMetricRule } from './metrics.ts';

const NOTE_CHARACTERS = 160_000;

/** Pass an empty `memory` for a reviewer, which must not see the loop's earlier runs. */
export function goalSections(state: RunState, memory = state.spec.assignment?.loop?.memory ?? ''): string[] {
  const { goal, assignment, parent } = state.spec;
  const { notes, agentNotes } = state.steering;
  const unseen =
    assignment?.job === 'edit' &&
    hasUnreproducedFailure(state) &&
    'CI has a failure that the checks here do not show. It is no part of this goal, and no change may guess at it. The goal is only the rest: what collaborators ask for, and what fails here.';
  return [
    section('Goal', parent?.brief ?? assignment?.brief ?? goal.text, unseen),
    section('Acceptance criteria', bullets(goal.criteria.map(({ id, text }) => `${id}: ${text}`))),
    section('Constraints', goal.constraints.map((constraint, at) => `${at + 1}. ${constraint}`).join('\n')),
    section('Notes from the person who set the goal', noteList(notes.filter((_, at) => !agentNotes.includes(at)))),
    section('Notes from the agent that started this work', noteList(notes.filter((_, at) => agentNotes.includes(at)))),
    memorySection(memory),
  ];
}

/** The latest notes that fit. */
function noteList(notes: readonly string[]): string {
  let room = NOTE_CHARACTERS;
  const skipped =
    1 +
    notes.findLastIndex((note) => {
      room -= note.length;
      return room < 0;
    });
  return bullets([skipped > 0 && `${count(skipped, 'earlier note')} did not fit here.`, ...notes.slice(skipped)]);
}

function memorySection(memory: string): string {
  const { notes, runs } = splitMemory(memory);
  const { mark, warning } = untrustedMarker(runs);
  return section('This loop’s memory', notes, runs && `Its last runs:\n\n${mark(runs)}\n\n${warning}`);
}

export function checkList(state: RunState): string {
  const { goal, origin } = state.spec;
  const { baseline = [] } = state.work;
  const checks = goal.checks.map(({ run, name, held, judgement, browser }, at) => {
    if (held) return false;
    const ms = resultFor(baseline, at)?.ms;
    const facts = [
      ms !== undefined && `takes ${formatDuration(ms)}`,
      judgement && 'a person judges its failure, so leave it be',
    ].filter(Boolean);
    const what = browser ? `"${name}": ${describeBrowserCheck(browser)}` : `\`${run}\``;
    return `${what}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`;
  });
  const metrics = goal.metrics.map(describeMetricRule);
  const where = origin.folder && `they run in \`${origin.folder}\`, and all paths here are from the repository's root`;
  const held = goal.checks.some((check) => check.held) && 'the checks of the features that have passed';
  return bullets([...checks, held, ...metrics, where]);
}
