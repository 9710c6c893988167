// Which of GitHub's events start a job of the Actions workflow.

import type { Loop } from '../loop.ts';
import type { Source } from '../source.ts';

/** The value of an event's key under `on:` in a workflow. */
export interface EventFilter {
  types?: string[];
  branches?: string[];
  workflows?: string[];
}

/** A job finds events by polling, so only the activity types that change what polling sees are worth a job. */
const FILTERS: Record<string, EventFilter> = {
  issues: { types: ['opened', 'edited', 'closed', 'reopened', 'labeled', 'unlabeled', 'assigned'] },
  issue_comment: { types: ['created'] },
  pull_request: {
    types: ['opened', 'edited', 'closed', 'reopened', 'synchronize', 'labeled', 'unlabeled', 'ready_for_review'],
  },
  pull_request_review: { types: ['submitted'] },
  pull_request_review_comment: { types: ['created'] },
  push: { branches: ['**'] },
  workflow_run: { types: ['completed'] },
  deployment: {},
  deployment_status: {},
  release: { types: ['published'] },
};

/** The events that announce a source's new items. */
const EVENTS_OF_SOURCE: Partial<Record<Source['kind'], string[]>> = {
  issues: ['issues'],
  pulls: ['pull_request', 'workflow_run'],
  'failed-runs': ['workflow_run'],
  merged: ['pull_request'],
  comments: ['issue_comment'],
};

export type WorkflowEvents = Record<string, EventFilter>;

/**
 * The events that the loops listen for. `otherWorkflows` are the names of the workflows whose runs may start a job.
 * Without any, `workflow_run` is left out.
 */
export function workflowEvents(loops: readonly Loop[], otherWorkflows: readonly string[]): WorkflowEvents {
  const wanted = loops.flatMap(eventsOf);
  const events: WorkflowEvents = {};
  for (const [name, filter] of Object.entries(FILTERS)) {
    const actions = wanted.filter((each) => each.name === name).map(({ action }) => action);
    if (actions.length === 0 || (name === 'workflow_run' && otherWorkflows.length === 0)) continue;
    const isNarrow = actions.every((action) => action !== undefined && filter.types?.includes(action));
    events[name] = {
      ...filter,
      ...(isNarrow && { types: filter.types?.filter((type) => actions.includes(type)) }),
      ...(name === 'workflow_run' && { workflows: otherWorkflows.map(escapePattern) }),
    };
  }
  return events;
}

/** Whether events start a job for the new items of all of the loop's sources. Its interval is then only a fallback. */
export function isServedByEvents(loop: Loop, events: WorkflowEvents): boolean {
  const heard = eventsOf(loop)
    .filter(({ name, action }) => name in events && (action === undefined || action === 'completed'))
    .map(({ name }) => name);
  const isAnnounced = ({ kind }: Source): boolean =>
    EVENTS_OF_SOURCE[kind]?.every((name) => heard.includes(name)) ?? false;
  return loop.source?.every(isAnnounced) ?? false;
}

/** The checks of Actions start no workflow, and polling finds them among the workflow runs. */
function eventsOf({ on }: Loop): { name: string; action?: string }[] {
  return (on.github?.events ?? []).map((event) => {
    const [name = '', action] = event.split('.');
    return { name: name.startsWith('check_') ? 'workflow_run' : name, action };
  });
}

/** GitHub reads a workflow's name as a pattern, and refuses the whole file for a name such as "C++". */
function escapePattern(name: string): string {
  return name.replace(/[\\*?+[\]!]/g, '\\$&');
}
