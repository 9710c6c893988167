import type { Request } from '../adapter.ts';

/** What the bridge reads from its stdin. */
export interface Job extends Pick<Request, 'role' | 'prompt' | 'cwd' | 'scratch' | 'answerSchema' | 'mcp' | 'images'> {
  command: string;
  /** The command is opencode, whose usage is read from its server. */
  opencode?: boolean;
  /** Appears when the turn is to be cancelled. A signal would not do: in a sandbox the bridge has another process id. */
  cancelFile: string;
}
