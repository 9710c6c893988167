import type { Project } from '../../loops/project.ts';
import type { Access } from '../../store/tokens.ts';
import type { Feed } from '../feed.ts';
import type { Guard } from '../guard.ts';
import type { Terminals } from '../terminals.ts';

export type Api = { Variables: { access: Access } };

export interface Services {
  project: Project;
  guard: Guard;
  feed: Feed;
  terminals: Terminals;
  /** Work that a request began and did not wait for. The server does, before it ends. */
  pending: Set<Promise<unknown>>;
}
