import type { Definition } from '../../config/loop/loop-file.ts';
import type { Level } from '../../core/loops/loop.ts';
import type { ClaimLease } from '../../runs/driver/claims.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import type { Project } from '../project.ts';
import type { Listing } from '../sources/index.ts';
import type { QueueEntry } from './priority-queue.ts';

/** A fire that has the loop to itself. */
export type Begun = Omit<Firing, 'repository' | 'remote' | 'listing'>;

/** What the jobs of one fire share. */
export interface Firing {
  project: Project;
  definition: Definition;
  level: Level;
  ticket: QueueEntry;
  /** The claim on the loop itself. */
  tenure: ClaimLease;
  listing: Listing;
  repository: Repository;
  /** The address of `origin`, if there is one. */
  remote?: string;
}

/** What is wrong with the `item` itself does not pass. */
export type Skipped = { skip: string; cause: 'item' | 'claim' | 'loop' | 'daily' };
