import type { LineComment } from '../../../src/core/journal/review.ts';
import { useDraft } from '../../parts/draft.ts';

export interface DraftComment extends LineComment {
  /** Set while its editor is open: the line that was chosen first. */
  anchor?: number;
}

export interface ReviewDraft {
  comments: DraftComment[];
  /** Those that have text, as the server takes them. One that is still open is among them. */
  toSend: LineComment[];
  set(comments: DraftComment[]): void;
}

/** The comments on a run that have not been sent. */
export function useReviewDraft(id: string): ReviewDraft {
  const [comments = [], store] = useDraft<DraftComment[]>(`comments ${id}`);
  return {
    comments,
    toSend: comments.filter(({ text }) => text.trim()).map(({ anchor: _, ...comment }) => comment),
    set: (next): void => store(next.length > 0 ? next : undefined),
  };
}

/** Closes the open editor. A comment without text goes away. */
export function withEditorClosed(comments: readonly DraftComment[]): DraftComment[] {
  return comments.filter(({ text }) => text.trim()).map((comment) => ({ ...comment, anchor: undefined }));
}
