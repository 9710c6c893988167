import type { AgentNeeds } from '../../../agents/adapter.ts';

/** What confinement needs to know about one command of a run. */
export interface ConfinedTask {
  kind: 'check' | 'holdout' | 'setup' | 'agent';
  command: string;
  scratch: string;
  /** Set only for an agent. */
  needs?: AgentNeeds;
  /** The vendors' API keys are withheld from this agent. */
  keyless?: boolean;
  /** Files and folders that the command may read, even if they are otherwise hidden. */
  reads?: string[];
}
