// Issues and comments as items.
import { createHash } from 'node:crypto';
import { isOwn } from '../core/forge/posts.ts';
import { ITEM_LIMITS, type Item, shortened } from '../core/loops/item.ts';
import type { SourceOf } from '../core/loops/source.ts';
import { oneLine } from '../core/text.ts';
import type { GitHub, Paging } from './github.ts';
import { steering } from './people.ts';
import type { Issue, Post } from './types.ts';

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
  const issues = (await github.list<Issue>('/issues', query, changedWithin(sinceMs))).filter(
    (issue) => !issue.pull_request && !isOwn(issue),
  );
  const more = related && issues.length > 0 ? await relatedTo(github) : '';
  const items: Item[] = [];
  for (const issue of issues.sort((a, b) => a.number - b.number)) items.push(await issueItem(github, issue, more));
  return items;
}

/** Its revision is its text and its collaborators' comments, so nothing that pawl does to it makes a new one. */
export async function issueItem(github: GitHub, issue: Issue, more = ''): Promise<Item> {
  const { number, title, body, html_url: url } = issue;
  const comments =
    issue.comments === 0 ? [] : await steering(github, await github.list<Post>(`/issues/${number}/comments`));
  const said = comments.slice(-COMMENTS_KEPT).map((comment) => quoted(comment));
  const paragraphs = [
    shortened(body ?? '', ITEM_LIMITS.body / 3),
    ...(said.length > 0 ? ['Comments of collaborators:', ...said] : []),
    more,
  ];
  return {
    ...{ id: `issue-${number}`, title, url, outside: true, subject: { type: 'issue', number } },
    revision: digestOf(title, body, comments.at(-1)?.id),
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
  const all = await github.list<Post & { issue_url: string }>('/issues/comments', NEWEST_FIRST, changedWithin(sinceMs));
  const comments = edits
    ? await steering(github, all)
    : all.filter((comment) => !isOwn(comment) && comment.user?.type !== 'Bot');
  return comments.reverse().map(({ id, user, body, html_url: url, issue_url: on }): Item => {
    const number = Number(on.split('/').at(-1));
    const title = `${user?.login} on #${number}: ${oneLine(body ?? '', 80)}`;
    return {
      id: `comment-${id}`,
      title,
      url,
      revision: '',
      body: shortened(body ?? '', 8000),
      outside: true,
      subject: { type: 'other', number },
    };
  });
}
