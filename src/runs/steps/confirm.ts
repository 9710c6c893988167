import { baselineWarnings, excusableTests } from '../../core/checks/baseline.ts';
import { greenAtStart } from '../../core/journal/selectors.ts';
import { type StepContext, warn } from '../context.ts';

/** Warns about what the baseline shows, and asks the user if one is there and the checks fail. */
export async function confirm({ context, signal }: StepContext): Promise<void> {
  const { journal, watcher } = context;
  const question = { warnings: baselineWarnings(journal.state), failing: excusableTests(journal.state) };
  for (const warning of question.warnings) warn(context, warning);
  const worthAsking = !greenAtStart(journal.state) && question.warnings.length + question.failing.length > 0;
  const answer = (worthAsking && (await watcher.ask?.(question, signal))) || { goOn: true, knownRed: [] };
  signal.throwIfAborted();
  if (answer.goOn) journal.emit({ type: 'confirmed', knownRed: answer.knownRed });
  else journal.emit({ type: 'stop-requested', reason: 'You chose not to go on after the baseline.' });
}
