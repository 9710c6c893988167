// What node:test says in the same way through its TAP and its spec reporter.
import type { RunnerResults } from '../parse/collector.ts';
import type { Site } from '../parse/log-reader.ts';

/** node:test reports a file that ran no test, or that died, as a test named after the file. */
export function testFileNamed(name: string, site: Site): string | undefined {
  if (!/\.[cm]?[jt]sx?$/.test(name)) return undefined;
  const file = site.locate(name);
  return file && (name.startsWith('/') || (/test|spec/i.test(name) && site.places.exists(file))) ? file : undefined;
}

/** An error outside any test is only a remark in the output, and no failure is listed if a test in its file failed. */
export function strayErrors(remarks: readonly string[], account: RunnerResults, site: Site): void {
  for (const remark of remarks) {
    if (!/^Error: (?:Test|A resource) .*generated asynchronous activity/.test(remark)) continue;
    const place = / at (.{1,300}?):(\d+):\d+ generated /.exec(remark);
    account.note('load', { file: place?.[1] && site.locate(place[1]), line: Number(place?.[2]), message: remark });
  }
}
