import { traceOf } from '../../../core/forge/webhook-events.ts';
import type { Effect } from '../../../core/journal/action.ts';
import { listOf } from '../../../core/shared/text.ts';
import { leaveTrace } from '../open-forge.ts';
import type { ActionContext, Performer } from '../performer.ts';

/** GitHub would make any label that it is given, so only those that the repository has are sent. */
export const label: Performer<'label'> = {
  async perform({
    github: open,
    item,
    action: { values = [] },
    store,
    repository,
  }: ActionContext<'label'>): Promise<Effect> {
    const github = await open();
    const number = item?.subject?.number;
    const known = (await github.list<{ name: string }>('/labels')).map(({ name }) => name);
    const named = (value: string): string | undefined =>
      known.find((name) => name.toLowerCase() === value.toLowerCase());
    const labels = values.flatMap((value) => named(value) ?? []);
    const unknown = values.filter((value) => !named(value));
    const note = unknown.length > 0 ? `The repository has no label ${listOf(unknown)}.` : undefined;
    if (labels.length === 0) return { status: 'refused', note };
    for (const name of labels) await leaveTrace(store, repository.project, traceOf('labeled', number, name));
    await github.write('POST', `/issues/${number}/labels`, { labels });
    return { status: 'done', note };
  },
  happened: async (): Promise<boolean> => false,
};
