import type { LogReader, ToolContext } from '../../parse/log-reader.ts';

/**
 * How pytest, cargo and pnpm say that they stopped at a failure. If cargo later prints a summary of the failed targets,
 * it did not stop.
 */
const STOPPED_EARLY =
  /^!+ stopping after \d+ failures? !+$|^error: (?:doc)?test failed, to rerun pass|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/;

export function readFailFast(tool: ToolContext): LogReader {
  let stopped = false;
  return {
    line(text: string): void {
      stopped = STOPPED_EARLY.test(text) || (stopped && !/^error: \d+ targets? failed:$/.test(text));
    },
    end(): void {
      if (stopped) tool.open().stoppedEarly = true;
    },
  };
}
