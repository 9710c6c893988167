import { findBrowser } from '../../checks/browser/find.ts';
import { holdoutAsCheck } from '../../core/goal/goal.ts';
import { headOf } from '../../core/journal/selectors.ts';
import { releaseSlot } from '../../workspace/worktrees/provision.ts';
import type { StepContext } from '../context.ts';
import { prepareWorktree } from '../exec/worktrees.ts';
import { findWatchMode, withRemedy } from './diagnose/before-baseline.ts';

export async function prepare(step: StepContext): Promise<void> {
  const { context } = step;
  const { journal } = context;
  const { checks, holdouts } = journal.state.spec.goal;
  // Look for the browser now. A holdout or a late stage would find it missing only after an agent has been paid.
  const found =
    [...checks, ...holdouts.map(holdoutAsCheck)].some(({ browser }) => browser) && findBrowser(context.host.env);
  if (found && 'missing' in found) return journal.emit({ type: 'setup-failed', reason: found.missing });
  const { lease } = journal.state.work;
  if (lease) {
    await releaseSlot(context.repository, lease.slot);
    context.agentWorktree = undefined;
    journal.emit({ type: 'lease-lost' });
  }
  const result = await prepareWorktree(step, headOf(journal.state), 'agent');
  if ('failure' in result)
    return journal.emit({ type: 'setup-failed', reason: context.mask(await withRemedy(context, result.failure)) });
  const { prepared, carried, done } = result;
  context.agentWorktree = prepared;
  journal.emit({ type: 'prepared', lease: { slot: prepared.worktree.slot, carried }, packages: done });
  const watching = journal.state.work.baseline ? undefined : await findWatchMode(context, prepared);
  if (watching) journal.emit({ type: 'setup-failed', reason: context.mask(watching) });
}
