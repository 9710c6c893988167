import type { Effect } from '../../core/journal/action.ts';
import type { Step } from '../../core/journal/steps.ts';
import { RateLimited } from '../../forge/errors.ts';
import { objectionTo, performAction, reconcile } from '../actions/index.ts';
import { openGitHub } from '../actions/open-forge.ts';
import type { ActionContext } from '../actions/performer.ts';
import { type RunContext, type StepContext, withLog } from '../context.ts';
import { releaseCommit } from '../exec/commits.ts';

const FENCED: Effect = {
  status: 'stale',
  note: 'The run’s claim expired and went to another, so nothing more was done.',
};

export async function act({ context }: StepContext, { key, resumed }: Extract<Step, { kind: 'act' }>): Promise<void> {
  const { journal, repository, store, scope, mask } = context;
  const { state } = journal;
  const { assignment } = state.spec;
  const { actionPlan } = state.delivery;
  const action = actionPlan?.actions.find((each) => each.key === key);
  const permit = assignment?.permits.find(({ kind }) => kind === action?.kind);
  if (!action || !permit || !assignment) throw new Error(`The action ${key} is not on the agenda.`);
  const delivered = state.work.checkpoints.findLast(({ commit }) => commit === actionPlan?.commit);
  if (delivered) await releaseCommit(context, delivered);
  const item = assignment.items.find(({ id }) => id === action.target);
  const fence: ActionContext['fence'] = async () => (store.shared ? journal.requireOwner() : undefined);
  const github: ActionContext['github'] = () => openGitHub(repository, store, true, fence);
  try {
    const effect = await withLog(context, `action-${permit.kind}`, (log, scratch) =>
      carryOut(
        context,
        { action, permit, state, order: assignment, item, repository, store, github, fence, scope, log, scratch },
        resumed,
      ),
    );
    journal.emit({ type: 'action-ended', key, effect: { ...effect, note: effect.note && mask(effect.note) } });
  } catch (error) {
    if (!(error instanceof RateLimited)) throw error;
    journal.emit({ type: 'limited', until: error.until, message: error.message });
  }
  await journal.flush();
}

/** The journal says that an action has started before it does, so a crash never leads to a blind repeat. */
async function carryOut(
  { journal, claimLease, watcher }: RunContext,
  actionContext: ActionContext,
  resumed: boolean,
): Promise<Effect> {
  const found = resumed ? await reconcile(actionContext) : undefined;
  // A person who has an action tried again knows that it cannot be looked for.
  if (found && (found.status === 'done' || actionContext.action.status === 'started')) return found;
  const objection = await objectionTo(actionContext);
  if (objection) return objection;
  const withdrawn = actionContext.state.delivery.actionPlan?.approved
    ? undefined
    : await watcher.objectsTo?.(actionContext.action, actionContext.state);
  if (withdrawn) return { status: 'failed', note: withdrawn };
  if (claimLease && !(await claimLease.renew())) return FENCED;
  journal.emit({ type: 'action-started', key: actionContext.action.key });
  await journal.flush();
  await actionContext.fence();
  return performAction(actionContext);
}
