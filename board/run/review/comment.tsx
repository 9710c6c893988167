import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react';
import { describeLines } from '../../../src/core/journal/review.ts';
import { type DraftComment, type ReviewDraft, withEditorClosed } from './drafts.ts';

interface Props {
  comment: DraftComment;
  draft: ReviewDraft;
  /** For a comment that is not shown beside its lines. */
  showsPlace?: boolean;
}

export function Comment(props: Props): ReactNode {
  const { comment, draft, showsPlace } = props;
  const others = draft.comments.filter((each) => each !== comment);
  const edit = (): void =>
    draft.set(draft.comments.map((each) => ({ ...each, anchor: each === comment ? comment.from : undefined })));
  if (comment.anchor !== undefined) return <Editor {...props} />;
  return (
    <div className="comment">
      <div className="row spread small">
        <span>
          {showsPlace && <code>{comment.path}</code>} {describeLines(comment)}, not sent yet
        </span>
        <span className="row">
          <button type="button" className="quiet" onClick={edit}>
            Edit
          </button>
          <button type="button" className="quiet" onClick={(): void => draft.set(others)}>
            Delete
          </button>
        </span>
      </div>
      <p>{comment.text}</p>
    </div>
  );
}

function Editor({ comment, draft, showsPlace }: Props): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // The keyboard goes on from the line that opened the editor.
    const opener = document.activeElement as HTMLElement | null;
    field.current?.focus();
    return (): void => opener?.focus({ preventScroll: true });
  }, []);
  const close = (): void => draft.set(withEditorClosed(draft.comments));
  const closeOnKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' && !(event.key === 'Enter' && (event.ctrlKey || event.metaKey))) return;
    event.stopPropagation();
    close();
  };
  return (
    <div className="comment">
      <label>
        Comment on {showsPlace && `${comment.path}, `}
        {describeLines(comment)}
        <textarea
          ref={field}
          rows={2}
          value={comment.text}
          onKeyDown={closeOnKey}
          onChange={({ target }): void =>
            draft.set(draft.comments.map((each) => (each === comment ? { ...each, text: target.value } : each)))
          }
        />
      </label>
      <div className="row">
        <button type="button" className="primary" onClick={close}>
          {comment.text.trim() ? 'Add to the review' : 'Close'}
        </button>
        {!showsPlace && <span className="small">For a range, choose the number of its other end.</span>}
      </div>
    </div>
  );
}
