// The few GraphQL operations that pawl sends. They are told apart by a field, and not checked against GitHub's schema.
import { ok } from './replies.ts';
import { on } from './views.ts';

const PAGE_SIZE = 100;
const failure = (type, message) => ok({ data: null, errors: [{ type, message }] });

export function graphql({ t, settings }) {
  function reviewThreads(pull, after) {
    const comments = on(t.reviewComments, pull);
    const threads = comments.filter((comment) => !comment.in_reply_to_id);
    const start = Number(after ?? 0);
    const nodes = threads.slice(start, start + PAGE_SIZE).map((first) => {
      const all = comments.filter((each) => each === first || each.in_reply_to_id === first.id);
      const shown = all.slice(0, PAGE_SIZE).map(({ id }) => ({ fullDatabaseId: String(id) }));
      return { isResolved: Boolean(first.resolved), comments: { nodes: shown } };
    });
    const end = start + nodes.length;
    return { nodes, pageInfo: { hasNextPage: end < threads.length, endCursor: String(end) } };
  }

  function enqueue({ id, commit }) {
    const pull = t.pulls.find((each) => `N_${each.id}` === id);
    if (!pull) return failure('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'`);
    if (!settings.mergeQueue) return failure('UNPROCESSABLE', 'The base branch has no merge queue');
    if (pull.queued) return failure('UNPROCESSABLE', 'Pull request is already in the queue');
    if (commit && commit !== pull.sha) return failure('UNPROCESSABLE', 'Expected head oid does not match');
    pull.queued = true;
    return ok({ data: { enqueuePullRequest: { mergeQueueEntry: { id: `Q_${pull.id}` } } } });
  }

  return ({ body: { query, variables } }) => {
    if (query.includes('enqueuePullRequest')) return enqueue(variables);
    const pull = t.pulls.find(({ number }) => number === variables.number);
    if (!pull)
      return failure('NOT_FOUND', `Could not resolve to a PullRequest with the number of ${variables.number}.`);
    const answer = (pullRequest) => ok({ data: { repository: { pullRequest } } });
    if (query.includes('reviewThreads')) return answer({ reviewThreads: reviewThreads(pull, variables.after) });
    if (!query.includes('isMergeQueueEnabled')) throw new Error('the stand-in lacks this query');
    return answer({
      id: `N_${pull.id}`,
      isMergeQueueEnabled: settings.mergeQueue,
      isInMergeQueue: Boolean(pull.queued),
    });
  };
}
