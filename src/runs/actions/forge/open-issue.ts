import { marked } from '../../../core/forge/markers.ts';
import { traceOf } from '../../../core/forge/webhook-events.ts';
import type { Effect } from '../../../core/journal/action.ts';
import { digestOf } from '../../../forge/github/issues.ts';
import { findOwn } from '../../../forge/github/permissions.ts';
import type { Issue } from '../../../forge/github/types.ts';
import { leaveTrace } from '../open-forge.ts';
import { type ActionContext, markerOf, type Performer } from '../performer.ts';

/** A loop has one open issue for an item, and rewrites it. That also makes it safe to perform twice. */
export const openIssue: Performer<'open-issue'> = {
  async perform(actionContext: ActionContext<'open-issue'>): Promise<Effect> {
    const {
      action: { title, body = '' },
      permit,
      item,
    } = actionContext;
    const github = await actionContext.github();
    const marker = markerOf(actionContext, item && permit.max === 1 ? item.id : digestOf(title));
    const open = (await github.list<Issue>('/issues', { state: 'open' })).filter((issue) => !issue.pull_request);
    const earlier = await findOwn(github, open, { loop: marker.loop, topic: marker.topic });
    const text = { title, body: marked(body, marker) };
    for (const name of earlier ? [] : permit.labels)
      await leaveTrace(actionContext.store, actionContext.repository.project, traceOf('labeled', marker.key, name));
    const { number, html_url: url } = earlier
      ? await github.write<Issue>('PATCH', `/issues/${earlier.number}`, text)
      : await github.write<Issue>('POST', '/issues', { ...text, labels: permit.labels });
    return { status: 'done', number, url };
  },
  happened: async (): Promise<boolean> => false,
};
