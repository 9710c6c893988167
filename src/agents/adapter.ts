import type { Account, AgentError, McpServer, Role, Spend } from '../core/journal/agent.ts';
import type { Env } from '../process/which.ts';

/** What an adapter makes of its CLI's output. */
export type AgentEvent =
  /** An increment, never a total. It is negative where a final figure corrects an estimate. */
  | { type: 'spend'; spend: Spend; model?: string }
  /** The model's own words. */
  | { type: 'said'; text: string }
  /** A tool call has begun, in a few words: "Edit src/a.js", "$ npm test". */
  | { type: 'doing'; text: string }
  | { type: 'ran'; command: string; output: string }
  | { type: 'edited' }
  /** The agent is at work, with nothing to show yet. It keeps the call from being cut as silent. */
  | { type: 'alive' }
  /** The role's answer, not yet validated. The last one counts. */
  | { type: 'answer'; value: unknown }
  /** The call has failed. pawl ends the process at once for `auth` and `rate-limit`. */
  | { type: 'trouble'; trouble: AgentError }
  /** Something that the user should know, such as that a cost is an estimate. */
  | { type: 'warning'; text: string }
  /** The CLI has given its last word. If it lingers, pawl ends it and takes that as success. */
  | { type: 'finished' };

export interface Request {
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
  /** What is left of the cost budget, for a CLI that can also hold itself to it. */
  costLeftUsd?: number;
  /** By name. Their tools may be called without asking. Values may be secrets, and must not reach a command line. */
  mcp?: Record<string, McpServer>;
  /** PNG files in `scratch` that the model should see. The prompt names them too. */
  images?: string[];
}

/** As much of a request as reading the CLI's output takes. */
export type Reading = Pick<Request, 'argument' | 'cwd' | 'answerSchema'>;

/** Where a call's spend can be found again, should pawl die under it. It is written to disk, and holds no secret. */
export interface Trail {
  /** Every line of stdout that bears on spend holds one of these. */
  words: string[];
  /** Where the CLI keeps its own record of usage. */
  folder?: string;
  /** The model of usage that names none. */
  model?: string;
}

/** What reads a call's spend from its trail. */
export type Recounter = Pick<Conversation, 'read' | 'poll'>;

/** One call of a CLI. */
export interface Conversation {
  command: string | string[];
  /** Added to the request's environment. */
  env?: Env;
  /** A file for stdin, for a CLI that would not take the prompt there as written. */
  inputFile?: string;
  trail?: Trail;
  /** Reads a line of stdout that is a JSON object. Undefined means that it is not of the protocol, and is logged. */
  read(message: Record<string, unknown>): AgentEvent[] | undefined;
  /** For what the CLI reports outside stdout. Called several times a second, and once after the process has ended. */
  poll?(): AgentEvent[];
  /** Reads a line of stderr, for a CLI that keeps its own log there. Undefined means that the line is logged. */
  readError?(line: string): AgentEvent[] | undefined;
  /** Reads the exit code, unless pawl ended the process. */
  exited?(code: number): AgentEvent[];
  /** Asks the agent to stop. pawl ends its processes a moment later. */
  cancel?(): void;
}

/** What a CLI must still reach while pawl confines it. */
export interface Needs {
  /** Folders that it writes. */
  state: string[];
  /** What it reads and must not write, because it would run outside the sandbox the next time that the user starts it. */
  settings: string[];
  /** Credentials that it signs in with. */
  logins: string[];
  /** Its own variables, among them those that it signs in with. */
  variables: RegExp;
  /** The user has turned on a sandbox of the CLI's that pawl cannot use. pawl's strict one takes its place. */
  sandboxed?: boolean;
}

export interface Adapter {
  /** The program that must be on PATH, and the command that installs it. The registry sets this from the manifest. */
  program?: { name: string; install: string };
  /** Tells the agent how to say that it is blocked. */
  howToBlock: string;
  /** Tells the agent how to hand over an answer, whose shape the prompt gives next. */
  howToAnswer: string;
  /** Whether the CLI reads the AGENTS.md of this worktree by itself. If not, or without this, the prompt has it. */
  readsAgentsFile?(cwd: string): boolean;
  /** Files of a checkout, from its root, beside which the CLI is not started, and the words that say so. */
  refuses?: { filesIn(cwd: string): string[]; why(files: string[]): string };
  /** A command that succeeds where the CLI's own sandbox can start. */
  ownSandboxProbe?: string[];
  needs(env: Env, argument?: string): Needs;
  /** Quick, and never calls a model. */
  account(argument: string | undefined, env: Env): Promise<Account>;
  start(request: Request): Promise<Conversation>;
  /** Reads the spend of a call that began at `since` once more, from its beginning. It starts nothing. */
  recount(trail: Trail, since: number): Promise<Recounter>;
}
