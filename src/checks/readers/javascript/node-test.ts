// Helpers for output that is the same in node:test's TAP reporter and its spec reporter.
import type { RunnerResults } from '../../parse/collector.ts';
import type { ToolContext } from '../../parse/log-reader.ts';

/** node:test reports a file that ran no test, or that crashed, as a test named after the file. */
export function testFileNamed(name: string, tool: ToolContext): string | undefined {
  if (!/\.[cm]?[jt]sx?$/.test(name)) return undefined;
  const file = tool.locate(name);
  return file && (name.startsWith('/') || (/test|spec/i.test(name) && tool.paths.exists(file))) ? file : undefined;
}

/**
 * Records errors that happened outside any test. node:test prints such an error only as a comment, and lists no failure
 * for it if a test in the same file failed.
 */
export function recordErrorsOutsideTests(remarks: readonly string[], results: RunnerResults, tool: ToolContext): void {
  for (const remark of remarks) {
    if (!/^Error: (?:Test|A resource) .*generated asynchronous activity/.test(remark)) continue;
    const location = / at (.{1,300}?):(\d+):\d+ generated /.exec(remark);
    results.addFinding('load', {
      file: location?.[1] && tool.locate(location[1]),
      line: Number(location?.[2]),
      message: remark,
    });
  }
}
