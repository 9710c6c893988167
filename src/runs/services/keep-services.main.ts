// The process that keeps a run's services up during a takeover. It does not own the run, and stores no event.
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage, OutsideError } from '../../core/shared/errors.ts';
import { newMark } from '../../process/cleanup/mark.ts';
import { thisProcess } from '../../process/cleanup/owner.ts';
import { openWorktree } from '../../workspace/worktrees/worktree.ts';
import { openContext } from '../context.ts';
import { driveToEnd } from '../driver/drive-to-end.ts';
import { asPrepared } from '../exec/worktrees.ts';
import { type Host, withHost } from '../host.ts';
import { Journal } from '../journal.ts';
import { readRecord } from './record.ts';
import { siteOf } from './site.ts';
import { RunningServices } from './start.ts';
import type { TakeoverServices } from './takeover.ts';

const POLL_MS = 1000;

/** The person may have interrupted the command that waits for this, so an error is ignored. */
function answer(services: TakeoverServices): Promise<unknown> {
  return new Promise((sent) => process.send?.(services, sent));
}

async function keep(host: Host, id: string, holder: string): Promise<void> {
  const journal = await Journal.open(host.store, id);
  const context = await openContext(host, journal, { ...thisProcess(), mark: newMark() }, {}, driveToEnd);
  const { lease } = journal.state.work;
  const worktree = lease && openWorktree(context.repository, lease.slot);
  if (!worktree || !context.services) throw new OutsideError('The run has no worktree for its services.');
  const site = siteOf(context, context.services, 'takeover');
  const services = new RunningServices(site, asPrepared(context, worktree), { by: 'agent', holder });
  await services.start(new AbortController().signal);
  await answer({ variables: site.plan.variables, paths: services.paths, failure: services.failure });
  // The run's next owner ends this process. If the run's folder is removed instead, the watchdogs end the services.
  while (readRecord(context.folder)?.marks.includes(holder)) await sleep(POLL_MS);
}

const [id = '', holder = ''] = process.argv.slice(2);
await withHost(process.env, (host) => keep(host, id, holder)).catch((error) =>
  answer({ variables: {}, paths: [], failure: errorMessage(error) }),
);
process.exit();
