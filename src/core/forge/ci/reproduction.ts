// Decides whether the failures in CI also show in a run's baseline.

import { type Finding, ownName } from '../../checks/findings.ts';
import { normalizeMessage } from '../../checks/normalize.ts';
import { checkFindings } from '../../checks/result.ts';
import { greenAtStart } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { formatList, oneLine } from '../../shared/text.ts';
import type { CiFailure } from './status.ts';

/** `unknown` means that something fails both in CI and here, but one of the outputs says too little to compare them. */
export type Reproduction = 'shown' | 'absent' | 'unknown';

/** Test runners differ in their symbols and separators, so only words are compared. */
function toWords(text: string): string {
  return ` ${(normalizeMessage(text).match(/[\p{L}\p{N}_]+/gu) ?? []).join(' ')} `;
}

function mentions(words: string, phrase: string | undefined, minWords = 1): boolean {
  const wanted = toWords(phrase ?? '');
  return wanted.split(' ').filter(Boolean).length >= minWords && words.includes(wanted);
}

function isNamedIn({ tests, excerpt }: CiFailure): (finding: Finding) => boolean {
  const all = [...tests, excerpt].map(toWords).join('\n');
  // Prefer the lines about failed tests, because the rest of a log also names the tests that passed.
  const failed = tests.map(toWords).join('\n') || all;
  return ({ test, file, message }: Finding): boolean => {
    if (test) return mentions(failed, ownName(test));
    return file ? mentions(all, file.split('/').at(-1)) : message.split('\n').some((line) => mentions(all, line, 3));
  };
}

/** `local` is what fails here. `allChecksRan` is false if an early stage kept later checks from running. */
export function compareWithLocal(failure: CiFailure, local: readonly Finding[], allChecksRan: boolean): Reproduction {
  if (failure.infrastructure || local.length === 0) return 'absent';
  if (local.some(isNamedIn(failure))) return 'shown';
  return failure.specific && allChecksRan && local.every(({ kind }) => kind !== 'unread') ? 'absent' : 'unknown';
}

/** The names of the checks that are red in CI, grouped by whether the baseline shows their failure. */
function groupByReproduction(state: RunState): Record<Reproduction, string[]> {
  const { assignment, goal } = state.spec;
  const { baseline } = state.work;
  const names: Record<Reproduction, string[]> = { shown: [], absent: [], unknown: [] };
  if (!baseline || !assignment?.failures) return names;
  const local = greenAtStart(state) ? [] : baseline.flatMap(checkFindings).slice(0, 200);
  for (const failure of assignment.failures)
    names[compareWithLocal(failure, local, baseline.length === goal.checks.length)].push(oneLine(failure.name, 100));
  return names;
}

/** CI is red, and none of its failures shows here. */
export function nothingToFix(state: RunState): boolean {
  const { shown, absent, unknown } = groupByReproduction(state);
  return absent.length > 0 && shown.length + unknown.length === 0;
}

/** Whether any of CI's failures does not show here. */
export function hasUnreproducedFailure(state: RunState): boolean {
  return groupByReproduction(state).absent.length > 0;
}

/** Why the run cannot be `met`, whatever else it does. An `unknown` beside a `shown` is ignored: it may only sum up other jobs. */
export function whyNotReproduced(state: RunState): string | undefined {
  const { shown, absent, unknown } = groupByReproduction(state);
  if (absent.length > 0) return `The failure of ${formatList(absent)} in CI did not reproduce here, and is not fixed.`;
  return unknown.length > 0 && shown.length === 0
    ? `pawl cannot tell whether the failure of ${formatList(unknown)} in CI is what failed here, so it may not be fixed.`
    : undefined;
}
