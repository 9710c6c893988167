import { quotesRule } from '../../../core/actions/citation.ts';
import { ownActionKey } from '../../../core/forge/events.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { ensureComment } from '../../../forge/comments.ts';
import { readObjects } from '../../../workspace/git/objects.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, markerFor, type Performer, requireTarget } from '../performer.ts';

export const close: Performer<'close'> = {
  async perform(context: ActionContext<'close'>): Promise<ActionResult> {
    const { title: quote = '', body = '' } = context.action;
    const { cites } = context.permission;
    const target = requireTarget(context);
    const forge = await context.openForge();
    if (cites) {
      const paths = forge.policyFolders.map((folder) => folder + cites);
      if (!(await isRuleIn(context, paths, quote)))
        return { status: 'refused', note: `What it quotes is no whole rule of ${cites}.` };
    }
    if (await forge.wasReopened(target))
      return { status: 'refused', note: 'A person has reopened it, so only a person closes it.' };
    const reason = cites ? `${body}\n\nFrom ${cites}:\n> ${quote.replaceAll('\n', ' ')}` : body;
    await ensureComment(forge, target, markerFor(context, 'close'), reason);
    await recordOwnAction(context, ownActionKey('closed', target.number));
    await forge.close(target);
    return { status: 'done' };
  },

  async happened(context: ActionContext<'close'>): Promise<boolean> {
    const forge = await context.openForge();
    const { type, number } = requireTarget(context);
    const { state } = await (type === 'pull' ? forge.getPull(number) : forge.getIssue(number));
    return state !== 'open';
  },
};

/** For a pull request the files are read from the user's HEAD, because the pull request could have changed the rules. */
async function isRuleIn(context: ActionContext<'close'>, paths: readonly string[], quote: string): Promise<boolean> {
  const commit = context.item?.subject?.type === 'pull' ? 'HEAD' : context.state.spec.origin.base;
  const objects = paths.map((path) => `${commit}:${path}`);
  const texts = await readObjects(context.repository, objects);
  return texts.some((text) => text !== undefined && quotesRule(text, quote));
}
