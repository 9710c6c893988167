import { maskOf } from '../../core/mask.ts';
import { headOf } from '../../core/state.ts';
import { addedSecrets } from '../../workspace/secrets.ts';
import type { StepContext } from '../context.ts';

/** Looks for secrets in the change. The journal gets their places, and their values are masked from here on. */
export async function scan({ context }: StepContext): Promise<void> {
  const { journal, repository } = context;
  const head = headOf(journal.state);
  const found = await addedSecrets(repository, journal.state.origin.tree, head.changes, context.secrets);
  context.mask = maskOf([
    ...context.secrets,
    ...found.flatMap(({ value }) => value.split('\n')).filter((value) => value.length >= 8),
  ]);
  journal.emit({ type: 'scanned', tree: head.tree, secrets: found.map(({ value: _, ...place }) => place) });
}
