import { performAction, reconcile } from '../../actions/index.ts';
import type { Effect } from '../../core/actions/action.ts';
import type { Step } from '../../core/events.ts';
import { type StepContext, withLog } from '../context.ts';

const FENCED: Effect = {
  status: 'stale',
  note: 'The run’s claim expired and went to another, so nothing more was done.',
};

/** The journal says that an action has started before it does, so a crash never leads to a blind repeat. */
export async function act({ context }: StepContext, { key, resumed }: Extract<Step, { kind: 'act' }>): Promise<void> {
  const { journal, repository, scope, tenure, mask } = context;
  const { state } = journal;
  const action = state.agenda?.actions.find((each) => each.key === key);
  const permit = state.order?.permits.find(({ kind }) => kind === action?.kind);
  const { order } = state;
  if (!action || !permit || !order) throw new Error(`The action ${key} is not on the agenda.`);

  const { status, note } = await withLog(context, `action-${permit.kind}`, async (log, scratch) => {
    const deed = { action, permit, state, order, repository, scope, log, scratch };
    const found = resumed ? await reconcile(deed) : undefined;
    if (found) return found;
    if (tenure && !(await tenure.renew())) return FENCED;
    journal.emit({ type: 'action-started', key });
    await journal.flush();
    return performAction(deed);
  });
  journal.emit({ type: 'action-ended', key, effect: { status, note: note && mask(note) } });
  await journal.flush();
}
