import { addMarker, pullRequestTopic } from '../../../core/forge/markers.ts';
import type { PullRequest } from '../../../core/forge/types.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { rememberOwnLogin } from '../../../forge/authors.ts';
import { type ActionContext, markerFor, type Performer } from '../performer.ts';
import { moveBranch } from '../push.ts';

/** Pushes the work to the run's own branch on `origin`, and opens a pull request from that branch. */
export const openPr: Performer<'open-pr'> = {
  async perform(context: ActionContext<'open-pr'>): Promise<ActionResult> {
    const { action, permission, state, assignment } = context;
    const forge = await context.openForge();
    const pushed = await moveBranch(context, state.spec.branch, '');
    if (pushed.status !== 'done') return pushed;
    const topic = pullRequestTopic(assignment.items, assignment.loop?.digest ?? false);
    const pull = await forge.createPull({
      title: action.title,
      head: state.spec.branch,
      base: action.branch,
      body: addMarker(action.body ?? '', markerFor(context, topic)),
      draft: permission.draft,
    });
    await rememberOwnLogin(forge, pull);
    return toEffect(pull);
  },

  async happened(context: ActionContext<'open-pr'>): Promise<ActionResult | false> {
    const forge = await context.openForge();
    const pull = await forge.findPullFromBranch(context.state.spec.branch);
    return pull ? toEffect(pull) : false;
  },
};

function toEffect({ number, url }: PullRequest): ActionResult {
  return { status: 'done', number, url };
}
