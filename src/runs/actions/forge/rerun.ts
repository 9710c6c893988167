import type { ActionResult } from '../../../core/journal/action.ts';
import { requireWorkflows } from '../../../forge/workflows.ts';
import type { ActionContext, Performer } from '../performer.ts';

/** A workflow run that anybody has re-run is not re-run again. So this action is safe to repeat. */
export const rerun: Performer<'rerun'> = {
  async perform({ openForge, item }: ActionContext<'rerun'>): Promise<ActionResult> {
    const workflows = requireWorkflows(await openForge());
    for (const id of item?.subject?.reruns ?? []) {
      const run = await workflows.getRun(id);
      if (run.canRerun) await workflows.rerunFailedJobs(id);
    }
    return { status: 'done' };
  },
  happened: async (): Promise<boolean> => false,
};
