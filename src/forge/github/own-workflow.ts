// The workflow in which pawl itself runs. Its runs say nothing about a commit, and reacting to them would never end.
import { fallbackOn } from '../errors.ts';
import type { GitHubClient } from './client.ts';
import type { WorkflowRunJson } from './types.ts';

const OWN_PATH = '.github/workflows/pawl.yml';

/** Takes a workflow or one of its runs. A run's path may end in `@` and a ref. */
export function isOwnWorkflow({ path }: { path?: unknown }): boolean {
  return typeof path === 'string' && path.split('@')[0] === OWN_PATH;
}

/** A check suite never moves to another workflow, so GitHub is asked only once. */
export async function isOwnCheckSuite(client: GitHubClient, suite: number): Promise<boolean> {
  const key = `own suite ${suite}`;
  const known = await client.cache.get<boolean>(key);
  if (known !== undefined) return known;
  const runs = await client
    .listAll<WorkflowRunJson>('/actions/runs', { check_suite_id: suite }, 'workflow_runs')
    .catch(fallbackOn([404], []));
  const isOwn = runs.some(isOwnWorkflow);
  if (runs.length > 0) await client.cache.set(key, isOwn);
  return isOwn;
}
