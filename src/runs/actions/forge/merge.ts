import { traceOf } from '../../../core/forge/webhook-events.ts';
import type { Effect } from '../../../core/journal/action.ts';
import { ciOf } from '../../../forge/github/ci/status.ts';
import type { Pull } from '../../../forge/github/types.ts';
import { leaveTrace } from '../open-forge.ts';
import type { ActionContext, Performer } from '../performer.ts';

/** Only the commit that the run saw, and only if CI is green on it and GitHub finds nothing in the way. */
export const merge: Performer<'merge'> = {
  async perform({ github: open, item, permit, store, repository }: ActionContext<'merge'>): Promise<Effect> {
    const github = await open();
    const { number, head = '' } = item?.subject ?? {};
    const pull = await github.get<Pull>(`/pulls/${number}`);
    const refused = (why: string): Effect => ({ status: 'refused', note: `It is not merged, because ${why}.` });
    if (pull.head.sha !== head) return refused('it has a newer commit');
    if (pull.draft || !['clean', 'has_hooks'].includes(pull.mergeable_state ?? ''))
      return refused(`GitHub calls it ${pull.draft ? 'a draft' : pull.mergeable_state}`);
    const { state } = await ciOf(github, head);
    if (state !== 'green') return refused(`its CI is ${state}`);
    await leaveTrace(store, repository.project, traceOf('closed', number));
    await github.write('PUT', `/pulls/${number}/merge`, { sha: head, merge_method: permit.method });
    return { status: 'done' };
  },

  async happened({ github, item }: ActionContext<'merge'>): Promise<boolean> {
    return Boolean((await (await github()).get<Pull>(`/pulls/${item?.subject?.number}`)).merged_at);
  },
};
