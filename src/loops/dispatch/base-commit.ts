// The commit that a job starts from.

import type { Subject } from '../../core/forge/subject.ts';
import type { Assignment } from '../../core/journal/assignment.ts';
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { PlannedJob } from '../../core/loops/jobs.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { rebase } from '../../workspace/git/rebase.ts';
import { fetchRef, resolveSnapshot } from '../../workspace/git/remote.ts';
import { mergesCleanly } from '../../workspace/git/replay.ts';
import type { FireContext, Skipped } from './types.ts';

export interface StartPoint {
  /** Absent if the job starts from the checkout with its uncommitted work. */
  base?: Snapshot;
  rebase?: Assignment['rebase'];
  /** The commit of the base branch, which is named in the conflict markers. */
  against?: string;
  /** Why the job must be left to a person, and only gets a report. */
  forPerson?: string;
}

/** The tip of the branch on `origin`. Without `origin` it is the local branch's tip, and without a branch the checkout's HEAD. */
export async function findStartPoint(
  firing: FireContext,
  { branch, uncommitted }: PlannedJob,
  subject: Subject | undefined,
  edits: boolean,
): Promise<StartPoint | Skipped> {
  const { project, repository, remote } = firing;
  const branchRef = branch && `refs/heads/${branch}`;
  const ref = subject?.fork ? project.forgeProvider.pullRef(subject.number ?? 0) : branchRef;
  if (!ref || !remote) {
    if (uncommitted) return {};
    const git = gitIn(project.place.checkout, project.env);
    const base = (ref && (await resolveSnapshot(git, ref))) || (await resolveSnapshot(git, 'HEAD'));
    if (!base) throw new OutsideError('The repository has no commit for a loop to start from.');
    return { base };
  }
  const base = await fetchRef(repository, ref);
  if (!base) return { skip: `origin has no ${branch ? `branch ${branch}` : ref}.`, cause: 'item' };
  if (subject?.head && subject.head !== base.commit)
    return { skip: 'It has a newer commit, and the next fire looks at that.', cause: 'claim' };
  return edits && subject?.rebase ? rebaseIfNeeded(firing, base, subject) : { base };
}

/** A rebase rewrites a person's branch, so a forge's guess is not enough for one. */
async function rebaseIfNeeded(firing: FireContext, head: Snapshot, subject: Subject): Promise<StartPoint | Skipped> {
  const { repository } = firing;
  const target = subject.mayConflict && (await fetchRef(repository, `refs/heads/${subject.base}`));
  if (!target || !(await mergesCleanly(repository, target.commit, head.commit)))
    return rebaseOntoBase(firing, head, subject);
  return subject.red || subject.asks
    ? { base: head }
    : { skip: `It has no conflict with ${subject.base}.`, cause: 'claim' };
}

async function rebaseOntoBase(
  { repository, definition }: FireContext,
  head: Snapshot,
  subject: Subject,
): Promise<StartPoint> {
  if (!definition.loop.permits.some(({ kind }) => kind === 'rebase'))
    return {
      base: head,
      forPerson: subject.red || subject.asks ? undefined : 'It needs a rebase, which is not among the loop’s actions.',
    };
  const target = await fetchRef(repository, `refs/heads/${subject.base}`);
  const result = target && (await rebase(repository, head.commit, target.commit));
  if (!result)
    return {
      base: head,
      forPerson: `It conflicts with ${subject.base} in more than lines of text, so pawl does not rebase it.`,
    };
  const { start, onto, conflicts } = result;
  return { base: start, against: target.commit, rebase: { from: head.commit, onto, conflicts } };
}
