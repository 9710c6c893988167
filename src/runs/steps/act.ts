import { mayBeOutage, retryTimeInOutage } from '../../core/actions/outage.ts';
import type { ActionResult } from '../../core/journal/action.ts';
import type { RunState } from '../../core/journal/state.ts';
import type { Step } from '../../core/journal/steps.ts';
import type { Mask } from '../../core/security/redact.ts';
import { RateLimited } from '../../forge/errors.ts';
import type { Forge } from '../../forge/forge.ts';
import { requireUpstream } from '../../forge/upstream.ts';
import { checkStillWanted, isForgeDown, performAction, reconcile } from '../actions/index.ts';
import { openForge } from '../actions/open-forge.ts';
import type { ActionContext } from '../actions/performer.ts';
import { type RunContext, type StepContext, withLog } from '../context.ts';
import { releaseCommit } from '../exec/commits.ts';

const CLAIM_LOST: ActionResult = {
  status: 'stale',
  note: 'The run’s claim expired and went to another, so nothing more was done.',
};

interface Attempt {
  effect: ActionResult;
  /** False if the attempt ended before the action began. */
  wasPerformed: boolean;
}

export async function act({ context }: StepContext, { key, resumed }: Extract<Step, { kind: 'act' }>): Promise<void> {
  const { journal, repository, store, scope, mask } = context;
  const { state } = journal;
  const { assignment } = state.spec;
  const { actionPlan } = state.delivery;
  const action = actionPlan?.actions.find((each) => each.key === key);
  const permission = assignment?.permits.find(({ kind }) => kind === action?.kind);
  if (!action || !permission || !assignment) throw new Error(`The action ${key} is not in the action plan.`);
  const delivered = state.work.checkpoints.findLast(({ commit }) => commit === actionPlan?.commit);
  if (delivered) await releaseCommit(context, delivered);
  const item = assignment.items.find(({ id }) => id === action.target);
  const fence = async (): Promise<void> => {
    if (store.shared) await journal.requireOwner();
  };
  const openRunsForge = async (): Promise<Forge> => {
    const origin = await openForge(repository, store, { mayUseReserve: true, beforeWrite: fence });
    return assignment.upstream ? requireUpstream(origin, assignment.upstream) : origin;
  };
  const attempt = (): Promise<Attempt> =>
    withLog(context, `action-${permission.kind}`, (log, scratch) => {
      const current = journal.state.delivery.actionPlan?.actions.find((each) => each.key === key) ?? action;
      const actionContext: ActionContext = {
        action: current,
        permission,
        // A second try must know what the first has pushed.
        get state(): RunState {
          return journal.state;
        },
        assignment,
        item,
        repository,
        store,
        openForge: openRunsForge,
        fence,
        record: (event) => journal.append([event]),
        scope,
        log,
        scratch,
      };
      return performOnce(context, actionContext, resumed || current.status === 'started');
    });
  /** Returns true if the action now waits. It stays open, so the next try first finds out whether it has happened. */
  const waitIfForgeIsDown = async (result: ActionResult): Promise<boolean> => {
    const until = retryTimeInOutage(journal.state, key, result, Date.now());
    if (until === undefined || !(await isForgeDown({ openForge: openRunsForge }))) return false;
    journal.emit({ type: 'limited', until, message: mask(result.note ?? ''), isOutage: true });
    await journal.flush();
    return true;
  };
  try {
    let { effect } = await attempt();
    if (await waitIfForgeIsDown(effect)) return;
    // The forge may have come back between the failure and the question.
    if (mayBeOutage(journal.state, key, effect)) {
      const second = await attempt();
      if (await waitIfForgeIsDown(second.effect)) return;
      // The error that failed the first try may also keep the second from finding out what has happened.
      if (second.wasPerformed || second.effect.status !== 'unknown') effect = second.effect;
    }
    if (effect.status === 'done' && effect.commit && action.kind === 'push' && !action.newBranch)
      journal.emit({
        type: 'landed',
        branch: action.branch ?? '',
        work: actionPlan?.commit ?? '',
        commit: effect.commit,
      });
    journal.emit({ type: 'action-ended', key, effect: maskedEffect(effect, mask) });
  } catch (error) {
    if (!(error instanceof RateLimited)) throw error;
    journal.emit({ type: 'limited', until: error.until, message: error.message });
  }
  await journal.flush();
}

/** `action-started` is written before the action begins, so that after a crash pawl checks before it repeats the action. */
async function performOnce(context: RunContext, actionContext: ActionContext, resumed: boolean): Promise<Attempt> {
  const settled = await findResultWithoutActing(context, actionContext, resumed);
  if (settled) return { effect: settled, wasPerformed: false };
  context.journal.emit({ type: 'action-started', key: actionContext.action.key });
  await context.journal.flush();
  await actionContext.fence();
  return { effect: await performAction(actionContext), wasPerformed: true };
}

/** Undefined if the action has not happened yet, is still wanted and is allowed. */
async function findResultWithoutActing(
  { claimLease, watcher }: RunContext,
  actionContext: ActionContext,
  resumed: boolean,
): Promise<ActionResult | undefined> {
  const found = resumed ? await reconcile(actionContext) : undefined;
  // If a person asked for a retry, they know that pawl cannot tell whether the action happened, so it is performed.
  if (found && (found.status === 'done' || actionContext.action.status === 'started')) return found;
  const objection = await checkStillWanted(actionContext);
  if (objection) return objection;
  const withdrawn = actionContext.state.delivery.actionPlan?.approved
    ? undefined
    : await watcher.whyNotAllowed?.(actionContext.action, actionContext.state);
  if (withdrawn) return { status: 'failed', note: withdrawn };
  return claimLease && !(await claimLease.renew()) ? CLAIM_LOST : undefined;
}

function maskedEffect(effect: ActionResult, mask: Mask): ActionResult {
  const { note, needsRebase } = effect;
  const objection = needsRebase?.objection;
  const masked = objection?.kind === 'message' ? { ...objection, output: mask(objection.output) } : objection;
  return { ...effect, note: note && mask(note), needsRebase: needsRebase && { ...needsRebase, objection: masked } };
}
