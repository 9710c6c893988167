// The live state of what a run is about.
import type { Sighting } from '../core/forge/follow.ts';
import type { Subject } from '../core/forge/subject.ts';
import { ciOf } from './ci.ts';
import { orElse } from './errors.ts';
import { redRuns } from './failures.ts';
import type { GitHub } from './github.ts';
import type { Issue, Pull } from './types.ts';

/** Why work on a subject is no longer wanted, if it is not. `own` is a commit that the run has pushed. */
export async function whyStale(
  github: GitHub,
  { type, number, head, workflows }: Subject,
  own?: string,
): Promise<string | undefined> {
  if (type === 'issue') {
    const issue = await github.get<Issue>(`/issues/${number}`).catch(orElse([410], undefined));
    return issue?.state === 'open' ? undefined : `Issue #${number} has been closed.`;
  }
  if (type === 'pull') {
    const pull = await github.get<Pull>(`/pulls/${number}`);
    if (pull.state !== 'open') return `Pull request #${number} has been ${pull.merged_at ? 'merged' : 'closed'}.`;
    return [head, own].includes(pull.head.sha) ? undefined : `Pull request #${number} has a newer commit.`;
  }
  if (!workflows) return undefined;
  const red = await redRuns(github, workflows.branch);
  return red.some(({ run }) => workflows.ids.includes(run.workflow_id))
    ? undefined
    : `${workflows.branch} is green again.`;
}

/** With `commit`, also what CI says of it. */
export async function lookAtPull(github: GitHub, number: number, commit: string | undefined): Promise<Sighting> {
  const pull = await github.get<Pull>(`/pulls/${number}`);
  const state = pull.state === 'open' ? 'open' : pull.merged_at ? 'merged' : 'closed';
  const ci = state === 'open' && commit === pull.head.sha ? await ciOf(github, commit) : undefined;
  return { state, head: pull.head.sha, ci: ci && { state: ci.state, failing: ci.failing.map(({ name }) => name) } };
}
