import type { ActionKind, Effect } from '../core/actions/action.ts';
import { OutsideError } from '../core/errors.ts';
import { command } from './command.ts';
import { notify } from './notify.ts';
import type { Deed, Performer } from './performer.ts';
import { push } from './push.ts';

const PERFORMERS: { [Kind in ActionKind]: Performer<Kind> } = { push, notify, command };

/** What became of an action that was started before. Undefined if it did not happen, and may be performed. */
export async function reconcile(deed: Deed): Promise<Effect | undefined> {
  const unknown = (why: string): Effect => ({ status: 'unknown', note: why });
  try {
    const happened = await (PERFORMERS[deed.permit.kind] as Performer).happened(deed);
    if (happened === undefined) return unknown('pawl was interrupted before it had the answer.');
    return happened ? { status: 'done', note: 'It was found done after an interruption.' } : undefined;
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    return unknown(error.message);
  }
}

export async function performAction(deed: Deed): Promise<Effect> {
  try {
    return await (PERFORMERS[deed.permit.kind] as Performer).perform(deed);
  } catch (error) {
    if (!(error instanceof OutsideError)) throw error;
    return { status: 'failed', note: error.message };
  }
}
