import { headOf } from '../../../core/journal/selectors.ts';
import type { StepContext } from '../../context.ts';
import { scanForSecrets } from '../../exec/commits.ts';

/** The checkpoint was scanned when it was made. This looks again, with the secret values that are known by now. */
export async function scan({ context }: StepContext): Promise<void> {
  const { tree, changes } = headOf(context.journal.state);
  context.journal.emit({ type: 'scanned', tree, secrets: await scanForSecrets(context, changes) });
}
