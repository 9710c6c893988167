import path from 'node:path';
import type { Context } from 'hono';
import { repositoryListName } from '../../core/git/repository-id.ts';
import type { ServedProjects } from '../../loops/project.ts';
import type { Host } from '../../runs/host.ts';
import type { TokenHolder } from '../../store/tokens.ts';
import type { ChangeFeed } from '../feed.ts';
import type { RequestGuard } from '../guard.ts';
import type { Terminals } from '../terminals.ts';

export type Api = { Variables: { holder: TokenHolder } };

export interface Services {
  /** The first one is the default of a request that names no repository. All have the same store. */
  projects: ServedProjects;
  /** How a person starts pawl so that it sees this server's runs. */
  command: string;
  guard: RequestGuard;
  feed: ChangeFeed;
  terminals: Terminals;
  /** Work that a request started and did not wait for. The server waits for this work before it exits. */
  pending: Set<Promise<unknown>>;
}

/** The host for a request's commands, which are then recorded under the name of its token. */
export function hostFor({ projects: [{ store, env }] }: Services, http: Context<Api>): Host {
  return { store, env, actor: http.get('holder').name };
}

/** The folder of a repository, given as it is listed or as a path. */
export function folderOf({ projects }: Services, repository = '.'): string {
  const served = projects.find(({ place }) => repositoryListName(place) === repository);
  return served?.place.checkout ?? path.resolve(projects[0].place.checkout, repository);
}
