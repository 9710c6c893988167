import type { LogReader, ToolContext } from '../../parse/log-reader.ts';

/** How pytest, cargo, pnpm, Nx, Lerna and Maven say that they stopped at a failure. */
const STOPPED_EARLY: readonly RegExp[] = [
  /^!+ stopping after \d+ failures? !+$/,
  /^error: (?:doc)?test failed, to rerun pass/,
  /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/,
  /^ *Tasks not run because /,
  /^lerna ERR! .{1,200} exited \d+ in '/,
  /^\[INFO\] .{1,200} SKIPPED$/,
];
/** If cargo prints a summary of the failed targets, it did not stop. */
const WENT_ON = /^error: \d+ targets? failed:$/;
const TURBO_TASKS = /^ Tasks: +(\d+) successful, (\d+) total$/;

export function readFailFast(tool: ToolContext): LogReader {
  let stopped = false;
  /** Turborepo counts its tasks, and then lists those that failed. It has stopped the rest. */
  let unsuccessful = 0;
  return {
    line(text: string): void {
      const tasks = TURBO_TASKS.exec(text);
      if (tasks) unsuccessful = Number(tasks[2]) - Number(tasks[1]);
      else if (text.startsWith('Failed:  ')) stopped ||= text.split(', ').length < unsuccessful;
      else stopped = STOPPED_EARLY.some((pattern) => pattern.test(text)) || (stopped && !WENT_ON.test(text));
    },
    end(): void {
      if (stopped) tool.open().stoppedEarly = true;
    },
  };
}
