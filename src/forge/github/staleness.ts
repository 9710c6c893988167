// The live state of what a run is about.
import type { Sighting } from '../../core/forge/follow-pr.ts';
import type { Subject } from '../../core/forge/subject.ts';
import { orElse } from '../errors.ts';
import { redOnBranch } from './ci/failed-runs.ts';
import { ciOf } from './ci/status.ts';
import type { GitHub } from './client.ts';
import { hasLabels, issueItem } from './issues.ts';
import type { Issue, Pull } from './types.ts';

/** Why work on a subject is no longer wanted, if it is not. `own` is a commit that the run has pushed. */
export async function whyStale(
  github: GitHub,
  { type, number, head, workflows, labels = [], revision }: Subject,
  own?: string,
): Promise<string | undefined> {
  const unlabelled = (name: string, issue: Issue): string | undefined => {
    const lost = labels.find((label) => !hasLabels(issue, [label]));
    return lost && `${name} #${number} has lost the label ${lost}.`;
  };
  if (type === 'issue') {
    const issue = await github.get<Issue>(`/issues/${number}`).catch(orElse([410], undefined));
    if (issue?.state !== 'open') return `Issue #${number} has been closed.`;
    const changed = revision !== undefined && revision !== (await issueItem(github, issue)).revision;
    return changed ? `Issue #${number} has new text or a collaborator’s new comment.` : unlabelled('Issue', issue);
  }
  if (type === 'pull') {
    const pull = await github.get<Pull>(`/pulls/${number}`);
    if (pull.state !== 'open') return `Pull request #${number} has been ${pull.merged_at ? 'merged' : 'closed'}.`;
    if (![head, own].includes(pull.head.sha)) return `Pull request #${number} has a newer commit.`;
    return unlabelled('Pull request', pull);
  }
  if (!workflows) return undefined;
  const red = await redOnBranch(github, workflows.ids, workflows.branch);
  return red.length > 0 ? undefined : `${workflows.branch} is green again.`;
}

/** With `commit`, also what CI says of it. */
export async function lookAtPull(github: GitHub, number: number, commit: string | undefined): Promise<Sighting> {
  const pull = await github.get<Pull>(`/pulls/${number}`);
  const state = pull.state === 'open' ? 'open' : pull.merged_at ? 'merged' : 'closed';
  const ci = state === 'open' && commit === pull.head.sha ? await ciOf(github, commit) : undefined;
  return { state, head: pull.head.sha, statuses: ci?.statuses };
}

/** An issue says so itself, and a pull request only in its events. */
export async function wasReopened(github: GitHub, number: number | undefined): Promise<boolean> {
  const issue = await github.get<Issue>(`/issues/${number}`);
  if (!issue.pull_request) return issue.state_reason === 'reopened';
  return (await github.list<{ event: string }>(`/issues/${number}/events`)).some(({ event }) => event === 'reopened');
}
