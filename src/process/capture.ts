import { setAwakeTimeout } from './clock.ts';
import type { CommandLaunch, ProcessScope } from './scope.ts';

const STDERR_KEPT = 4000;

export interface CapturedOutput {
  /** Null when a signal or the timeout ended the command. */
  code: number | null;
  stdout: string;
  /** Only the last `STDERR_KEPT` characters. */
  stderr: string;
  /** The command printed more to stdout than was kept. */
  overflowed: boolean;
}

/**
 * Runs a command and keeps about `bytes` of its stdout in memory. With `strict`, a command that prints more is ended.
 */
export async function captureOutput(
  scope: ProcessScope,
  launch: Omit<CommandLaunch, 'onStdout' | 'onStderr'>,
  { timeoutMs, bytes, strict }: { timeoutMs: number; bytes: number; strict?: boolean },
): Promise<CapturedOutput> {
  const controller = new AbortController();
  const cancel = setAwakeTimeout(timeoutMs, () => controller.abort());
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr = '';
  const { code } = await scope
    .run({
      ...launch,
      signal: launch.signal ? AbortSignal.any([launch.signal, controller.signal]) : controller.signal,
      onStdout(chunk: Buffer): void {
        if (size < bytes) chunks.push(Buffer.from(chunk));
        size += chunk.length;
        if (strict && size > bytes) controller.abort();
      },
      onStderr(chunk: Buffer): void {
        stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT);
      },
    })
    .finally(cancel);
  return {
    code: controller.signal.aborted ? null : code,
    stdout: Buffer.concat(chunks).toString(),
    stderr,
    overflowed: size > bytes,
  };
}
