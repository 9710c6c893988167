import { readProposals } from '../../core/actions/validate.ts';
import { CODEOWNERS_FILES, ownersTable, pathsNamedIn } from '../../core/forge/codeowners.ts';
import { answerCounts } from '../../core/journal/agent.ts';
import { readReport, reportSchema } from '../../core/run/kinds/report.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { readObjects } from '../../workspace/git/objects.ts';
import type { RunContext, StepContext } from '../context.ts';
import { invokeAgent, mayNotCall } from '../exec/agent-call.ts';
import { agentWorktree } from '../exec/worktrees.ts';
import { reportPrompt } from '../prompts/report.ts';

/** Asks for a report. Whatever the agent does to its worktree is thrown away with it. */
export async function report(step: StepContext): Promise<void> {
  const { context } = step;
  if (await mayNotCall(context, 'report')) return;
  const { journal, mask } = context;
  const { state } = journal;
  const { end, answer } = await invokeAgent(step, agentWorktree(context), {
    turn: 1,
    role: 'report',
    prompt: ({ howToAnswer }) => reportPrompt(state, howToAnswer),
    answerSchema: reportSchema(state.spec.assignment?.permits ?? []),
  });
  const written = answerCounts(end) ? readReport(answer, mask) : undefined;
  if (!written) return;
  if (state.spec.assignment?.owners) written.text = await withOwners(context, written.text);
  journal.emit({ type: 'proposed', proposals: readProposals(answer, mask) });
  journal.emit({ type: 'reported', report: written });
}

/** pawl looks up the files' owners itself, and does not trust the agent with that. */
async function withOwners({ repository, journal }: RunContext, text: string): Promise<string> {
  const { tree } = journal.state.spec.origin;
  const named = pathsNamedIn(text);
  const texts = await readObjects(
    repository,
    [...CODEOWNERS_FILES, ...named].map((file) => `${tree}:${file}`),
  );
  const codeowners = texts.slice(0, CODEOWNERS_FILES.length).find((each) => each !== undefined);
  const files = named.filter((_, at) => texts[CODEOWNERS_FILES.length + at] !== undefined);
  return codeowners === undefined
    ? text
    : `${text}\n\n${ownersTable(stripControlCharacters(codeowners), files)}`.trim();
}
