// Ends a use of the services for their files: claims what they wrote, puts it back, and tells the user.
import path from 'node:path';
import {
  claimOwnWrites,
  claimWritesInUse,
  type FileListing,
  isSame,
  type ServiceFiles,
} from '../../core/services/claims.ts';
import { errorMessage } from '../../core/shared/errors.ts';
import { formatList } from '../../core/shared/text.ts';
import { ignoreClaimed, putFilesBack } from '../../workspace/worktrees/service-files.ts';
import { listFilesNow } from '../../workspace/worktrees/service-listing.ts';
import type { Worktree } from '../../workspace/worktrees/worktree.ts';
import type { ServiceSite } from './site.ts';

/** A warning names at most so many paths. */
export const PATHS_NAMED = 10;

export interface EndedUse {
  by: 'checks' | 'agent';
  files: ServiceFiles;
  /** Absent if the start was interrupted. */
  whenReady?: FileListing;
  beforeStop: FileListing;
}

/** Call this once the services have ended. Returns what the user should know about the change. */
export async function settleFiles(site: ServiceSite, worktree: Worktree, use: EndedUse): Promise<string[]> {
  const { by, files, whenReady, beforeStop } = use;
  const { origin } = site.exec.journal.state.spec;
  const isNoWork = (file: string): boolean => by === 'checks' && !site.goalText?.includes(file);
  const doubtful = whenReady ? claimWritesInUse(files, { before: whenReady, now: beforeStop }, isNoWork) : [];
  const now = await listFilesNow(worktree, site.plan.named);
  claimOwnWrites(files, { before: beforeStop, now }, 'stop');
  ignoreClaimed(worktree, files);
  // A container, for one, may have written files as another user.
  await putFilesBack(worktree, files).catch((error) =>
    site.warn(`The services’ files could not be put back, so their state stays: ${errorMessage(error)}`),
  );
  const unedited = Object.entries(files.made)
    .filter(([file, stamp]) => isSame(stamp, now.untracked[file]?.stamp ?? stamp) && !files.owned.includes(file))
    .map(([file]) => file);
  const kept = by === 'agent' ? doubtful.filter((file) => !files.owned.includes(file)) : [];
  return [
    ...[files.leftOut, unedited].filter((paths) => paths.length > 0).map(describeLeftOut),
    ...(kept.length > 0 ? [adviseData(kept, origin.folder)] : []),
  ];
}

function describeLeftOut(paths: readonly string[]): string {
  return `These paths are left out of the change although git does not ignore them, because the services write them: ${formatList(paths, PATHS_NAMED)}.`;
}

function adviseData(paths: readonly string[], checksFolder: string): string {
  const listed = paths.slice(0, PATHS_NAMED).map((file) => path.posix.relative(`/${checksFolder}`, `/${file}`));
  return `pawl cannot tell whether the agent or a service wrote ${formatList(paths, PATHS_NAMED)}, and takes it for the agent’s work. If a service did, give it \`data: [${listed.join(', ')}]\`.`;
}
