import { marked, topicOf } from '../../../core/forge/markers.ts';
import type { Effect } from '../../../core/journal/action.ts';
import type { Pull } from '../../../forge/github/types.ts';
import { type ActionContext, markerOf, type Performer } from '../performer.ts';
import { moveBranch } from '../push.ts';

/** The work goes to `origin` on the run's own branch. */
export const openPr: Performer<'open-pr'> = {
  async perform(actionContext: ActionContext<'open-pr'>): Promise<Effect> {
    const { action, permit, state, order } = actionContext;
    const github = await actionContext.github();
    const pushed = await moveBranch(actionContext, state.spec.branch, '');
    if (pushed.status !== 'done') return pushed;
    const body = marked(action.body ?? '', markerOf(actionContext, topicOf(order.items, order.loop?.digest ?? false)));
    return opened(
      await github.write<Pull>('POST', '/pulls', {
        title: action.title,
        head: state.spec.branch,
        base: action.branch,
        body,
        draft: permit.draft,
      }),
    );
  },

  async happened({ github: open, state }: ActionContext<'open-pr'>): Promise<Effect | false> {
    const github = await open();
    const pulls = await github.list<Pull>('/pulls', { state: 'all', head: `${github.owner}:${state.spec.branch}` });
    const pull = pulls.find(({ head }) => head.ref === state.spec.branch);
    return pull ? opened(pull) : false;
  },
};

function opened({ number, html_url: url }: Pull): Effect {
  return { status: 'done', number, url };
}
