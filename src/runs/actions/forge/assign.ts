import { traceOf } from '../../../core/forge/webhook-events.ts';
import type { Effect } from '../../../core/journal/action.ts';
import { listOf } from '../../../core/shared/text.ts';
import type { Issue } from '../../../forge/github/types.ts';
import { leaveTrace } from '../open-forge.ts';
import type { ActionContext, Performer } from '../performer.ts';

export const assign: Performer<'assign'> = {
  async perform({
    github,
    item,
    action: { values = [] },
    store,
    repository,
  }: ActionContext<'assign'>): Promise<Effect> {
    const number = item?.subject?.number;
    const assignees = values.map((login) => login.replace(/^@/, ''));
    for (const login of assignees) await leaveTrace(store, repository.project, traceOf('assigned', number, login));
    const issue = await (await github()).write<Issue>('POST', `/issues/${number}/assignees`, { assignees });
    // GitHub passes over people who cannot be assigned, and says nothing of it.
    const passed = assignees.filter(
      (name) => !issue.assignees?.some(({ login }) => login.toLowerCase() === name.toLowerCase()),
    );
    const note = passed.length > 0 ? `GitHub would not assign ${listOf(passed)}.` : undefined;
    return { status: passed.length === assignees.length ? 'refused' : 'done', note };
  },
  happened: async (): Promise<boolean> => false,
};
