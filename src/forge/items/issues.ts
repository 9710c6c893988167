// The source `issues`: open issues as items.
import { shortHash } from '../../core/forge/markers.ts';
import { quotePost } from '../../core/forge/review-requests.ts';
import type { Issue } from '../../core/forge/types.ts';
import { ITEM_LIMITS, type Item, truncateMiddle } from '../../core/loops/item.ts';
import type { SourceOf } from '../../core/loops/source.ts';
import { oneLine } from '../../core/shared/text.ts';
import { selectTrustedPosts, withoutOwnPosts } from '../authors.ts';
import type { Forge } from '../forge.ts';

const COMMENTS_KEPT = 20;
const RELATED_ISSUES = 100;

export async function listIssueItems(forge: Forge, { labels, sinceMs, related }: SourceOf<'issues'>): Promise<Item[]> {
  const issues = await withoutOwnPosts(forge, await forge.sampleOpenIssues(labels, sinceMs));
  const appendix = related && issues.length > 0 ? await describeRelated(forge) : '';
  const items: Item[] = [];
  for (const issue of issues.sort((a, b) => a.number - b.number)) {
    const item = await readIssueItem(forge, issue, appendix);
    items.push({ ...item, subject: { type: 'issue', number: issue.number, labels, revision: item.revision } });
  }
  return items;
}

/** The revision covers only the issue's text and its collaborators' comments, so no action of pawl's changes it. */
export async function readIssueItem(forge: Forge, issue: Issue, appendix = ''): Promise<Item> {
  const { number, title, body, url } = issue;
  const comments =
    issue.commentCount === 0
      ? []
      : await selectTrustedPosts(forge, await forge.listComments({ type: 'issue', number }));
  const requests = comments.slice(-COMMENTS_KEPT).map((comment) => quotePost(comment));
  const paragraphs = [truncateMiddle(body ?? '', ITEM_LIMITS.body / 3), appendix];
  return {
    id: `issue-${number}`,
    title,
    url,
    requests,
    outside: true,
    subject: { type: 'issue', number },
    revision: shortHash(title, body, comments.at(-1)?.id, requests),
    body: truncateMiddle(paragraphs.filter(Boolean).join('\n\n'), ITEM_LIMITS.body),
    data: {
      number,
      author: issue.author?.login,
      labels: issue.labels,
      assignees: issue.assignees,
    },
  };
}

/** What an agent needs in order to label an issue and to recognize a duplicate. */
async function describeRelated(forge: Forge): Promise<string> {
  const labels = await forge.listLabels();
  const latest = await forge.getLatestIssues(RELATED_ISSUES);
  const lines = latest.map(
    ({ number, state, title, isPull }) =>
      `#${number} (${state}${isPull ? ' pull request' : ''}) ${oneLine(title, 120)}`,
  );
  return `The repository’s labels: ${labels.join(', ')}\n\nIts latest issues and pull requests:\n${lines.join('\n')}`;
}
