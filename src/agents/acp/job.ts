import type { CallRequest } from '../adapter.ts';

/** What the bridge reads from its stdin. */
export interface BridgeJob
  extends Pick<CallRequest, 'role' | 'prompt' | 'cwd' | 'scratch' | 'answerSchema' | 'mcp' | 'images'> {
  command: string;
  /** The command is opencode, whose usage is read from its server. */
  opencode?: boolean;
  /**
   * pawl creates this file to cancel the turn. A signal would not work: in a sandbox the bridge has another process id.
   */
  cancelFile: string;
}
