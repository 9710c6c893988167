// A review's comments: the note that they become, and what has changed at each since.

import type { LineComment } from '../journal/review.ts';
import type { RunState } from '../journal/state.ts';
import { clip } from '../shared/text.ts';
import type { ReviewedFile } from './diff-order.ts';

/** So many lines of a long range are quoted to the agent. */
const LINES_QUOTED = 12;

export interface CommentOutcome extends LineComment {
  /** `lines`: those lines, or an insertion beside them. `file`: only other parts of the file. */
  changed: 'lines' | 'file' | 'nothing';
  /** What changed at the lines, or else in the file. Null if nothing did, or if that is too large. */
  patch: string | null;
}

/** The person's own text, followed by each comment with its file, its lines and their code. */
export function reviewText(text: string | undefined, comments: readonly LineComment[] = []): string | undefined {
  if (comments.length === 0) return text;
  const parts = comments.map(({ path, side, from, to, code, text: said }) => {
    const place = `${path}:${from === to ? from : `${from}-${to}`}`;
    const quoted = code
      .split('\n')
      .slice(0, LINES_QUOTED)
      .map((line) => `> ${clip(line, 200)}`);
    return [side === 'old' ? `${place}, as it was before you removed this:` : `${place}:`, ...quoted, said].join('\n');
  });
  return [text?.trim() || 'Address the comments of a review.', ...parts].join('\n\n');
}

/** Every commit that a diff of the run may have shown. */
export function commitsToReview({ work, rebase, subruns }: RunState): string[] {
  const ofChildren = subruns.children.flatMap(({ result }) => result?.commit ?? []);
  return [...work.checkpoints.map(({ commit }) => commit), ...rebase.formerCommits, ...ofChildren];
}

/** The old lines that a hunk removes. A pure insertion is at the half between two lines. */
function touchedPlaces(hunk: string): number[] {
  const [header = '', ...lines] = hunk.split('\n');
  const places: number[] = [];
  let next = Number(/\d+/.exec(header)?.[0]);
  for (const [at, line] of lines.entries()) {
    if (line.startsWith('-')) places.push(next);
    if (line.startsWith('+') && !/^[-+\\]/.test(lines[at - 1] ?? '')) places.push(next - 0.5);
    if (/^[- ]/.test(line)) next++;
  }
  return places;
}

/** `file` is the change of the comment's file since the comment's commit. */
export function outcomeOf(comment: LineComment, file: ReviewedFile | undefined): CommentOutcome {
  if (!file) return { ...comment, changed: 'nothing', patch: null };
  const [header = '', ...hunks] = (file.patch ?? '').split(/^(?=@@ -)/m);
  const isNear = (hunk: string): boolean => {
    if (comment.side === 'old') {
      const added = hunk.split('\n').filter((line) => line.startsWith('+'));
      return comment.code.split('\n').some((line) => line.trim() !== '' && added.includes(`+${line}`));
    }
    return touchedPlaces(hunk).some((place) => comment.from - 0.5 <= place && place <= comment.to + 0.5);
  };
  const near = hunks.filter(isNear);
  return near.length > 0
    ? { ...comment, changed: 'lines', patch: [header, ...near].join('') }
    : { ...comment, changed: 'file', patch: file.patch };
}
