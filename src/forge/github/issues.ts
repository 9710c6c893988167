// Issues and comments as items.
import { createHash } from 'node:crypto';
import { ITEM_LIMITS, type Item, shortened } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { GitHub, Paging } from './client.ts';
import { notOwn, steering } from './permissions.ts';
import type { Issue, Post, ReviewComment } from './types.ts';

const COMMENTS_KEPT = 20;

export const NEWEST_FIRST = { sort: 'updated', direction: 'desc' } as const;

/** Ends a list that is sorted newest first. GitHub's own `since` would make a new address each time, and so defeat the cache. */
export function changedWithin<Entry extends Pick<Post, 'updated_at'>>(ms: number | undefined): Paging<Entry> {
  return { until: ({ updated_at }) => ms !== undefined && Date.now() - Date.parse(updated_at) > ms };
}

export function labelsOf({ labels = [] }: Issue): string[] {
  return labels.map((label) => (typeof label === 'string' ? label : (label.name ?? '')));
}

export function hasLabels(issue: Issue, wanted: readonly string[]): boolean {
  return wanted.every((name) => labelsOf(issue).some((label) => label.toLowerCase() === name.toLowerCase()));
}

export function digestOf(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 10);
}

export function quoted({ user, body }: Pick<Post, 'user' | 'body'>, where = ''): string {
  return `${user?.login}${where} wrote:\n${shortened(body ?? '', 4000)}`;
}

export async function issueItems(github: GitHub, { labels, sinceMs, related }: SourceOf<'issues'>): Promise<Item[]> {
  const query = { state: 'open', labels: labels.join(',') || undefined, ...NEWEST_FIRST };
  const listed = await github.list<Issue>('/issues', query, changedWithin(sinceMs));
  const issues = await notOwn(
    github,
    listed.filter((issue) => !issue.pull_request),
  );
  const more = related && issues.length > 0 ? await relatedTo(github) : '';
  const items: Item[] = [];
  for (const issue of issues.sort((a, b) => a.number - b.number)) {
    const item = await issueItem(github, issue, more);
    items.push({ ...item, subject: { type: 'issue', number: issue.number, labels, revision: item.revision } });
  }
  return items;
}

/** Its revision is its text and its collaborators' comments, so nothing that pawl does to it makes a new one. */
export async function issueItem(github: GitHub, issue: Issue, more = ''): Promise<Item> {
  const { number, title, body, html_url: url } = issue;
  const comments =
    issue.comments === 0 ? [] : await steering(github, await github.list<Post>(`/issues/${number}/comments`));
  const requests = comments.slice(-COMMENTS_KEPT).map((comment) => quoted(comment));
  const paragraphs = [shortened(body ?? '', ITEM_LIMITS.body / 3), more];
  return {
    id: `issue-${number}`,
    title,
    url,
    requests,
    outside: true,
    subject: { type: 'issue', number },
    revision: digestOf(title, body, comments.at(-1)?.id, requests),
    body: shortened(paragraphs.filter(Boolean).join('\n\n'), ITEM_LIMITS.body),
    data: {
      number,
      author: issue.user?.login,
      labels: labelsOf(issue),
      assignees: issue.assignees?.map(({ login }) => login) ?? [],
    },
  };
}

/** What an agent needs in order to label an issue and to tell a duplicate. */
async function relatedTo(github: GitHub): Promise<string> {
  const labels = await github.list<{ name: string }>('/labels');
  const latest = await github.get<Issue[]>('/issues', { state: 'all', per_page: 100, ...NEWEST_FIRST });
  const lines = latest.map(
    ({ number, state, title, pull_request: pull }) =>
      `#${number} (${state}${pull ? ' pull request' : ''}) ${oneLine(title, 120)}`,
  );
  return `The repository’s labels: ${labels.map(({ name }) => name).join(', ')}\n\nIts latest issues and pull requests:\n${lines.join('\n')}`;
}

/** A loop that edits gets only its collaborators' comments. One that looks gets everybody's, as feedback. */
export async function commentItems(github: GitHub, { sinceMs }: SourceOf<'comments'>, edits: boolean): Promise<Item[]> {
  const read = <Each extends Post>(path: string): Promise<Each[]> =>
    github.list<Each>(path, NEWEST_FIRST, changedWithin(sinceMs));
  // The two kinds are numbered apart, so an id alone may name one of each.
  const all = [
    ...(await read<Post & { issue_url: string }>('/issues/comments')).map((each) => ({
      ...each,
      kind: 'comment',
      on: each.issue_url,
      path: undefined,
    })),
    ...(await read<ReviewComment>('/pulls/comments')).map((each) => ({
      ...each,
      kind: 'review-comment',
      on: each.pull_request_url,
    })),
  ].sort((a, b) => Date.parse(a.updated_at) - Date.parse(b.updated_at) || a.id - b.id);
  const comments = edits
    ? await steering(github, all)
    : await notOwn(
        github,
        all.filter(({ user }) => user?.type !== 'Bot'),
      );
  return comments.map(({ id, kind, user, body, html_url: url, on, path }): Item => {
    const number = Number(on.split('/').at(-1));
    const title = `${user?.login} on #${number}: ${oneLine(body ?? '', 80)}`;
    return {
      id: `${kind}-${id}`,
      ...(path && { data: { path } }),
      title,
      url,
      revision: '',
      body: shortened(body ?? '', 8000),
      outside: true,
      subject: { type: 'other', number },
    };
  });
}
