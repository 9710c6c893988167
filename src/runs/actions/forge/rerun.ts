import type { Effect } from '../../../core/journal/action.ts';
import { notYetRerun } from '../../../forge/github/ci/status.ts';
import type { WorkflowRun } from '../../../forge/github/types.ts';
import type { ActionContext, Performer } from '../performer.ts';

/** A run that has been re-run, by anybody, is not re-run again. That also makes it safe to perform twice. */
export const rerun: Performer<'rerun'> = {
  async perform({ github: open, item }: ActionContext<'rerun'>): Promise<Effect> {
    const github = await open();
    for (const id of item?.subject?.reruns ?? []) {
      if (notYetRerun([await github.get<WorkflowRun>(`/actions/runs/${id}`)]).length > 0)
        await github.write('POST', `/actions/runs/${id}/rerun-failed-jobs`);
    }
    return { status: 'done' };
  },
  happened: async (): Promise<boolean> => false,
};
