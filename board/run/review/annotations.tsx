// What a diff has beside its lines: the buttons that start a comment, the comments, and the faults that tests missed.
import type { KeyboardEvent, ReactNode } from 'react';
import { type ChangeData, type DiffProps, getChangeKey, type HunkData } from 'react-diff-view';
import type { PlantedFault } from '../../../src/core/journal/facts.ts';
import type { LineComment } from '../../../src/core/journal/review.ts';
import { revealHiddenCharacters } from '../../../src/core/views/hidden-characters.ts';
import { keyed } from '../../parts/panel.tsx';
import { Comment } from './comment.tsx';
import { type ReviewDraft, withEditorClosed } from './drafts.ts';

export interface Annotations {
  commit: string;
  faults: readonly PlantedFault[];
  /** Absent if the person may not comment. */
  draft?: ReviewDraft;
}

/** A request must stay small, and the agent can read the file. */
const CODE_CHARACTERS = 2000;

type Side = LineComment['side'];

function lineOn(side: Side, change: ChangeData): number | undefined {
  if (change.type === 'normal') return side === 'new' ? change.newLineNumber : undefined;
  return (change.type === 'insert') === (side === 'new') ? change.lineNumber : undefined;
}

function moveByArrow({ key, currentTarget, nativeEvent }: KeyboardEvent<HTMLElement>): void {
  if (key !== 'ArrowDown' && key !== 'ArrowUp') return;
  nativeEvent.preventDefault();
  const lines = [...document.querySelectorAll<HTMLElement>('.line-number')];
  lines[lines.indexOf(currentTarget) + (key === 'ArrowDown' ? 1 : -1)]?.focus();
}

function Fault({ fault: { before, after } }: { fault: PlantedFault }): ReactNode {
  return (
    <p className="fault">
      No test noticed when pawl changed <code>{revealHiddenCharacters(before.trim())}</code> to{' '}
      {after.trim() ? <code>{revealHiddenCharacters(after.trim())}</code> : 'nothing'}.
    </p>
  );
}

export function annotate(
  path: string,
  hunks: readonly HunkData[],
  { commit, faults, draft }: Annotations,
): Pick<DiffProps, 'widgets' | 'selectedChanges' | 'renderGutter'> {
  const changes = hunks.flatMap((hunk) => hunk.changes);
  const isHere = (comment: LineComment): boolean => comment.path === path && comment.commit === commit;
  const comments = draft?.comments.filter(isHere) ?? [];
  const within = ({ side, from, to }: Pick<LineComment, 'side' | 'from' | 'to'>): ChangeData[] =>
    changes.filter((change) => (lineOn(side, change) ?? 0) >= from && (lineOn(side, change) ?? 0) <= to);

  const choose = ({ comments: all, set }: ReviewDraft, side: Side, line: number): void => {
    const open = comments.find((comment) => comment.anchor !== undefined && comment.side === side);
    const { anchor = line, text = '' } = open ?? {};
    const range = { side, from: Math.min(anchor, line), to: Math.max(anchor, line) };
    const code = within(range)
      .map(({ content }) => content)
      .join('\n');
    const others = withEditorClosed(all.filter((comment) => comment !== open));
    set([...others, { commit, path, ...range, code: code.slice(0, CODE_CHARACTERS), text, anchor }]);
  };

  const widgets: Record<string, ReactNode> = {};
  for (const change of changes) {
    const missed = faults.filter(({ file, line }) => file === path && line === lineOn('new', change));
    const ending = comments.filter(({ side, to }) => lineOn(side, change) === to);
    if (missed.length + ending.length > 0)
      widgets[getChangeKey(change)] = (
        <>
          {keyed(missed).map(([key, fault]) => (
            <Fault key={key} fault={fault} />
          ))}
          {draft && keyed(ending).map(([key, comment]) => <Comment key={key} comment={comment} draft={draft} />)}
        </>
      );
  }
  return {
    widgets,
    selectedChanges: comments.flatMap(within).map(getChangeKey),
    renderGutter({ change, side, renderDefault }): ReactNode {
      const line = lineOn(side, change);
      if (!draft || line === undefined) return renderDefault();
      return (
        <button
          type="button"
          className="line-number"
          aria-label={`Comment on ${side === 'old' ? 'removed ' : ''}line ${line}`}
          tabIndex={change === changes[0] ? 0 : -1}
          onKeyDown={moveByArrow}
          onClick={(): void => choose(draft, side, line)}
        >
          {line}
        </button>
      );
    },
  };
}
