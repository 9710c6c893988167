import { headOf } from '../../core/state.ts';
import type { StepContext } from '../context.ts';

/** The checkpoint was scanned when it was made. This looks again, with the secret values that are known by now. */
export async function scan({ context: { journal, scanner } }: StepContext): Promise<void> {
  const { tree, changes } = headOf(journal.state);
  journal.emit({ type: 'scanned', tree, secrets: await scanner.added(journal.state.origin.tree, changes) });
}
