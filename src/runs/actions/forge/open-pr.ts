import { addMarker, pullRequestTopic } from '../../../core/forge/markers.ts';
import type { PullRequest } from '../../../core/forge/types.ts';
import type { ActionResult } from '../../../core/journal/action.ts';
import { rememberOwnLogin } from '../../../forge/authors.ts';
import { describeFork, requireStartInUpstream } from '../../../forge/upstream.ts';
import { fetchRef, isAncestor } from '../../../workspace/git/remote.ts';
import { type ActionContext, markerFor, type Performer } from '../performer.ts';
import { ownBranchOf, pushToOwnBranch } from '../push.ts';

/** Pushes the work to the run's own branch on `origin`, and opens a pull request from that branch. */
export const openPr: Performer<'open-pr'> = {
  async perform(context: ActionContext<'open-pr'>): Promise<ActionResult> {
    const { action, permission, state, assignment } = context;
    const forge = await context.openForge();
    const note = assignment.loop || assignment.upstream ? undefined : await describeFork(forge);
    const pushed = await pushToOwnBranch(context, state.spec.branch);
    if (pushed.status !== 'done') return pushed;
    const { commit, newBranch: head = state.spec.branch } = pushed;
    // A revision goes to the pull request that is open already.
    const earlier = state.steering.revision && (await forge.findPullFromBranch(head));
    if (earlier?.state === 'open') return { ...toEffect(earlier), commit };
    // A rebase may have moved the work onto commits that only the fork has.
    if (assignment.upstream) await requireStartInUpstream(forge, action.branch ?? '', state.spec.origin.base);
    const topic = pullRequestTopic(assignment.items, assignment.loop?.digest ?? false);
    const pull = await forge.createPull({
      title: action.title,
      head,
      base: action.branch,
      body: addMarker(action.body ?? '', markerFor(context, topic)),
      draft: permission.draft,
    });
    await rememberOwnLogin(forge, pull);
    return { ...toEffect(pull), commit, note };
  },

  async happened(context: ActionContext<'open-pr'>): Promise<ActionResult | false> {
    const forge = await context.openForge();
    const { state, repository, action } = context;
    const pull = await forge.findPullFromBranch(ownBranchOf(state) ?? state.spec.branch);
    if (!pull) return false;
    const sent = state.delivery.sent.findLast(({ work }) => work === action.commit);
    const found = { ...toEffect(pull), commit: sent?.commit ?? action.commit };
    if (!state.steering.revision) return found;
    // The pull request may be from before the revision.
    const tip = await fetchRef(repository, `refs/heads/${pull.head.branch}`);
    return sent && tip && (await isAncestor(repository, sent.commit, tip.commit)) ? found : false;
  },
};

function toEffect({ number, url }: PullRequest): ActionResult {
  return { status: 'done', number, url };
}
