// Helpers with which adapters find out who pays for a CLI's calls.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import os from 'node:os';
import type { Account } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';

const STATUS_TIMEOUT_MS = 5000;

export type Payer = Pick<Account, 'id' | 'payer' | 'paidBy'>;

/** The `reach` of an account whose CLI has no sandbox for its shell. */
export const UNRESTRICTED_SHELL =
  'its editing tools stay in the worktree, but its shell can read, write and reach whatever you can';

/** The `reach` of an account whose CLI limits none of its tools. */
export const UNRESTRICTED_TOOLS = 'its editing tools and its shell can read, write and reach whatever you can';

/** The API keys that an agent with no fixed vendor may sign in with. */
export const PROVIDER_KEYS = /^(ANTHROPIC|OPENAI|GEMINI|OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI)_API_KEY$/;

/** Runs a CLI's status command outside any project, and returns its output whatever the exit code. */
export function runStatusCommand(
  program: string,
  args: string[],
  env: Env,
): Promise<{ stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const options = { cwd: '/', env, timeout: STATUS_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    execFile(program, args, options, (_error, stdout, stderr) => resolve({ stdout, stderr })).stdin?.end();
  });
}

/** A stable id for an account. `parts` may be secrets, so they are hashed. */
export function accountId(cli: string, ...parts: (string | null | undefined)[]): string {
  return `${cli}:${createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12)}`;
}

export function userHome(env: Env): string {
  return env.HOME || os.homedir();
}
