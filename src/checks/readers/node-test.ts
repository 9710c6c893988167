// Helpers for output that is the same in node:test's TAP reporter and its spec reporter.
import type { RunnerResults } from '../parse/collector.ts';
import type { Site } from '../parse/log-reader.ts';

/** node:test reports a file that ran no test, or that crashed, as a test named after the file. */
export function testFileNamed(name: string, site: Site): string | undefined {
  if (!/\.[cm]?[jt]sx?$/.test(name)) return undefined;
  const file = site.locate(name);
  return file && (name.startsWith('/') || (/test|spec/i.test(name) && site.places.exists(file))) ? file : undefined;
}

/**
 * Records errors that happened outside any test. node:test prints such an error only as a comment, and lists no failure
 * for it if a test in the same file failed.
 */
export function strayErrors(remarks: readonly string[], account: RunnerResults, site: Site): void {
  for (const remark of remarks) {
    if (!/^Error: (?:Test|A resource) .*generated asynchronous activity/.test(remark)) continue;
    const place = / at (.{1,300}?):(\d+):\d+ generated /.exec(remark);
    account.note('load', { file: place?.[1] && site.locate(place[1]), line: Number(place?.[2]), message: remark });
  }
}
