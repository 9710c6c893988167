// A goal as people write it: in a file, in flags, or in a call of the library. The library publishes these types, so
// they are written out. The compiler checks that they have the same keys as the table in keys.ts.
import type { CheckInput, Duration, HoldoutInput, List } from './check-input.ts';

export type { CheckInput };

export interface BudgetInput {
  turns?: number | string;
  patience?: number | string;
  time?: Duration;
  agentTime?: Duration;
  /** Such as 500000 or "2M". */
  tokens?: number | string;
  /** Dollars, such as 5 or "$5". */
  cost?: number | string;
  files?: number | string;
  lines?: number | string;
}

/** docs/reference/running/services.md explains each key. */
export interface ServiceInput {
  run: string;
  ready?: string;
  name?: string;
  readyTimeout?: Duration;
  setup?: string;
  stop?: string;
  ports?: List;
  env?: Record<string, string | number>;
  data?: List;
}

export type McpServerInput =
  | { type?: 'stdio'; command: string; args?: List; env?: Record<string, string> }
  | { type?: 'http' | 'sse'; url: string; headers?: Record<string, string> };

/** The keys of a goal file. docs/reference/goals/goals.md explains each. */
export interface GoalInput {
  text?: string;
  checks?: List<string | CheckInput>;
  holdouts?: List<string | HoldoutInput>;
  metrics?: List;
  minimize?: string;
  maximize?: string;
  criteria?: List | Record<string, string>;
  knownRed?: List;
  constraints?: List;
  /** A list is a ladder, from the cheapest agent to the strongest. */
  agent?: List;
  repair?: List;
  verifier?: List;
  reporter?: List;
  planner?: List;
  judge?: List;
  plan?: boolean | 'review';
  fanout?: number | string;
  candidates?: List;
  approaches?: List;
  children?: number | string;
  guidance?: string;
  lessons?: boolean;
  skills?: List;
  context?: List;
  /** The path of a .mcp.json, that file's content, or servers by name. */
  mcp?: string | { mcpServers: Record<string, McpServerInput> } | Record<string, string | McpServerInput>;
  verifierSkill?: string;
  allow?: List;
  deny?: List;
  protect?: List;
  unprotect?: List;
  review?: List;
  setup?: string;
  services?: List<string | ServiceInput> | Record<string, string | Omit<ServiceInput, 'name'>>;
  budget?: BudgetInput;
  turnTimeout?: Duration;
  checkTimeout?: Duration;
  idleTimeout?: Duration;
  onLimit?: 'wait' | 'stop';
  maxWait?: Duration;
  /** `desktop`, a URL, or `$NAME` for a variable that holds a URL. */
  notify?: List;
  env?: List;
  expose?: List;
  unconfined?: boolean;
  sandbox?: boolean | { network?: boolean; write?: List; read?: List; hide?: List; env?: List };
}

export const MAX_CANDIDATES = 16;

/** The largest inputs that pawl takes. `fileBytes` counts bytes, `list` counts entries, and the others count characters. */
export const LIMITS = { fileBytes: 256_000, text: 100_000, note: 16_000, value: 8000, list: 500 } as const;
