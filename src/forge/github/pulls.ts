// Open pull requests as items, with their CI, their reviews and whether they can be merged.

import { isOnlyApproval } from '../../core/forge/approval-text.ts';
import { type CiFailure, summarised } from '../../core/forge/ci.ts';
import { unstarted } from '../../core/forge/job-log.ts';
import type { Subject } from '../../core/forge/subject.ts';
import { ITEM_LIMITS, type Item, shortened } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { oneLine } from '../../core/shared/text.ts';
import { ForgeError } from '../errors.ts';
import { type Ci, ciOf, failureOf } from './ci/status.ts';
import type { GitHub } from './client.ts';
import { changedWithin, hasLabels, labelsOf, NEWEST_FIRST, quoted } from './issues.ts';
import { isOwn, steering } from './permissions.ts';
import type { Post, Pull, Review, ReviewComment } from './types.ts';

const LOGS_READ = 3;
const REQUESTS_KEPT = 30;

/** The revisions of an item that its loop has dealt with. */
export type Past = (id: string) => Promise<string[]>;

/** `stamp` sorts as the comments were made or last edited. */
interface Request {
  stamp: string;
  text: string;
  outdated: boolean;
}

export async function pullItems(github: GitHub, source: SourceOf<'pulls'>, past: Past): Promise<Item[]> {
  const pulls = await github.list<Pull>('/pulls', { state: 'open', ...NEWEST_FIRST }, changedWithin(source.sinceMs));
  const wanted = pulls.filter((pull) => hasLabels(pull, source.labels)).sort((a, b) => a.number - b.number);
  const items: Item[] = [];
  const faults: ForgeError[] = [];
  for (const { number } of wanted) {
    try {
      const item = await pullItem(github, source, number, past);
      if (item) items.push(item);
    } catch (error) {
      // What GitHub refuses for one pull request says nothing of the others.
      if (!(error instanceof ForgeError) || ![403, 404, 410, 422].includes(error.status ?? 0)) throw error;
      if (faults.push(error) === wanted.length) throw error;
      github.gaps.set(`pr-${number}`, `It could not be read. ${error.message}`);
    }
  }
  return items;
}

/** One that pawl opened is only listed if a person has labelled it. */
async function isWanted(github: GitHub, pull: Pull, { labels }: SourceOf<'pulls'>): Promise<boolean> {
  return pull.state === 'open' && hasLabels(pull, labels) && (labels.length > 0 || !(await isOwn(github, pull)));
}

/** Undefined if the source would not list it now. */
export async function pullItem(
  github: GitHub,
  source: SourceOf<'pulls'>,
  number: number,
  past: Past,
): Promise<Item | undefined> {
  const pull = await github.get<Pull>(`/pulls/${number}`);
  if (!(await isWanted(github, pull, source))) return undefined;
  const { head, base, mergeable_state: merging = 'unknown' } = pull;
  const id = `pr-${number}`;
  const ci = await ciOf(github, head.sha);
  const { requests, verdicts } = await talkOn(github, pull);
  const heard =
    (await past(id))
      .flatMap((revision) => revision.split('+').filter((part) => part.startsWith('said-')))
      .sort()
      .at(-1) ?? '';
  const open = requests.filter(({ stamp, outdated }) => stamp > heard && !outdated).slice(-REQUESTS_KEPT);
  const fork = head.repo?.full_name !== base.repo.full_name;
  const facts = {
    red: ci.state === 'red',
    asks: open.length > 0,
    rebase: !fork && (merging === 'dirty' || merging === 'behind'),
  };
  if (source.needsWork && !facts.red && !facts.asks && !facts.rebase) return undefined;

  const subject: Subject = {
    type: 'pull',
    number,
    head: head.sha,
    base: base.ref,
    fork,
    ...facts,
    pending: ci.state === 'pending',
    labels: source.labels,
    reruns: ci.reruns,
  };
  const failures = await failuresIn(github, ci);
  const paragraphs = [
    shortened(pull.body ?? '', 4000),
    ...failures.map(({ name, excerpt }) => `CI fails in "${name}".\n${excerpt}`.trim()),
  ];
  return {
    id,
    subject,
    title: pull.title,
    url: pull.html_url,
    outside: true,
    branch: fork ? undefined : head.ref,
    requests: open.map(({ text }) => text),
    failures: facts.red ? failures : undefined,
    revision: [
      head.sha,
      requests.at(-1)?.stamp,
      facts.rebase && 'rebase',
      facts.red && !subject.reruns?.length && 'red',
    ]
      .filter(Boolean)
      .join('+'),
    body: shortened(paragraphs.filter(Boolean).join('\n\n'), ITEM_LIMITS.body),
    data: {
      number,
      author: pull.user?.login,
      labels: labelsOf(pull),
      base: base.ref,
      draft: pull.draft,
      ci: ci.state,
      mergeable: merging,
      reviews: verdicts,
    },
  };
}

async function talkOn(github: GitHub, pull: Pull): Promise<{ requests: Request[]; verdicts: Record<string, string> }> {
  const read = async <Each extends Pick<Post, 'user' | 'body'>>(path: string, known?: number): Promise<Each[]> =>
    known === 0 ? [] : steering(github, await github.list<Each>(path));
  const reviews = (await read<Review>(`/pulls/${pull.number}/reviews`)).filter(({ state }) => state !== 'PENDING');
  const inline = await read<ReviewComment>(`/pulls/${pull.number}/comments`, pull.review_comments);
  const comments = await read<Post>(`/issues/${pull.number}/comments`, pull.comments);
  const stamp = (time: string | undefined, id: number): string =>
    `said-${(time ?? '').replace(/\D/g, '').slice(0, 14)}-${String(id).padStart(14, '0')}`;
  // A reviewer who has approved has no more wishes from before.
  const withdrawn = (login: string | undefined, time = ''): boolean =>
    reviews.some(
      ({ user, state, submitted_at: at = '' }) => user?.login === login && state === 'APPROVED' && at > time,
    );
  const request = (
    post: Pick<Post, 'id' | 'user' | 'body'>,
    time: string | undefined,
    where = '',
    outdated = false,
  ): Request => ({
    stamp: stamp(time, post.id),
    text: quoted(post, where),
    outdated: outdated || withdrawn(post.user?.login, time),
  });
  const latest = (...times: (string | undefined)[]): string | undefined => times.filter(Boolean).sort().at(-1);
  // A comment in a review is made when that is submitted, so an approval does not withdraw its own.
  const submitted = ({ pull_request_review_id: review }: ReviewComment): string | undefined =>
    reviews.find(({ id }) => id === review)?.submitted_at;
  const requests = [
    ...reviews
      .filter(({ state, body }) => body && !(state === 'APPROVED' && isOnlyApproval(body)))
      .map((review) => request(review, review.submitted_at, '', review.state === 'DISMISSED')),
    ...inline.map((each) =>
      request(
        each,
        latest(each.created_at, each.updated_at, submitted(each)),
        `, on ${oneLine(each.path, 200)}${each.line ? `:${each.line}` : ''},`,
        !each.line && Boolean(each.original_line) && each.subject_type !== 'file',
      ),
    ),
    ...comments.map((each) => request(each, latest(each.created_at, each.updated_at))),
  ];
  const decided = reviews.filter(({ state }) => state !== 'COMMENTED');
  return {
    requests: requests.sort((a, b) => (a.stamp < b.stamp ? -1 : 1)),
    verdicts: Object.fromEntries(decided.map(({ user, state }) => [user?.login, state.toLowerCase()])),
  };
}

async function failuresIn(github: GitHub, { failing }: Ci): Promise<CiFailure[]> {
  const failures: CiFailure[] = [];
  let logs = 0;
  for (const { name, says = '', job, unstarted: early } of failing) {
    const logged = job && logs++ < LOGS_READ ? await failureOf(github, job, name) : undefined;
    const read = early ? unstarted(name) : logged;
    failures.push(read?.excerpt ? { ...read, name } : summarised(name, shortened(says, 2000)));
  }
  return failures;
}
