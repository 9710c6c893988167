// Reads the current state of the issue, pull request or branch that a run is about.
import type { PullStatus } from '../core/forge/follow-pr.ts';
import { type Subject, whyIssueIsStale, whyPullIsStale } from '../core/forge/subject.ts';
import { fallbackOn } from './errors.ts';
import type { Forge } from './forge.ts';
import { readIssueItem } from './items/issues.ts';
import { readRedRunsOnBranch } from './workflows.ts';

/** Why work on the subject is no longer wanted. Undefined if it still is. `ownCommit` is a commit that the run pushed. */
export async function whyStale(forge: Forge, subject: Subject, ownCommit?: string): Promise<string | undefined> {
  const { type, number = 0, workflows } = subject;
  if (type === 'issue') {
    // 410 means that the issue was deleted.
    const issue = await forge.getIssue(number).catch(fallbackOn([410], undefined));
    const needsRevision = issue?.state === 'open' && subject.revision !== undefined;
    const revision = needsRevision ? (await readIssueItem(forge, issue)).revision : undefined;
    return whyIssueIsStale(subject, issue, revision);
  }
  if (type === 'pull') return whyPullIsStale(subject, await forge.getPull(number), ownCommit);
  if (!workflows) return undefined;
  const redRuns = await readRedRunsOnBranch(forge, workflows.ids, workflows.branch);
  return redRuns.length > 0 ? undefined : `${workflows.branch} is green again.`;
}

/** CI is only read while the pull request is open and `commit` is its head. */
export async function readPullStatus(forge: Forge, number: number, commit: string | undefined): Promise<PullStatus> {
  const { state, head } = await forge.getPull(number);
  const ci = state === 'open' && commit === head.commit ? await forge.readCi(commit) : undefined;
  return { state, head: head.commit, statuses: ci?.statuses };
}
