import { quotesRule } from '../../../core/actions/citation.ts';
import { ownActionKey } from '../../../core/forge/events.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { ensureComment } from '../../../forge/comments.ts';
import { readObjects } from '../../../workspace/git/objects.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, markerFor, type Performer, targetNumber } from '../performer.ts';

export const close: Performer<'close'> = {
  async perform(context: ActionContext<'close'>): Promise<ActionResult> {
    const { title: quote = '', body = '' } = context.action;
    const { cites } = context.permission;
    const number = targetNumber(context);
    const forge = await context.openForge();
    if (cites) {
      const paths = forge.policyFolders.map((folder) => folder + cites);
      if (!(await isRuleIn(context, paths, quote)))
        return { status: 'refused', note: `What it quotes is no whole rule of ${cites}.` };
    }
    if (await forge.wasReopened(number))
      return { status: 'refused', note: 'A person has reopened it, so only a person closes it.' };
    const reason = cites ? `${body}\n\nFrom ${cites}:\n> ${quote.replaceAll('\n', ' ')}` : body;
    await ensureComment(forge, number, markerFor(context, 'close'), reason);
    await recordOwnAction(context, ownActionKey('closed', number));
    await forge.close(number, context.item?.subject?.type === 'issue' ? 'issue' : 'pull');
    return { status: 'done' };
  },

  async happened(context: ActionContext<'close'>): Promise<boolean> {
    const forge = await context.openForge();
    const issue = await forge.getIssue(targetNumber(context));
    return issue.state === 'closed';
  },
};

/** For a pull request the files are read from the user's HEAD, because the pull request could have changed the rules. */
async function isRuleIn(context: ActionContext<'close'>, paths: readonly string[], quote: string): Promise<boolean> {
  const commit = context.item?.subject?.type === 'pull' ? 'HEAD' : context.state.spec.origin.base;
  const objects = paths.map((path) => `${commit}:${path}`);
  const texts = await readObjects(context.repository, objects);
  return texts.some((text) => text !== undefined && quotesRule(text, quote));
}
