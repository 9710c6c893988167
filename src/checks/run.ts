import fs from 'node:fs';
import path from 'node:path';
import type { Finding } from '../core/checks/findings.ts';
import type { CheckResult } from '../core/checks/result.ts';
import { whyTimedOut } from '../core/diagnosis/watch-mode.ts';
import { formatDuration } from '../core/shared/units.ts';
import { awakeMs, setAwakeTimeout } from '../process/clock.ts';
import { splitLines } from '../process/lines.ts';
import type { ProcessScope } from '../process/scope.ts';
import { readMetrics } from './metrics/index.ts';
import { JSON_BYTES } from './metrics/named-values.ts';
import { watchForMissingProgram } from './missing-program.ts';
import { exposePipeFailures } from './pipes.ts';
import { type CheckContext, readCheck } from './read-check.ts';
import { withVerboseDoctest } from './readers/doctest.ts';
import { retryWithoutHooks } from './runner-hooks/fall-back.ts';

const READ_LINE_BYTES = 64_000;
/** A watcher's menu of keys may follow the line that says that it waits. */
const LAST_LINES = 10;

export interface CheckCall extends CheckContext {
  scope: ProcessScope;
  confine?: readonly string[];
  signal: AbortSignal;
  timeoutMs: number;
  metrics: readonly string[];
  /** The command prepares a worktree and judges nothing, so it runs exactly as written. */
  isSetup?: boolean;
  /** `line` receives each line of output. `flush` is called after each chunk of output. */
  log: { line(text: Buffer): void; flush(): void };
}

/** Runs a command once and parses its output. If the signal ended the command, throws the signal's reason. */
export async function runCheck(call: CheckCall): Promise<Omit<CheckResult, 'check'>> {
  const reader = readCheck(call);
  const metrics = call.metrics.length > 0 ? readMetrics(call.metrics) : undefined;
  const missing = watchForMissingProgram(call.command, call.root);
  let lastLines: string[] = [];
  const lines = splitLines(metrics ? JSON_BYTES : READ_LINE_BYTES, (line) => {
    const text = line.toString('utf8', 0, READ_LINE_BYTES);
    call.log.line(line);
    reader.line(text);
    missing.line(text);
    exposed?.line(text);
    lastLines = [...lastLines.slice(-LAST_LINES), text];
    metrics?.line(line.length > READ_LINE_BYTES ? line.toString() : text);
  });

  call.signal.throwIfAborted();
  const exposed = call.isSetup
    ? undefined
    : await exposePipeFailures({ ...call, command: withVerboseDoctest(call.command) });
  const controller = new AbortController();
  const end = (): void => controller.abort();
  if (call.signal.aborted) end();
  call.signal.addEventListener('abort', end);
  const cancelTimeout = setAwakeTimeout(call.timeoutMs, end);
  const started = awakeMs();
  const onStdout = (chunk: Buffer): void => {
    lines.write(chunk);
    call.log.flush();
  };
  const { code, signal } = await call.scope
    .run({
      command: exposed?.command ?? call.command,
      cwd: call.cwd,
      env: { ...exposed?.env, ...reader.env },
      confine: call.confine,
      signal: controller.signal,
      onStdout,
    })
    .finally(() => {
      exposed?.restore();
      cancelTimeout();
      call.signal.removeEventListener('abort', end);
    });
  call.signal.throwIfAborted();
  lines.end();

  const ms = Math.round(awakeMs() - started);
  const exit = controller.signal.aborted ? null : code;
  const parsed = await reader.finish(exit !== 0);
  const cause = controller.signal.aborted
    ? `timed out after ${formatDuration(call.timeoutMs)}`
    : `was ended by ${signal}`;
  const cutOff: Finding[] = exit === null ? [{ kind: 'unread', message: `The command ${cause}.` }] : [];
  const missingProgram = missing.result(exit, parsed.tests.length > 0);
  const result = {
    ...parsed,
    findings: [...cutOff, ...parsed.findings],
    exit,
    ms,
    runs: 1,
    metrics: {},
    ...metrics?.values(),
    missingProgram,
    ...(controller.signal.aborted && whyTimedOut(lastLines.join('\n'))),
  };
  if (exit && exposed?.suspectsRewrites()) return retryWithoutRewrites(call);
  return exit && reader.suspectsHooks(parsed) ? retryWithoutHooks(call, result, runCheck) : result;
}

/** A check that lints its own scripts must see them as the user wrote them. */
function retryWithoutRewrites(call: CheckCall): Promise<Omit<CheckResult, 'check'>> {
  call.log.line(
    Buffer.from('[the output names a file whose pipes pawl rewrote, so pawl tries again with the file as it is]'),
  );
  const scratch = fs.mkdtempSync(path.join(call.scratch, 'again-'));
  return runCheck({ ...call, scratch, withoutRewrites: true });
}
