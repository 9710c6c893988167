import { headOf } from '../../core/state.ts';
import type { StepContext } from '../context.ts';
import { openSite } from '../sites.ts';

export async function prepare(step: StepContext): Promise<void> {
  const { context } = step;
  const { journal } = context;
  const opening = await openSite(step, headOf(journal.state));
  if ('failure' in opening) return journal.emit({ type: 'setup-failed', reason: context.mask(opening.failure) });
  const { site, carried, done } = opening;
  context.site = site;
  journal.emit({ type: 'prepared', lease: { slot: site.worktree.slot, carried }, packages: done });
}
