import type { LoopDefinition } from '../../config/loop/loop-file.ts';
import type { Level } from '../../core/loops/loop.ts';
import type { ClaimLease } from '../../runs/driver/claims.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import type { Project } from '../project.ts';
import type { Listing } from '../sources/index.ts';
import type { QueueEntry } from './priority-queue.ts';

/** A fire that holds the loop's claim, and has not listed its items yet. */
export type ClaimedFire = Omit<FireContext, 'repository' | 'remote' | 'listing'>;

/** What the jobs of one fire share. */
export interface FireContext {
  project: Project;
  definition: LoopDefinition;
  level: Level;
  queueEntry: QueueEntry;
  /** The claim on the loop itself. */
  loopClaim: ClaimLease;
  listing: Listing;
  repository: Repository;
  /** The address of `origin`, if there is one. */
  remote?: string;
}

/** Why a job did not start. The cause `item` is permanent, and a job with any other cause is tried again. */
export type Skipped = { skip: string; cause: 'item' | 'claim' | 'loop' | 'daily' };
