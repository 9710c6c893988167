// What people say about a run's work, and who said it.

/** A comment on lines of a diff. */
export interface LineComment {
  /** The run's commit that the person was reading. */
  commit: string;
  path: string;
  /** The lines count in the run's version of the file, or in the base's if they were removed. */
  side: 'new' | 'old';
  from: number;
  to: number;
  /** Those lines, as the person saw them. */
  code: string;
  text: string;
}

export type DecisionKind =
  'approve' | 'reject' | 'resume' | 'revise' | 'stop' | 'note' | 'open-pr' | 'land' | 'takeover';

/** A command that came through `pawl serve`. `by` is the name of its token. */
export interface SignedDecision {
  what: DecisionKind;
  by: string;
  at: number;
}

export function describeLines({ side, from, to }: Pick<LineComment, 'side' | 'from' | 'to'>): string {
  return `${side === 'old' ? 'removed ' : ''}${from === to ? `line ${from}` : `lines ${from}-${to}`}`;
}
