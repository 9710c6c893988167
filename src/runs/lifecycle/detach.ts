import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import { InputError, OutsideError } from '../../core/shared/errors.ts';
import { spawnDetached } from '../../process/spawn-detached.ts';
import type { Env } from '../../process/which.ts';
import type { ConversationRequest } from '../outside/conversation.ts';
import type { ResumeOptions, ReviseOptions } from './control.ts';
import type { LandRequest } from './land.ts';
import type { GoalRequest } from './start.ts';

export type DetachedTask =
  | ({ kind: 'goal' } & Pick<
      GoalRequest,
      'cwd' | 'file' | 'given' | 'from' | 'issue' | 'openPr' | 'upstream' | 'queue' | 'fleet'
    >)
  | ({ kind: 'resume'; id: string } & Omit<ResumeOptions, 'locate' | 'claimLease'>)
  | ({ kind: 'revise'; id: string; text: string } & Omit<ReviseOptions, 'locate'>)
  | ({ kind: 'land' } & LandRequest)
  | ({ kind: 'conversation' } & ConversationRequest)
  | { kind: 'submit'; id: string; said: string }
  | { kind: 'open-pr'; id: string; onto?: string; upstream?: boolean }
  | { kind: 'approve'; id: string; seen?: string };

export type DetachedReply = { id: string } | { error: string; input: boolean };

/**
 * Starts a process that drives the run and outlives this one. Returns the run's id once it has begun. Until then,
 * `signal` stops that process.
 */
export async function startDetached(
  env: Env,
  task: DetachedTask,
  actor?: string,
  signal?: AbortSignal,
): Promise<string> {
  if (signal?.aborted) throw new InputError('The command was stopped, so nothing was done.');
  const program = createRequire(import.meta.url).resolve('#dist/detached.main.js');
  const child = spawnDetached(process.execPath, [program], { env, stdio: ['pipe', 'pipe', 'ignore'] });
  child.unref();
  child.on('error', () => {});
  child.stdin.on('error', () => {}).end(JSON.stringify({ ...task, actor }));
  const stop = (): void => void child.kill('SIGTERM');
  signal?.addEventListener('abort', stop);
  const said = await text(child.stdout).finally(() => signal?.removeEventListener('abort', stop));
  if (!said) throw new OutsideError('The run’s process ended before the run began.');
  const receipt: DetachedReply = JSON.parse(said);
  if ('id' in receipt) return receipt.id;
  throw receipt.input ? new InputError(receipt.error) : new OutsideError(receipt.error);
}
