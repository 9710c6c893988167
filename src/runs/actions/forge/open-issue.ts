import { ownActionKey } from '../../../core/forge/events.ts';
import { addMarker, shortHash } from '../../../core/forge/markers.ts';
import type { Issue } from '../../../core/forge/types.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { findOwnPost, rememberOwnLogin } from '../../../forge/authors.ts';
import { ListTooLong } from '../../../forge/errors.ts';
import type { Forge } from '../../../forge/forge.ts';
import { recordOwnAction } from '../own-actions.ts';
import { type ActionContext, markerFor, type Performer } from '../performer.ts';

/** A loop has one open issue for each item, and rewrites that issue. So this action is safe to repeat. */
export const openIssue: Performer<'open-issue'> = {
  async perform(context: ActionContext<'open-issue'>): Promise<ActionResult> {
    const { action, permission, item } = context;
    const forge = await context.openForge();
    const marker = markerFor(context, item && permission.max === 1 ? item.id : shortHash(action.title));
    const text = { title: action.title, body: addMarker(action.body ?? '', marker) };
    const { issues, note } = await readOpenIssues(forge);
    const earlier = await findOwnPost(forge, issues, marker);
    if (earlier) {
      const { number, url } = await forge.updateIssue(earlier.number, text);
      return { status: 'done', number, url };
    }
    for (const name of permission.labels) await recordOwnAction(context, ownActionKey('labeled', marker.key, name));
    const issue = await forge.createIssue({ ...text, labels: permission.labels });
    await rememberOwnLogin(forge, issue);
    return { status: 'done', number: issue.number, url: issue.url, note };
  },
  happened: async (): Promise<boolean> => false,
};

/** In a repository with too many open issues, an old issue of the loop may be missed. `note` then says so. */
async function readOpenIssues(forge: Forge): Promise<{ issues: Issue[]; note?: string }> {
  try {
    return { issues: await forge.listOpenIssues() };
  } catch (error) {
    if (!(error instanceof ListTooLong)) throw error;
    const issues = await forge.sampleOpenIssues([]);
    return { issues, note: ['It may repeat an older issue.', ...forge.omissions.values()].join(' ') };
  }
}
