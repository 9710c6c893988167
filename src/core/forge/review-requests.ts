// What the reviews and comments on a pull request ask for.
import { truncateMiddle } from '../loops/item.ts';
import { oneLine } from '../shared/text.ts';
import type { Authored, IssueComment, Post, PullReview, ReviewComment } from './types.ts';

const STAMP_PREFIX = 'said-';
const APPROVAL_WORDS =
  /\b(lgtm|looks?|good|great|fine|nice|to me|work|job|thanks?|thank you|thx|ship it|approved?|ok|okay|perfect|all|very|now)\b|:[\w+-]+:|\+1/gi;

/** What the people with write access have written on a pull request. */
export interface Discussion {
  reviews: readonly PullReview[];
  reviewComments: readonly ReviewComment[];
  comments: readonly IssueComment[];
}

export interface ReviewRequest {
  /** Sorts by the time of writing or of the last edit. It is stored as a part of the item's revision. */
  stamp: string;
  text: string;
  isOutdated: boolean;
}

/** A post as an agent sees it. */
export function quotePost({ author, body }: Authored, where = ''): string {
  return `${author?.login}${where} wrote:\n${truncateMiddle(body ?? '', 4000)}`;
}

/** Whether the text of an approval only repeats that it approves, so that no agent needs to read it. */
export function isOnlyApproval(body: string): boolean {
  return !/\p{L}/u.test(body.replace(APPROVAL_WORDS, ''));
}

/** Returns the requests, oldest first. */
export function collectRequests({ reviews: all, reviewComments, comments }: Discussion): ReviewRequest[] {
  const reviews = all.filter(({ state }) => state !== 'pending');
  const approvals = reviews.filter(({ state }) => state === 'approved');
  const toRequest = (post: Post, time = '', isOutdated = false, where = ''): ReviewRequest => {
    // An approval withdraws the earlier requests of the same reviewer.
    const isWithdrawn = approvals.some(
      ({ author, submittedAt = '' }) => author?.login === post.author?.login && submittedAt > time,
    );
    return { stamp: makeStamp(time, post.id), text: quotePost(post, where), isOutdated: isOutdated || isWithdrawn };
  };

  const fromReviews = reviews
    .filter(({ state, body }) => body && !(state === 'approved' && isOnlyApproval(body)))
    .map((review) => toRequest(review, review.submittedAt, review.state === 'dismissed'));
  const fromReviewComments = reviewComments.map((comment) => {
    // A comment counts as written when its review is submitted, so an approval does not withdraw its own comments.
    const submittedAt = reviews.find(({ id }) => id === comment.review)?.submittedAt;
    const time = latest(comment.createdAt, comment.updatedAt, submittedAt);
    const line = comment.line ? `:${comment.line}` : '';
    const isSettled = comment.isOutdated || comment.isResolved;
    return toRequest(comment, time, isSettled, `, on ${oneLine(comment.path, 200)}${line},`);
  });
  const fromComments = comments.map((comment) => toRequest(comment, latest(comment.createdAt, comment.updatedAt)));
  return [...fromReviews, ...fromReviewComments, ...fromComments].sort((a, b) => (a.stamp < b.stamp ? -1 : 1));
}

/** The requests that still apply, and are newer than every revision of the item that the loop has handled. */
export function selectOpenRequests(
  requests: readonly ReviewRequest[],
  handledRevisions: readonly string[],
): ReviewRequest[] {
  const parts = handledRevisions.flatMap((revision) => revision.split('+'));
  const lastHandled = latest(...parts.filter((part) => part.startsWith(STAMP_PREFIX))) ?? '';
  return requests.filter(({ stamp, isOutdated }) => stamp > lastHandled && !isOutdated);
}

/** The latest decision of each reviewer, by login. */
export function collectDecisions(reviews: readonly PullReview[]): Record<string, string> {
  const decided = reviews.filter(({ state }) => state !== 'pending' && state !== 'commented');
  return Object.fromEntries(decided.map(({ author, state }) => [author?.login, state]));
}

function makeStamp(time: string, id: number): string {
  return `${STAMP_PREFIX}${time.replace(/\D/g, '').slice(0, 14)}-${String(id).padStart(14, '0')}`;
}

function latest(...sortable: (string | undefined)[]): string | undefined {
  return sortable.filter(Boolean).sort().at(-1);
}
