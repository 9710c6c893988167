// The source `merged`: merged pull requests as items.
import { matchesMarker } from '../../core/forge/markers.ts';
import type { PullRequest } from '../../core/forge/types.ts';
import { type Item, truncateMiddle } from '../../core/loops/item.ts';
import { isOwnPost } from '../authors.ts';
import type { Forge } from '../forge.ts';

export interface MergeRange {
  branch: string;
  sinceMs?: number;
  /** If given, only pull requests whose merge commit is one of these are listed. */
  commits?: ReadonlySet<string>;
}

/** No loop starts a run for a pull request that pawl opened. A digest does list those of pawl's other loops. */
export async function listMergedItems(
  forge: Forge,
  range: MergeRange,
  loop: { name: string; digest: boolean },
): Promise<Item[]> {
  const closed = await forge.sampleClosedPulls(range.branch, range.sinceMs);
  const merged = closed.filter((pull) => isInRange(pull, range));
  merged.sort((a, b) => Date.parse(a.mergedAt ?? '') - Date.parse(b.mergedAt ?? '') || a.number - b.number);
  const items: Item[] = [];
  for (const pull of merged) {
    const isSkippedIfOwn = !loop.digest || matchesMarker(pull, { loop: loop.name });
    if (isSkippedIfOwn && (await isOwnPost(forge, pull))) continue;
    const { number, title, url } = pull;
    items.push({
      id: `merged-${number}`,
      title,
      url,
      revision: '',
      outside: true,
      subject: { type: 'other', number, isPull: true },
      body: truncateMiddle(pull.body ?? '', 4000),
      data: {
        number,
        author: pull.author?.login,
        labels: pull.labels,
        commit: pull.mergeCommit,
        files: loop.digest ? undefined : await forge.listChangedFiles(number),
      },
    });
  }
  return items;
}

function isInRange({ mergedAt, mergeCommit }: PullRequest, { commits, sinceMs = 0 }: MergeRange): boolean {
  if (!mergedAt) return false;
  if (commits) return commits.has(mergeCommit ?? '');
  return Date.now() - Date.parse(mergedAt) <= sinceMs;
}
