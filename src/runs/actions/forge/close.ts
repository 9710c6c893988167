import { quotesRule } from '../../../core/actions/citation.ts';
import { traceOf } from '../../../core/forge/webhook-events.ts';
import type { Effect } from '../../../core/journal/action.ts';
import { wasReopened } from '../../../forge/github/staleness.ts';
import type { Issue } from '../../../forge/github/types.ts';
import { readObjects } from '../../../workspace/git/objects.ts';
import { leaveTrace } from '../open-forge.ts';
import type { ActionContext, Performer } from '../performer.ts';
import { post } from './comment.ts';

export const close: Performer<'close'> = {
  async perform(actionContext: ActionContext<'close'>): Promise<Effect> {
    const {
      action,
      permit: { cites },
      repository,
      store,
      item,
    } = actionContext;
    const { title = '', body = '' } = action;
    if (cites && !(await isRule(actionContext, cites, title)))
      return { status: 'refused', note: `What it quotes is no whole rule of ${cites}.` };
    const number = item?.subject?.number;
    if (await wasReopened(await actionContext.github(), number))
      return { status: 'refused', note: 'A person has reopened it, so only a person closes it.' };
    await post(actionContext, 'close', cites ? `${body}\n\nFrom ${cites}:\n> ${title.replaceAll('\n', ' ')}` : body);
    await leaveTrace(store, repository.project, traceOf('closed', number));
    const reason = item?.subject?.type === 'issue' && { state_reason: 'not_planned' };
    await (await actionContext.github()).write('PATCH', `/issues/${number}`, { state: 'closed', ...reason });
    return { status: 'done' };
  },

  async happened({ github, item }: ActionContext<'close'>): Promise<boolean> {
    return (await (await github()).get<Issue>(`/issues/${item?.subject?.number}`)).state === 'closed';
  },
};

/** GitHub finds such a file in three places. A pull request must not be judged by rules that it wrote itself. */
async function isRule(
  { repository, state, item }: ActionContext<'close'>,
  file: string,
  quote: string,
): Promise<boolean> {
  const commit = item?.subject?.type === 'pull' ? 'HEAD' : state.spec.origin.base;
  const texts = await readObjects(
    repository,
    ['', '.github/', 'docs/'].map((folder) => `${commit}:${folder}${file}`),
  );
  return texts.some((text) => text !== undefined && quotesRule(text, quote));
}
