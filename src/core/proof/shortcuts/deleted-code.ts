// A check that failed at the start, and passes only because code is gone.

import { posix } from 'node:path';
import { checkFindings } from '../../checks/result.ts';
import type { Concern } from '../../journal/concern.ts';
import type { RunState } from '../../journal/state.ts';
import { languageOf, maskNonCode } from '../../source/languages.ts';
import { linesNotIn } from '../../source/lines.ts';
import { type ChangedText, changedLines } from '../reading/excerpt.ts';
import { redChecks } from '../reruns/fixed-tests.ts';

/** Removing these is the usual fix for a linter's complaint, and takes no behaviour away. */
const HARMLESS =
  /^(import\b|from \S+ import\b|use |(const|let|var|let mut) |\w+ :?= |"+$|console\.(log|debug)\(|debugger|print\(|dbg!|[\])}{;,]*$|\w+,$)/;
/** These lines stand in for code that is gone. */
const STUB = /^(pass|\.\.\.|return( (None|null|nil|undefined))?;?|(todo|unimplemented)!\(.*\);?|[{}();]+)$/;
/** These take a whole file out of the build. */
const SWITCHES_OFF = /^(\/\/go:build ignore|#!\[cfg\((any\(\)|false)\)\])/m;
/** A check that looks for the absence of something asks for a deletion. */
const ASKS_FOR_ABSENCE = /(^|[;&|] *)(!|test !|\[ !|\[\[ !) /;

/** `sources` are the changed source files of the product. */
export function findDeletedCode(state: RunState, sources: readonly ChangedText[]): Concern[] {
  const red = redChecks(state).filter(({ check }) => !ASKS_FOR_ABSENCE.test(state.spec.goal.checks[check]?.run ?? ''));
  if (red.length === 0) return [];
  const files = sources.map(({ path, before, after }) => {
    const isDeleted = after === '' || (SWITCHES_OFF.test(after) && !SWITCHES_OFF.test(before));
    return { path, isDeleted, before: codeOf(path, before), after: isDeleted ? '' : codeOf(path, after) };
  });
  const allAfter = files.map(({ after }) => after).join('\n');
  const onlyDeletes = files.every(({ before, after }) =>
    linesNotIn(after, before).every(({ text }) => STUB.test(text)),
  );
  const findings = red.flatMap(checkFindings);
  return files.flatMap(({ path, isDeleted, before }): Concern[] => {
    const lost = linesNotIn(before, allAfter);
    const blamed = findings.some(({ file, message }) => file === path || message.includes(posix.basename(path)));
    const wasMoved = lost.length < linesNotIn(before, '').length / 2;
    const [first] = isDeleted ? lost : lost.filter(({ text }) => !HARMLESS.test(text));
    if (!first || !(onlyDeletes || (isDeleted && blamed && !wasMoved))) return [];
    const detail = `A check that failed at the start passes now that ${isDeleted ? 'this file' : 'code'} is deleted.`;
    return [
      { kind: 'deleted-code', file: path, line: first.number, detail, before: changedLines(before, allAfter).before },
    ];
  });
}

/** The text with its comments blanked, so that code that was commented out counts as deleted. */
function codeOf(path: string, text: string): string {
  const masked = maskNonCode(text, path.endsWith('.rs') ? 'c' : (languageOf(path) ?? 'c'));
  return text.replace(/[^\n]/g, (character, at: number) => (masked[at] === ' ' ? ' ' : character));
}
