// What has become of the comments of a run's latest review.

import type { ReviewedFile } from '../../core/views/diff-order.ts';
import { prepareForReview } from '../../core/views/diff-order.ts';
import type { CommentOutcome } from '../../core/views/review.ts';
import { outcomeOf } from '../../core/views/review.ts';
import { changesBetween, readablePatch } from '../../workspace/git/objects.ts';
import type { Host } from '../host.ts';
import { repositoryOf } from '../repository.ts';
import { chooseCheckpoint, readRun } from './runs.ts';

export async function readReview(host: Host, id: string): Promise<CommentOutcome[]> {
  const { state } = await readRun(host, id);
  const { comments } = state.steering;
  const { commit: now } = chooseCheckpoint(state, undefined, true);
  const commits = [...new Set(comments.map(({ commit }) => commit))];
  if (commits.length === 0) return [];
  const repository = await repositoryOf(host, state, [...commits, now]);
  const since = new Map<string, ReviewedFile[]>();
  for (const commit of commits) {
    const [changes, patch] = await Promise.all([
      changesBetween(repository, commit, now),
      readablePatch(repository, commit, now),
    ]);
    since.set(commit, prepareForReview(changes, patch));
  }
  return comments.map((comment) =>
    outcomeOf(
      comment,
      since.get(comment.commit)?.find(({ path }) => path === comment.path),
    ),
  );
}
