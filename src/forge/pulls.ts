// Open pull requests as items, with their CI, their reviews and whether they can be merged.
import { isOwn } from '../core/forge/posts.ts';
import type { Subject } from '../core/forge/subject.ts';
import { ITEM_LIMITS, type Item, shortened } from '../core/loops/item.ts';
import type { SourceOf } from '../core/loops/source.ts';
import { type Ci, ciOf, failureOf, notYetRerun } from './ci.ts';
import type { GitHub } from './github.ts';
import { changedWithin, hasLabels, labelsOf, NEWEST_FIRST, quoted } from './issues.ts';
import { steering } from './people.ts';
import type { Post, Pull, Review, ReviewComment, WorkflowRun } from './types.ts';

const LOGS_READ = 3;
const REQUESTS_KEPT = 30;

/** The revisions of an item that its loop has dealt with. */
export type Past = (id: string) => Promise<string[]>;

/** `stamp` sorts as the comments were made. */
interface Request {
  stamp: string;
  text: string;
  outdated: boolean;
}

export async function pullItems(github: GitHub, source: SourceOf<'pulls'>, past: Past): Promise<Item[]> {
  const pulls = await github.list<Pull>('/pulls', { state: 'open', ...NEWEST_FIRST }, changedWithin(source.sinceMs));
  const items: Item[] = [];
  for (const { number } of pulls.filter((pull) => isWanted(pull, source)).sort((a, b) => a.number - b.number)) {
    const item = await pullItem(github, source, number, past);
    if (item) items.push(item);
  }
  return items;
}

/** One that pawl opened is only listed if a person has labelled it. */
function isWanted(pull: Pull, { labels }: SourceOf<'pulls'>): boolean {
  return pull.state === 'open' && hasLabels(pull, labels) && (labels.length > 0 || !isOwn(pull));
}

/** Undefined if the source would not list it now. */
export async function pullItem(
  github: GitHub,
  source: SourceOf<'pulls'>,
  number: number,
  past: Past,
): Promise<Item | undefined> {
  const pull = await github.get<Pull>(`/pulls/${number}`);
  if (!isWanted(pull, source)) return undefined;
  const { head, base, mergeable_state: merging = 'unknown' } = pull;
  const id = `pr-${number}`;
  const [ci, { requests, verdicts }] = [await ciOf(github, head.sha), await talkOn(github, pull)];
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
    reruns: await rerunsOf(github, head.sha, ci),
  };
  const paragraphs = [
    shortened(pull.body ?? '', 4000),
    ...(await failuresIn(github, ci)),
    ...(open.length > 0
      ? ['Collaborators have written this since pawl last looked:', ...open.map(({ text }) => text)]
      : []),
  ];
  return {
    ...{ id, subject, title: pull.title, url: pull.html_url, outside: true, branch: fork ? undefined : head.ref },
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
    ...{ stamp: stamp(time, post.id), text: quoted(post, where) },
    outdated: outdated || withdrawn(post.user?.login, time),
  });
  const requests = [
    ...reviews
      .filter(({ state, body }) => body && state !== 'APPROVED')
      .map((review) => request(review, review.submitted_at, '', review.state === 'DISMISSED')),
    ...inline.map((each) =>
      request(
        each,
        each.created_at,
        `, on ${each.path}${each.line ? `:${each.line}` : ''},`,
        !each.line && Boolean(each.original_line) && each.subject_type !== 'file',
      ),
    ),
    ...comments.map((each) => request(each, each.created_at)),
  ];
  const decided = reviews.filter(({ state }) => state !== 'COMMENTED');
  return {
    requests: requests.sort((a, b) => (a.stamp < b.stamp ? -1 : 1)),
    verdicts: Object.fromEntries(decided.map(({ user, state }) => [user?.login, state.toLowerCase()])),
  };
}

async function failuresIn(github: GitHub, { failing }: Ci): Promise<string[]> {
  const texts: string[] = [];
  for (const [at, { name, says, job }] of failing.entries()) {
    const log = job && at < LOGS_READ ? (await failureOf(github, job, name)).excerpt : '';
    texts.push(`CI fails in "${name}".\n${log || shortened(says ?? '', 2000)}`.trim());
  }
  return texts;
}

async function rerunsOf(github: GitHub, commit: string, { failing }: Ci): Promise<number[]> {
  if (!failing.some(({ job }) => job)) return [];
  return notYetRerun(await github.list<WorkflowRun>('/actions/runs', { head_sha: commit }, { key: 'workflow_runs' }));
}
