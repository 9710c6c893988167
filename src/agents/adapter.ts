import type { Account, AgentError, McpServer, Role, Spend } from '../core/journal/agent.ts';
import type { Env } from '../process/which.ts';

/** The events into which an adapter turns its CLI's output. */
export type AgentEvent =
  /** An increment, never a total. It is negative where a final figure corrects an estimate. */
  | { type: 'spend'; spend: Spend; model?: string }
  /** Text that the model wrote. */
  | { type: 'said'; text: string }
  /** A tool call has begun, in a few words: "Edit src/a.js", "$ npm test". */
  | { type: 'doing'; text: string }
  | { type: 'ran'; command: string; output: string }
  | { type: 'edited' }
  /** The agent is working, but has nothing to show yet. This event resets the idle timeout. */
  | { type: 'alive' }
  /** The role's answer, not yet validated. The last one counts. */
  | { type: 'answer'; value: unknown }
  /** The call has failed. pawl ends the process at once for `auth` and `rate-limit`. */
  | { type: 'error'; error: AgentError }
  /** Something that the user should know, such as that a cost is an estimate. */
  | { type: 'warning'; text: string }
  /**
   * The CLI has printed its final result. If the process does not exit, pawl ends it and counts the call as a success.
   */
  | { type: 'finished' };

export interface CallRequest {
  role: Role;
  /** What follows the colon in the spec: a model, or for `acp:` and `cmd:` the command. */
  argument?: string;
  prompt: string;
  cwd: string;
  env: Env;
  /** An empty folder outside the worktree for this call's own files. The CLI may read it. */
  scratch: string;
  /** The JSON Schema of the answer, for roles that must give one. */
  answerSchema?: Record<string, unknown>;
  /** pawl's strict sandbox is around the CLI. */
  confined: boolean;
  /** The goal's services are up, and the agent's commands must be able to reach them on the machine's loopback. */
  usesServices?: boolean;
  /** What is left of the cost budget, for a CLI that can also enforce a limit itself. */
  costLeftUsd?: number;
  /** MCP servers by name. Their tools need no permission. Values may be secrets, and must not reach a command line. */
  mcp?: Record<string, McpServer>;
  /** PNG files in `scratch` that the model should see. The prompt names them too. */
  images?: string[];
}

/** The part of a request that is needed to read the CLI's output. */
export type ReadContext = Pick<CallRequest, 'argument' | 'cwd' | 'answerSchema'>;

/** Says how to recover a call's spend if pawl dies during the call. It is written to disk, and must hold no secret. */
export interface SpendTrail {
  /** Every line of stdout that affects the spend contains one of these strings. */
  words: string[];
  /** Where the CLI keeps its own record of usage. */
  folder?: string;
  /** The model to assume for usage records that name no model. */
  model?: string;
}

/** The part of a conversation that reads a call's spend again after a crash. */
export type SpendReader = Pick<Conversation, 'read' | 'poll'>;

/** One call of a CLI: how to start the process, and how to read its output. */
export interface Conversation {
  command: string | string[];
  /** Added to the request's environment. */
  env?: Env;
  /** A file to use as stdin instead of the prompt, for a CLI that needs its input in another form. */
  inputFile?: string;
  trail?: SpendTrail;
  /** Something about this call's settings that the user should know. */
  warning?: string;
  /**
   * Reads a line of stdout that is a JSON object. Returns undefined for a line outside the protocol, which pawl logs.
   */
  read(message: Record<string, unknown>): AgentEvent[] | undefined;
  /** For what the CLI reports outside stdout. Called several times a second, and once after the process has ended. */
  poll?(): AgentEvent[];
  /**
   * Reads a line of stderr, for a CLI that writes its own log there. Returns undefined for a line that pawl should log.
   */
  readError?(line: string): AgentEvent[] | undefined;
  /** Reads the exit code, unless pawl ended the process. */
  exited?(code: number): AgentEvent[];
  /** Asks the agent to stop. pawl ends its processes a moment later. */
  cancel?(): void;
}

/** The files and variables that a CLI needs while pawl confines it. */
export interface AgentNeeds {
  /** Folders that the CLI writes. */
  state: string[];
  /**
   * Files that the CLI may read but not write, because their content would run unconfined the next time that the user
   * starts the CLI.
   */
  settings: string[];
  /** The paths of the credentials that the CLI signs in with. */
  logins: string[];
  /** Matches the CLI's own environment variables, including those that it signs in with. */
  variables: RegExp;
  /** The user has turned on the CLI's own sandbox, which pawl cannot use. pawl's strict sandbox replaces it. */
  sandboxed?: boolean;
}

export interface Adapter {
  /** The program that must be on PATH, and the command that installs it. The registry sets this from the manifest. */
  program?: { name: string; install: string };
  /** Tells the agent how to say that it is blocked. */
  howToBlock: string;
  /** Tells the agent how to give the commit's message. */
  howToGiveMessage: string;
  /** Tells the agent how to hand over an answer, whose shape the prompt gives next. */
  howToAnswer: string;
  /**
   * Whether the CLI reads this worktree's AGENTS.md by itself. If false or absent, pawl puts the file in the prompt.
   */
  readsAgentsFile?(cwd: string): boolean;
  /** Finds the files of a checkout, relative to its root, that make the CLI unsafe to start, and explains why. */
  refuses?: { filesIn(cwd: string): string[]; why(files: string[]): string };
  /** A command that succeeds where the CLI's own sandbox can start. */
  ownSandboxProbe?: string[];
  needs(env: Env, argument?: string): AgentNeeds;
  /** Finds out who pays for the CLI's calls. Must be quick, and must never call a model. */
  account(argument: string | undefined, env: Env): Promise<Account>;
  start(request: CallRequest): Promise<Conversation>;
  /** Reads the spend of a call that began at `since` again, from the beginning. Starts no process. */
  recount(trail: SpendTrail, since: number): Promise<SpendReader>;
}
