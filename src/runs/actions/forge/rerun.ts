import type { ActionResult } from '../../../core/journal/action.ts';
import type { ActionContext, Performer } from '../performer.ts';

/** A workflow run that anybody has re-run is not re-run again. So this action is safe to repeat. */
export const rerun: Performer<'rerun'> = {
  async perform({ openForge, item }: ActionContext<'rerun'>): Promise<ActionResult> {
    const { name, workflows } = await openForge();
    if (!workflows?.rerunFailedJobs) return { status: 'refused', note: `pawl cannot re-run CI on ${name}.` };
    for (const id of item?.subject?.reruns ?? []) await workflows.rerunFailedJobs(id);
    return { status: 'done' };
  },
  happened: async (): Promise<boolean> => false,
};
