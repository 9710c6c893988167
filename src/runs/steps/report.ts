import { readProposals } from '../../core/actions/vet.ts';
import { readReport, reportSchema } from '../../core/report.ts';
import type { StepContext } from '../context.ts';
import { converse, mayNotCall } from '../converse.ts';
import { reportPrompt } from '../prompts/report.ts';
import { agentSite } from '../sites.ts';
import { keepingStash } from './turn.ts';

/** Asks for a report. Whatever the agent does to its worktree is thrown away with it. */
export async function report(step: StepContext): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, 'report')) return;
  const { journal, mask } = context;
  const { state } = journal;
  await keepingStash(context, 'the report', async () => {
    const { end, answer } = await converse(step, agentSite(context), {
      turn: 1,
      role: 'report',
      prompt: ({ howToAnswer }) => reportPrompt(state, howToAnswer),
      answerSchema: reportSchema(state.order?.permits ?? []),
    });
    // It counts if the call ended well, or if only a budget ended it after the answer was in.
    const written = end.kind === 'done' || end.kind === 'aborted' ? readReport(answer, mask) : undefined;
    if (!written) return;
    journal.emit({ type: 'proposed', proposals: readProposals(answer, mask) });
    journal.emit({ type: 'reported', report: written });
  });
}
