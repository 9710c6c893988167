import { projectOf } from '../core/git/repository-id.ts';
import type { JournalEntry } from '../core/journal/events.ts';
import type { RunState } from '../core/journal/state.ts';
import type { LoopNote } from '../core/loops/history/status.ts';
import type { GitHub } from '../forge/github/client.ts';
import type { ProcessScope } from '../process/scope.ts';
import type { Env } from '../process/which.ts';
import { openGitHub } from '../runs/actions/open-forge.ts';
import { type Host, withHost } from '../runs/host.ts';
import { findPlace } from '../runs/lifecycle/prepare-run.ts';
import type { LoopKey } from '../store/tables/loop-runs.ts';
import { realPath } from '../workspace/files.ts';
import type { Place } from '../workspace/git/checkout.ts';
import { withoutGitLocation } from '../workspace/git/git.ts';
import { openRepository, type Repository } from '../workspace/git/repository.ts';
import { Catalog } from './catalog.ts';
import { PriorityQueue } from './dispatch/priority-queue.ts';

/** Whoever is watching a repository's loops. */
export interface Observer {
  /** Shuts the loops down. Their runs stop, and go on at the next fire. */
  signal?: AbortSignal;
  onRun?(loop: string, state: RunState): void;
  onEvent?(loop: string, entry: JournalEntry, state: RunState): void;
  onNote?(loop: string, note: Omit<LoopNote, 'at'>): void;
  /** A loop file has been read again, or has gone. */
  onReload?(loop: string, what: string): void;
}

/** A repository, as its loops need it. */
export interface Project extends Host {
  /** The same for all of a repository's worktrees, and in a shared store for all its clones. */
  id: string;
  /** Loops work from the root. */
  place: Place;
  catalog: Catalog;
  runQueue: PriorityQueue;
  observer: Observer;
  repository?: Promise<Repository>;
  /** Opening one costs more than running a small source in it. */
  idleScopes: ProcessScope[];
}

export async function withProject<T>(
  cwd: string,
  given: Env,
  observer: Observer,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  // A git hook's variables would point every command at one index.
  const env = withoutGitLocation(given);
  const place = { ...(await findPlace(realPath(cwd), env)), folder: '' };
  return withHost(env, async (host) => {
    const catalog = new Catalog(host.store, {
      checkout: place.checkout,
      project: projectOf(place),
      cwd: realPath(cwd),
    });
    await catalog.refresh();
    const idleScopes: ProcessScope[] = [];
    try {
      return await work({
        ...host,
        id: projectOf(place),
        place,
        catalog,
        observer,
        idleScopes,
        runQueue: new PriorityQueue(),
      });
    } finally {
      for (const scope of idleScopes) scope.close();
    }
  });
}

/** Whether its loops' runs go to the workers, and its timers are Temporal's. */
export function onFleet({ env, place }: Project): boolean {
  return Boolean(env.PAWL_TEMPORAL_ADDRESS && place.remote);
}

export function keyOf({ id }: Project, loop: string): LoopKey {
  return { project: id, loop };
}

/** Opened when it is first needed, so that an idle loop starts no git. */
export function projectRepository(project: Project): Promise<Repository> {
  project.repository ??= openRepository(project.place, project.env).catch((error) => {
    project.repository = undefined;
    throw error;
  });
  return project.repository;
}

export async function githubOf(project: Project): Promise<GitHub> {
  return openGitHub(await projectRepository(project), project.store);
}
