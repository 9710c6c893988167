// What a loop needs its token for. Pushes and fetches are not among these, because they use git's own credentials.
import type { ActionKind } from '../journal/action.ts';
import type { Loop } from '../loops/loop.ts';
import type { Source } from '../loops/source.ts';

/** Each need, with the words that complete "The token can…". */
export const FORGE_NEEDS = {
  'read-issues': 'read issues',
  'read-pulls': 'read pull requests',
  'read-ci': 'read the CI of a commit',
  'read-workflows': 'read workflow runs',
  'read-contents': 'read branches and releases',
  'read-deployments': 'read deployments',
  'write-issues': 'write to issues',
  'write-pulls': 'write to pull requests',
  'write-workflows': 're-run workflows',
  merge: 'merge pull requests',
} as const;

export type ForgeNeed = keyof typeof FORGE_NEEDS;

export interface NeedFinding {
  need: ForgeNeed;
  /** `partial`: the loop works, with the limit that `detail` gives. `unknown`: reading cannot show it. */
  status: 'granted' | 'partial' | 'missing' | 'unknown';
  /** Whole sentences, in the forge's own terms. They say what to grant. */
  detail?: string;
}

const SOURCE_NEEDS: Partial<Record<Source['kind'], ForgeNeed[]>> = {
  issues: ['read-issues'],
  pulls: ['read-pulls', 'read-ci'],
  'failed-runs': ['read-workflows'],
  merged: ['read-pulls'],
  comments: ['read-issues', 'read-pulls'],
};

const EVENT_NEEDS: Record<string, ForgeNeed[]> = {
  issues: ['read-issues'],
  issue_comment: ['read-issues', 'read-pulls'],
  pull_request: ['read-pulls'],
  pull_request_review: ['read-pulls'],
  pull_request_review_comment: ['read-pulls'],
  push: ['read-contents'],
  release: ['read-contents'],
  workflow_run: ['read-workflows'],
  check_suite: ['read-workflows'],
  check_run: ['read-workflows'],
  deployment: ['read-deployments'],
  deployment_status: ['read-deployments'],
};

const ACTION_NEEDS: Partial<Record<ActionKind, ForgeNeed[]>> = {
  'open-issue': ['read-issues', 'write-issues'],
  'open-pr': ['read-pulls', 'read-ci', 'write-pulls'],
  rerun: ['read-workflows', 'write-workflows'],
  merge: ['read-pulls', 'read-ci', 'merge'],
};

/** These write to the item, so what they need depends on whether that is an issue or a pull request. */
const ITEM_ACTIONS: readonly ActionKind[] = ['comment', 'label', 'assign', 'close'];

/** In the order of `FORGE_NEEDS`. `isPolled` is false if the loop's events come by webhook. */
export function needsOfLoop(loop: Pick<Loop, 'source' | 'on' | 'level' | 'permits'>, isPolled: boolean): ForgeNeed[] {
  const { source, on, level, permits } = loop;
  const forSources = (source ?? []).flatMap(({ kind }) => SOURCE_NEEDS[kind] ?? []);
  const forEvents = (on.github?.events ?? []).flatMap((name) => EVENT_NEEDS[name.replace(/\..*/, '')] ?? []);
  // A loop at `report` performs no action.
  const actions = level === 'report' ? [] : permits.map(({ kind }) => kind);
  const needs = [...forSources, ...(isPolled ? forEvents : []), ...actions.flatMap((kind) => ACTION_NEEDS[kind] ?? [])];
  if (actions.some((kind) => ITEM_ACTIONS.includes(kind))) {
    const forItems = source ? forSources : forEvents;
    // Another loop may hand over either kind of item.
    if (on.handOff || forItems.includes('read-issues')) needs.push('read-issues', 'write-issues');
    if (on.handOff || forItems.includes('read-pulls')) needs.push('read-pulls', 'write-pulls');
  }
  return (Object.keys(FORGE_NEEDS) as ForgeNeed[]).filter((need) => needs.includes(need));
}
