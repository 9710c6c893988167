import path from 'node:path';
import { projectKey } from '../core/git/repository-id.ts';
import type { JournalEntry } from '../core/journal/events.ts';
import type { RunState } from '../core/journal/state.ts';
import type { LoopNote } from '../core/loops/history/status.ts';
import { InputError } from '../core/shared/errors.ts';
import type { Forge, ForgeProvider } from '../forge/forge.ts';
import { chooseProvider } from '../forge/registry.ts';
import type { ProcessScope } from '../process/scope.ts';
import type { Env } from '../process/which.ts';
import { openForge } from '../runs/actions/open-forge.ts';
import { readOriginAddress } from '../runs/actions/origin-address.ts';
import { type Host, withHost } from '../runs/host.ts';
import { findPlace } from '../runs/lifecycle/prepare-run.ts';
import type { LoopKey } from '../store/tables/loop-runs.ts';
import { realPath } from '../workspace/files.ts';
import type { CheckoutLocation } from '../workspace/git/checkout.ts';
import { withoutGitLocation } from '../workspace/git/git.ts';
import { openRepository, type Repository } from '../workspace/git/repository.ts';
import { Catalog } from './catalog.ts';
import { PriorityQueue } from './dispatch/priority-queue.ts';

/** Callbacks for whatever shows a repository's loops to the user, such as the terminal. */
export interface Observer {
  /** Shuts the loops down. Their runs stop, and are resumed at the next fire. */
  signal?: AbortSignal;
  onRun?(loop: string, state: RunState): void;
  onEvent?(loop: string, entry: JournalEntry, state: RunState): void;
  onNote?(loop: string, note: Omit<LoopNote, 'at'>): void;
  /** A loop file has been read again, or has been deleted. */
  onReload?(loop: string, what: string): void;
}

/** A repository, with everything that its loops need. */
export interface Project extends Host {
  /** Equal for all of a repository's worktrees. In a shared store, it is also equal for all of its clones. */
  id: string;
  /** Always the root of the checkout, whichever folder pawl was started in. */
  place: CheckoutLocation;
  /** The kind of forge that the repository is on. For requests, use `openProjectForge`. */
  forgeProvider: ForgeProvider;
  /** The name of its folder. Set only if one server has several repositories. */
  label?: string;
  catalog: Catalog;
  runQueue: PriorityQueue;
  observer: Observer;
  repository?: Promise<Repository>;
  /** Process scopes that can be reused. Opening a scope takes longer than running a small source in it. */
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
  const forgeProvider = await chooseProvider(env, async () => readOriginAddress(await openRepository(place, env)));
  return withHost(env, async (host) => {
    const catalog = new Catalog(host.store, {
      checkout: place.checkout,
      project: projectKey(place),
      cwd: realPath(cwd),
    });
    await catalog.refresh();
    const idleScopes: ProcessScope[] = [];
    try {
      return await work({
        ...host,
        id: projectKey(place),
        place,
        forgeProvider,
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

export type ServedProjects = readonly [Project, ...Project[]];

/** The repositories of these folders, each once. With several, the observer hears of a loop as LABEL/NAME. */
export function withProjects<T>(
  folders: readonly string[],
  env: Env,
  observer: Observer,
  work: (projects: ServedProjects) => Promise<T>,
  opened: readonly Project[] = [],
): Promise<T> {
  const [folder, ...rest] = folders;
  if (folder === undefined)
    return work((opened.length > 1 ? opened.map(labelled) : opened) as unknown as ServedProjects);
  return withProject(folder, env, observer, (project) => {
    if (opened.some(({ id }) => id === project.id)) return withProjects(rest, env, observer, work, opened);
    const twin = opened.find((other) => labelOf(other) === labelOf(project));
    if (twin)
      throw new InputError(
        `${twin.place.checkout} and ${project.place.checkout} have the same name, which a webhook’s address could not tell apart. Serve one of them by itself.`,
      );
    return withProjects(rest, env, observer, work, [...opened, project]);
  });
}

function labelOf({ place }: Project): string {
  return path.basename(place.checkout);
}

function labelled(project: Project): Project {
  const label = labelOf(project);
  const { signal, onRun, onEvent, onNote, onReload } = project.observer;
  const observer: Observer = {
    signal,
    onRun: (loop, ...rest) => onRun?.(`${label}/${loop}`, ...rest),
    onEvent: (loop, ...rest) => onEvent?.(`${label}/${loop}`, ...rest),
    onNote: (loop, ...rest) => onNote?.(`${label}/${loop}`, ...rest),
    onReload: (loop, ...rest) => onReload?.(`${label}/${loop}`, ...rest),
  };
  return { ...project, label, observer };
}

/** Whether the loops' runs go to the fleet's workers. Temporal then keeps the schedules. */
export function onFleet({ env, place }: Project): boolean {
  return Boolean(env.PAWL_TEMPORAL_ADDRESS && place.remote);
}

export function toLoopKey({ id }: Project, loop: string): LoopKey {
  return { project: id, loop };
}

/** The repository is opened when it is first needed, so that an idle loop starts no git process. */
export function projectRepository(project: Project): Promise<Repository> {
  project.repository ??= openRepository(project.place, project.env).catch((error) => {
    project.repository = undefined;
    throw error;
  });
  return project.repository;
}

export async function openProjectForge(project: Project): Promise<Forge> {
  return openForge(await projectRepository(project), project.store, { mayUseReserve: false });
}
