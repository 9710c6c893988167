import type { Needs } from '../../../agents/adapter.ts';

/** One command of a run, as far as its confinement goes. */
export interface Task {
  kind: 'check' | 'holdout' | 'setup' | 'agent';
  command: string;
  scratch: string;
  /** An agent's. */
  needs?: Needs;
  /** An agent that goes without the vendors' API keys. */
  keyless?: boolean;
  /** Files and folders that it may read, even where they are hidden. */
  reads?: string[];
}
