// The parts of a prompt that state the goal. Holdouts appear in none of them.
import { describeBrowserCheck } from '../../core/browser.ts';
import { resultFor } from '../../core/check-result.ts';
import { anyAbsent } from '../../core/forge/reproduction.ts';
import { partsOf } from '../../core/loops/memory.ts';
import { marking } from '../../core/loops/template.ts';
import { formatMetric } from '../../core/metrics.ts';
import type { RunState } from '../../core/state.ts';
import { formatDuration } from '../../core/units.ts';
import { bullets, section } from './markdown.ts';

/** A verifier starts afresh, and gets no `memory`. */
export function goalSections(state: RunState, memory = state.order?.loop?.memory ?? ''): string[] {
  const { goal, notes, order, parent } = state;
  const unseen =
    order?.job === 'edit' &&
    anyAbsent(state) &&
    'CI has a failure that the checks here do not show. It is no part of this goal, and no change may guess at it. The goal is only the rest: what collaborators ask for, and what fails here.';
  return [
    section('Goal', parent?.brief ?? order?.brief ?? goal.text, unseen),
    section('Acceptance criteria', bullets(goal.criteria.map(({ id, text }) => `${id}: ${text}`))),
    section('Constraints', goal.constraints.map((constraint, at) => `${at + 1}. ${constraint}`).join('\n')),
    section('Notes from the person who set the goal', bullets(notes.slice(-10))),
    memorySection(memory),
  ];
}

function memorySection(memory: string): string {
  const { notes, runs } = partsOf(memory);
  const { mark, warning } = marking(runs);
  return section('This loop’s memory', notes, runs && `Its last runs:\n\n${mark(runs)}\n\n${warning}`);
}

export function checkList({ goal, origin, baseline = [] }: RunState): string {
  const checks = goal.checks.map(({ run, name, generated, judgement, browser }, at) => {
    const ms = resultFor(baseline, at)?.ms;
    const facts = [
      ms !== undefined && `takes ${formatDuration(ms)}`,
      judgement && 'a person judges its failure, so leave it be',
    ].filter(Boolean);
    const what = browser ? `"${name}": ${describeBrowserCheck(browser)}` : generated ? name : `\`${run}\``;
    return `${what}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`;
  });
  const metrics = goal.metrics.map((metric) => `their output must show ${formatMetric(metric)}`);
  const where = origin.folder && `they run in \`${origin.folder}\`, and all paths here are from the repository's root`;
  return bullets([...checks, ...metrics, where]);
}
