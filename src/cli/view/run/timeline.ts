import type { JournalEntry } from '../../../core/journal/events.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { EVIDENCE_LABELS, evidenceFor } from '../../../core/proof/evidence.ts';
import { apply, fold } from '../../../core/run/fold.ts';
import { stripControlCharacters } from '../../../core/shared/text.ts';
import { checkpointWithProof } from '../../../core/views/detail.ts';
import type { RunResult } from '../../../core/views/result.ts';
import type { Style } from '../../output.ts';
import { row } from '../layout.ts';
import { progressLines } from '../live/progress.ts';
import { headerLines } from './goal.ts';
import { resultLines } from './result.ts';
import { screenshotLines } from './screenshots.ts';
import { spendLines } from './subruns.ts';

/** What `pawl show` prints: the header, a replay of the journal's events, the proof and the result. */
export function timelineLines(entries: readonly JournalEntry[], result: RunResult, style: Style): string[] {
  let state = fold(entries.slice(0, 1));
  const progress = entries.slice(1).flatMap((entry) => {
    state = apply(state, entry);
    return progressLines(entry, state, style);
  });
  // The user has just typed `pawl show`, so that command is not suggested again.
  const ending = resultLines(state, result, style, 30).filter((line) => !line.includes(`pawl show ${state.id}`));
  return [
    ...headerLines(state, style),
    ...progress,
    ...proofLines(state, style),
    ...screenshotLines(state, style),
    ...spendLines(state, style),
    '',
    ...ending,
  ];
}

export function proofLines(state: RunState, style: Style): string[] {
  const checkpoint = checkpointWithProof(state);
  if (!checkpoint) return [];
  const signs = {
    passed: style.green('✓'),
    failed: style.red('✗'),
    waived: style.yellow('!'),
    none: style.dim('-'),
    pending: style.dim('·'),
  };
  const rows = evidenceFor(state, checkpoint).map(({ part, status, detail }) =>
    row(`${signs[status]} ${EVIDENCE_LABELS[part]}`, stripControlCharacters(detail), 20),
  );
  return ['', style.bold(`The proof of ${checkpoint.commit.slice(0, 8)}`), ...rows];
}
