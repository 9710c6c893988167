// The source `pulls`: open pull requests as items, with their CI, their reviews and whether they can be merged.
import { type JobFailure, startupFailure } from '../../core/forge/ci/job-log.ts';
import { type CiFailure, type CiStatus, ciStateOf, failureFromSummary } from '../../core/forge/ci/status.ts';
import {
  collectDecisions,
  collectRequests,
  type Discussion,
  selectOpenRequests,
} from '../../core/forge/review-requests.ts';
import { findMissingLabel, type Subject } from '../../core/forge/subject.ts';
import type { PullRequest } from '../../core/forge/types.ts';
import { ITEM_LIMITS, type Item, truncateMiddle } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { isOwnPost, selectTrustedPosts } from '../authors.ts';
import { isRefusal } from '../errors.ts';
import type { Forge } from '../forge.ts';
import { awaitMergeState } from '../merge-state.ts';
import { readJobFailure } from '../workflows.ts';

const LOGS_READ = 3;
const REQUESTS_KEPT = 30;

/** Gives the revisions of an item that its loop has already handled. */
export type ReadHandledRevisions = (itemId: string) => Promise<string[]>;

export async function listPullItems(
  forge: Forge,
  source: SourceOf<'pulls'>,
  readHandled: ReadHandledRevisions,
): Promise<Item[]> {
  const pulls = await forge.sampleOpenPulls(source.sinceMs);
  const wanted = pulls.filter((pull) => hasLabels(pull, source)).sort((a, b) => a.number - b.number);
  const items: Item[] = [];
  let refused = 0;
  for (const { number } of wanted) {
    try {
      const item = await readPullItem(forge, source, number, readHandled);
      if (item) items.push(item);
    } catch (error) {
      // If the forge refuses one pull request, the others are still listed. If it refuses all, the source fails.
      if (!isRefusal(error)) throw error;
      refused++;
      if (refused === wanted.length) throw error;
      forge.omissions.set(`pr-${number}`, `It could not be read. ${error.message}`);
    }
  }
  return items;
}

/** Undefined if the source would not list the pull request now. */
export async function readPullItem(
  forge: Forge,
  source: SourceOf<'pulls'>,
  number: number,
  readHandled: ReadHandledRevisions,
): Promise<Item | undefined> {
  const first = await forge.getPull(number);
  if (!(await isWanted(forge, first, source))) return undefined;
  const pull = await awaitMergeState(forge, first);
  if (pull.state !== 'open') return undefined;
  const { head, base, isFromFork } = pull;
  const id = `pr-${number}`;
  if (pull.mergeState === 'unknown') {
    const text = `${forge.name} has not yet worked out whether #${number} can be merged, so a conflict may be missed.`;
    forge.omissions.set(`conflicts of #${number}`, text);
  }
  const { statuses, reruns } = await forge.readCi(head.commit);
  const ci = ciStateOf(statuses);
  const discussion = await readDiscussion(forge, pull);
  const requests = collectRequests(discussion);
  const openRequests = selectOpenRequests(requests, await readHandled(id)).slice(-REQUESTS_KEPT);
  const red = ci === 'red';
  const asks = openRequests.length > 0;
  const mayConflict = pull.mergeState === 'may-conflict';
  const rebase = !isFromFork && (pull.mergeState === 'needs-rebase' || mayConflict);
  if (source.needsWork && !red && !asks && !rebase) return undefined;

  const subject: Subject = {
    type: 'pull',
    number,
    head: head.commit,
    base,
    fork: isFromFork,
    red,
    asks,
    rebase,
    ...(mayConflict && { mayConflict }),
    pending: ci === 'pending',
    labels: source.labels,
    reruns,
  };
  const failures = await readFailures(forge, statuses);
  const paragraphs = [
    truncateMiddle(pull.body ?? '', 4000),
    ...failures.map(({ name, excerpt }) => `CI fails in "${name}".\n${excerpt}`.trim()),
  ];
  const revisionParts = [head.commit, requests.at(-1)?.stamp, rebase && 'rebase', red && reruns.length === 0 && 'red'];
  return {
    id,
    subject,
    title: pull.title,
    url: pull.url,
    outside: true,
    branch: isFromFork ? undefined : head.branch,
    requests: openRequests.map(({ text }) => text),
    failures: red ? failures : undefined,
    revision: revisionParts.filter(Boolean).join('+'),
    body: truncateMiddle(paragraphs.filter(Boolean).join('\n\n'), ITEM_LIMITS.body),
    data: {
      number,
      author: pull.author?.login,
      labels: pull.labels,
      base,
      draft: pull.isDraft,
      ci,
      mergeable: pull.mergeStateText,
      reviews: collectDecisions(discussion.reviews),
    },
  };
}

function hasLabels(pull: PullRequest, source: SourceOf<'pulls'>): boolean {
  return findMissingLabel(pull, source.labels) === undefined;
}

/** A pull request that pawl opened is only listed if a person has given it the source's labels. */
async function isWanted(forge: Forge, pull: PullRequest, source: SourceOf<'pulls'>): Promise<boolean> {
  if (pull.state !== 'open' || !hasLabels(pull, source)) return false;
  return source.labels.length > 0 || !(await isOwnPost(forge, pull));
}

async function readDiscussion(forge: Forge, pull: PullRequest): Promise<Discussion> {
  const { number } = pull;
  const reviews = await selectTrustedPosts(forge, await forge.listReviews(number));
  const reviewComments =
    pull.reviewCommentCount === 0 ? [] : await selectTrustedPosts(forge, await forge.listReviewComments(number));
  const comments =
    pull.commentCount === 0 ? [] : await selectTrustedPosts(forge, await forge.listComments({ type: 'pull', number }));
  return { reviews, reviewComments, comments };
}

async function readFailures(forge: Forge, statuses: readonly CiStatus[]): Promise<CiFailure[]> {
  const failures: CiFailure[] = [];
  let logsRead = 0;
  for (const { name, result, summary = '', job, hasNotStarted } of statuses) {
    if (result !== 'failure') continue;
    let failure: JobFailure | undefined;
    if (hasNotStarted) {
      failure = startupFailure(name);
    } else if (job && logsRead < LOGS_READ) {
      logsRead++;
      failure = await readJobFailure(forge, job, name);
    }
    failures.push(failure?.excerpt ? { ...failure, name } : failureFromSummary(name, truncateMiddle(summary, 2000)));
  }
  return failures;
}
