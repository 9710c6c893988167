import fs from 'node:fs';
import path from 'node:path';
import { findBrowser } from '../../checks/browser/find.ts';
import { holdoutAsCheck } from '../../core/goal/goal.ts';
import { headOf } from '../../core/journal/selectors.ts';
import { formatList } from '../../core/shared/text.ts';
import { releaseSlot } from '../../workspace/worktrees/provision.ts';
import { type StepContext, warn } from '../context.ts';
import { prepareWorktree } from '../exec/worktrees.ts';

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
  if ('failure' in result) return journal.emit({ type: 'setup-failed', reason: context.mask(result.failure) });
  const { prepared, carried, done } = result;
  context.agentWorktree = prepared;
  const { checkScripts, origin } = journal.state.spec;
  const { baseline } = journal.state.work;
  const absent = checkScripts.scripts.filter(
    (file) => !origin.hidden.includes(file) && !fs.existsSync(path.join(prepared.worktree.root, file)),
  );
  if (!baseline && absent.length > 0) {
    warn(
      context,
      `The checks run ${formatList(absent)}, which git ignores, so the worktree lacks it. List it in .worktreeinclude.`,
    );
  }
  journal.emit({ type: 'prepared', lease: { slot: prepared.worktree.slot, carried }, packages: done });
}
