// What the adapters share in finding out who pays.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import os from 'node:os';
import type { Env } from '../../process/which.ts';

const STATUS_TIMEOUT_MS = 5000;

/** What an agent that is tied to no one vendor may sign in with. */
export const PROVIDER_KEYS = /^(ANTHROPIC|OPENAI|GEMINI|OPENROUTER|MISTRAL|GROQ|DEEPSEEK|XAI)_API_KEY$/;

/** What a CLI's status command printed, whatever its exit code. It runs outside any project. */
export function askStatus(program: string, args: string[], env: Env): Promise<{ stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const options = { cwd: '/', env, timeout: STATUS_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    execFile(program, args, options, (_error, stdout, stderr) => resolve({ stdout, stderr })).stdin?.end();
  });
}

/** The same for the same `parts`, which may be secrets and cannot be read back from it. */
export function accountId(cli: string, ...parts: (string | null | undefined)[]): string {
  return `${cli}:${createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12)}`;
}

export function homeOf(env: Env): string {
  return env.HOME || os.homedir();
}
