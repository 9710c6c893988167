// Helpers with which adapters find out who pays for a CLI's calls.

import { createHash } from 'node:crypto';
import os from 'node:os';
import type { Account } from '../../core/journal/agent.ts';
import { runProgram } from '../../process/program.ts';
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

/** Runs a CLI's status command outside any project, and returns its output whatever the exit code. Empty if it cannot start. */
export async function runStatusCommand(
  program: string,
  args: string[],
  env: Env,
): Promise<{ stdout: string; stderr: string }> {
  const output = await runProgram({ program, args, cwd: '/', env, timeoutMs: STATUS_TIMEOUT_MS }).catch(
    () => undefined,
  );
  return { stdout: output?.stdout.toString() ?? '', stderr: output?.stderr ?? '' };
}

/** A stable id for an account. `parts` may be secrets, so they are hashed. */
export function accountId(cli: string, ...parts: (string | null | undefined)[]): string {
  return `${cli}:${createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12)}`;
}

export function userHome(env: Env): string {
  return env.HOME || os.homedir();
}
