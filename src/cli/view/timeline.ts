import type { JournalEntry } from '../../core/journal/events.ts';
import { EVIDENCE_LABELS, evidenceFor } from '../../core/proof/evidence.ts';
import { apply, fold } from '../../core/run/fold.ts';
import { plain } from '../../core/shared/text.ts';
import { provenCheckpoint } from '../../core/views/detail.ts';
import type { RunResult } from '../../core/views/result.ts';
import type { Style } from '../output.ts';
import { contractLines } from './goal.ts';
import { row } from './layout.ts';
import { progressLines } from './live/progress.ts';
import { endingLines } from './result.ts';
import { screenshotLines } from './screenshots.ts';
import { spendLines } from './subruns.ts';

/** A whole run, told from its journal. */
export function storyLines(entries: readonly JournalEntry[], result: RunResult, style: Style): string[] {
  let state = fold(entries.slice(0, 1));
  const progress = entries.slice(1).flatMap((entry) => {
    state = apply(state, entry);
    return progressLines(entry, state, style);
  });
  const checkpoint = provenCheckpoint(state);
  const signs = {
    passed: style.green('✓'),
    failed: style.red('✗'),
    waived: style.yellow('!'),
    none: style.dim('-'),
    pending: style.dim('·'),
  };
  const proof = checkpoint
    ? [
        '',
        style.bold(`The proof of ${checkpoint.commit.slice(0, 8)}`),
        ...evidenceFor(state, checkpoint).map(({ part, status, detail }) =>
          row(`${signs[status]} ${EVIDENCE_LABELS[part]}`, plain(detail), 20),
        ),
      ]
    : [];
  proof.push(...screenshotLines(state, style));
  const ending = endingLines(state, result, style, 30).filter((line) => !line.includes(`pawl show ${state.id}`));
  return [...contractLines(state, style), ...progress, ...proof, ...spendLines(state, style), '', ...ending];
}
