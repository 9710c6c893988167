// Whether what failed in CI is what fails in a run's own checks at its start.

import type { Finding } from '../checks/findings.ts';
import { normalizeMessage } from '../checks/normalize.ts';
import { findingsOf } from '../checks/result.ts';
import { greenAtStart } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { listOf, oneLine } from '../shared/text.ts';
import type { CiFailure } from './ci.ts';

/** It is `unknown` where something fails on both sides, and one of them says too little for a comparison. */
export type Reproduction = 'shown' | 'absent' | 'unknown';

/** Runners differ in their marks and separators, so only words are compared. */
function wordsOf(text: string): string {
  return ` ${(normalizeMessage(text).match(/[\p{L}\p{N}_]+/gu) ?? []).join(' ')} `;
}

function mentions(words: string, phrase: string | undefined, leastWords = 1): boolean {
  const wanted = wordsOf(phrase ?? '');
  return wanted.split(' ').filter(Boolean).length >= leastWords && words.includes(wanted);
}

function namedIn({ tests, excerpt }: CiFailure): (finding: Finding) => boolean {
  const all = [...tests, excerpt].map(wordsOf).join('\n');
  // The rest of a log names the tests that passed too.
  const failed = tests.map(wordsOf).join('\n') || all;
  return ({ test, file, message }: Finding): boolean => {
    if (test) return mentions(failed, test.split(' > ').at(-1));
    return file ? mentions(all, file.split('/').at(-1)) : message.split('\n').some((line) => mentions(all, line, 3));
  };
}

/** `local` is what fails here. Without `whole`, an early stage kept later checks from running. */
export function reproductionOf(failure: CiFailure, local: readonly Finding[], whole: boolean): Reproduction {
  if (failure.infrastructure || local.length === 0) return 'absent';
  if (local.some(namedIn(failure))) return 'shown';
  return failure.specific && whole && local.every(({ kind }) => kind !== 'unread') ? 'absent' : 'unknown';
}

/** The names of the checks that are red in CI, by what the run's start shows of each. */
function compared(state: RunState): Record<Reproduction, string[]> {
  const { assignment, goal } = state.spec;
  const { baseline } = state.work;
  const names: Record<Reproduction, string[]> = { shown: [], absent: [], unknown: [] };
  if (!baseline || !assignment?.failures) return names;
  const local = greenAtStart(state) ? [] : baseline.flatMap(findingsOf).slice(0, 200);
  for (const failure of assignment.failures)
    names[reproductionOf(failure, local, baseline.length === goal.checks.length)].push(oneLine(failure.name, 100));
  return names;
}

/** CI is red, and none of that shows here. */
export function nothingToFix(state: RunState): boolean {
  const { shown, absent, unknown } = compared(state);
  return absent.length > 0 && shown.length + unknown.length === 0;
}

/** Whether any of CI's failures does not show here. */
export function anyAbsent(state: RunState): boolean {
  return compared(state).absent.length > 0;
}

/** Why the run cannot be `met`, whatever else it gets done. A job that only sums up others says nothing of its own. */
export function unreproduced(state: RunState): string | undefined {
  const { shown, absent, unknown } = compared(state);
  if (absent.length > 0) return `The failure of ${listOf(absent)} in CI did not reproduce here, and is not mended.`;
  return unknown.length > 0 && shown.length === 0
    ? `pawl cannot tell whether the failure of ${listOf(unknown)} in CI is what failed here, so it may not be mended.`
    : undefined;
}
