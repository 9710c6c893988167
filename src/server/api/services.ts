import type { Project } from '../../loops/project.ts';
import type { TokenAccess } from '../../store/tokens.ts';
import type { ChangeFeed } from '../feed.ts';
import type { RequestGuard } from '../guard.ts';
import type { Terminals } from '../terminals.ts';

export type Api = { Variables: { access: TokenAccess } };

export interface Services {
  project: Project;
  guard: RequestGuard;
  feed: ChangeFeed;
  terminals: Terminals;
  /** Work that a request started and did not wait for. The server waits for this work before it exits. */
  pending: Set<Promise<unknown>>;
}
