// Merged pull requests as items.
import { bears } from '../../core/forge/markers.ts';
import { type Item, shortened } from '../../core/loops/item.ts';
import type { GitHub } from './client.ts';
import { changedWithin, labelsOf, NEWEST_FIRST } from './issues.ts';
import { isOwn } from './permissions.ts';
import type { Pull } from './types.ts';

export interface Span {
  branch: string;
  sinceMs?: number;
  /** With these, only the pull requests that were merged as one of them. */
  commits?: ReadonlySet<string>;
}

/** A digest lists what pawl's other loops got merged too. No loop starts a run for a pull request of pawl's. */
export async function mergedItems(
  github: GitHub,
  { branch, sinceMs, commits }: Span,
  loop: { name: string; digest: boolean },
): Promise<Item[]> {
  const closed = await github.list<Pull>(
    '/pulls',
    { state: 'closed', base: branch, ...NEWEST_FIRST },
    changedWithin(sinceMs),
  );
  const inSpan = ({ merged_at: at, merge_commit_sha: commit }: Pull): boolean =>
    Boolean(at) && (commits ? commits.has(commit ?? '') : Date.now() - Date.parse(at ?? '') <= (sinceMs ?? 0));
  const pulls = closed.filter(inSpan);
  const items: Item[] = [];
  for (const pull of pulls.sort(
    (a, b) => Date.parse(a.merged_at ?? '') - Date.parse(b.merged_at ?? '') || a.number - b.number,
  )) {
    if ((!loop.digest || bears(pull, { loop: loop.name })) && (await isOwn(github, pull))) continue;
    const { number, title, html_url: url } = pull;
    const files = loop.digest
      ? undefined
      : await github.get<{ filename: string }[]>(`/pulls/${number}/files`, { per_page: 100 });
    items.push({
      id: `merged-${number}`,
      title,
      url,
      revision: '',
      outside: true,
      subject: { type: 'other', number },
      body: shortened(pull.body ?? '', 4000),
      data: {
        number,
        author: pull.user?.login,
        labels: labelsOf(pull),
        commit: pull.merge_commit_sha,
        files: files?.map(({ filename }) => filename),
      },
    });
  }
  return items;
}
