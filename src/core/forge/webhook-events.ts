// GitHub's events, as they come by webhook.
import { isMarked, keyIn } from './markers.ts';
import type { Subject } from './subject.ts';

/** Those that polling can stand in for. */
export const EVENTS: readonly string[] = [
  'issues',
  'pull_request',
  'push',
  'workflow_run',
  'issue_comment',
  'pull_request_review',
  'pull_request_review_comment',
  'check_suite',
  'check_run',
  'deployment',
  'deployment_status',
  'release',
];

type Post = { body?: string | null; number?: number; title?: string; html_url?: string; pull_request?: unknown };

export interface Payload {
  action?: string;
  after?: string;
  issue?: Post;
  pull_request?: Post & { head?: { sha?: string; ref?: string } };
  comment?: Post & { author_association?: string };
  review?: Post & { author_association?: string };
  label?: { name?: string };
  assignee?: { login?: string };
  repository?: { full_name?: string };
}

/** `wanted` are such as `issues` and `issues.opened`. */
export function isWanted(wanted: readonly string[], event: string | undefined, { action }: Payload): boolean {
  return wanted.includes(event ?? '') || wanted.includes(`${event}.${action}`);
}

/** The post whose writing the event tells of, if that bears pawl's marker. */
export function markedPostIn({ action = '', comment, review, issue, pull_request: pull }: Payload): Post | undefined {
  const post = comment ?? review ?? (['opened', 'edited'].includes(action) ? (issue ?? pull) : undefined);
  return isMarked(post) ? post : undefined;
}

/** What pawl notes before it does something that has no text to carry a marker. */
export function traceOf(
  what: 'pushed' | 'labeled' | 'assigned' | 'closed',
  ...parts: (string | number | undefined)[]
): string {
  return ['did', what, ...parts].join(' ').toLowerCase();
}

/** The traces of which pawl would have left one, had it caused the event. */
export function tracesIn({ action, after, issue, pull_request: pull, label, assignee }: Payload): string[] {
  const { number } = issue ?? pull ?? {};
  if (after) return [traceOf('pushed', after)];
  // An issue that pawl is about to open with labels has no number yet, and is known by the key in its marker.
  if (action === 'labeled') return [number, keyIn(issue)].flatMap((on) => (on ? traceOf(action, on, label?.name) : []));
  if (action === 'assigned') return [traceOf(action, number, assignee?.login)];
  return action === 'closed' ? [traceOf(action, number)] : [];
}

/** Whether it is a comment by somebody who may not steer an agent, as far as the payload tells. */
export function isStrangersComment({ comment, review }: Payload): boolean {
  const post = comment ?? review;
  return post !== undefined && !['OWNER', 'COLLABORATOR'].includes(post.author_association ?? '');
}

export function subjectIn({ issue, pull_request: pull }: Payload): Subject {
  return { type: 'other', number: (issue ?? pull)?.number };
}
