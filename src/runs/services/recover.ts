// Cleans up the services that a run's former owner left: after a crash, or after a takeover.
import fs from 'node:fs';
import path from 'node:path';
import { isHeldByPerson } from '../../core/journal/selectors.ts';
import { claimOwnWrites } from '../../core/services/claims.ts';
import { SHUTDOWN_MS } from '../../process/background.ts';
import { endMarked } from '../../process/cleanup/kill.ts';
import { markFile } from '../../store/home.ts';
import { openLog } from '../../store/log-file.ts';
import { removeTree } from '../../workspace/files.ts';
import { readSlotHolder } from '../../workspace/worktrees/pool.ts';
import { listFilesNow } from '../../workspace/worktrees/service-listing.ts';
import { clearIndexLock, openWorktree, type Worktree } from '../../workspace/worktrees/worktree.ts';
import type { RunContext } from '../context.ts';
import { asPrepared } from '../exec/worktrees.ts';
import { settleFiles } from './files.ts';
import { readRecord, type ServicesRecord, servicesFolder } from './record.ts';
import { runStop } from './service.ts';
import { launchOf, logNameOf, type ServiceSite, siteOf } from './site.ts';

/** Call this before anything else touches the run's worktrees. */
export async function recoverServices(context: RunContext): Promise<void> {
  const { services: plan, journal, folder } = context;
  const record = plan && readRecord(folder);
  if (!plan || !record) return;
  const isHeld = readSlotHolder(record.slot) === journal.state.id;
  const worktree = isHeld ? openWorktree(context.repository, record.slot) : undefined;
  const beforeStop = worktree && (await listFilesNow(worktree, plan.named));
  for (const mark of record.marks) {
    await endMarked(mark, undefined, SHUTDOWN_MS);
    fs.rmSync(markFile(context.store.home, mark), { force: true });
  }
  if (worktree && beforeStop) {
    const site = siteOf(context, plan, 'clean-up');
    await runStops(context, site, worktree, record);
    clearIndexLock(worktree);
    const { files, before, whenReady } = record;
    // An interrupted start has written whatever has changed since, unless a person has worked there.
    if (before && !isHeldByPerson(journal.state)) claimOwnWrites(files, { before, now: beforeStop }, 'start');
    for (const note of await settleFiles(site, worktree, { by: 'agent', files, whenReady, beforeStop }))
      site.warn(note);
  }
  await removeTree(servicesFolder(folder));
}

/** The commands get the ports and the project's name that the services had. */
async function runStops(
  context: RunContext,
  site: ServiceSite,
  worktree: Worktree,
  { started, variables }: ServicesRecord,
): Promise<void> {
  const stoppable = site.plan.list.slice(0, started).filter(({ stop }) => stop);
  const scratch = path.join(servicesFolder(context.folder), 'scratch');
  for (const service of stoppable.toReversed()) {
    const launch = await launchOf(site, asPrepared(context, worktree), service, variables, scratch);
    const log = openLog(site.logFile(logNameOf(service)), site.mask);
    // A failure is only logged, because the command has most likely run when the former owner died.
    await runStop({ service, launch, log, scope: site.scope }).finally(() => log.close());
  }
}
