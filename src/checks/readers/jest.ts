import type { LogReader, Site } from '../parse/log-reader.ts';
import { FailureList } from './shared/failure-list.ts';
import { totalOf } from './shared/totals.ts';

const FILE = /^ ?(PASS|FAIL) {1,2}(\S.*?)(?: \([\d.]+ ?m?s.*\))?$/;
const TOTALS = /^Tests: {2,}(?:\d.*, )?\d+ total$/;

/** Reads Jest's default reporter, for a run that left no record. That reporter names only the failed tests. */
export function readJest(site: Site): LogReader {
  const failures = new FailureList(site);
  let file: string | undefined;
  let failing = false;
  return {
    line(text: string): void {
      const result = FILE.exec(text);
      if (result) {
        failing = result[1] === 'FAIL';
        file = failing ? fileIn(result[2] ?? '', site) : undefined;
        failures.pause();
      } else if (failing && text.startsWith('  ● ')) {
        const name = text.slice('  ● '.length).replaceAll(' › ', ' > ');
        if (name === 'Console') failures.pause();
        else failures.begin({ name, group: file, file }, name === 'Test suite failed to run');
      } else if (text === 'Summary of all failing tests') failures.clear();
      else if (TOTALS.test(text)) {
        const account = site.open('jest');
        failures.enter(account);
        account.tally(totalOf(text, 'passed'), totalOf(text, 'failed'));
        failing = false;
      } else if (text === '' || text.startsWith('  ')) failures.add(text);
      else failures.pause();
    },
    end: (): void => failures.clear(),
  };
}

/** A project's name may come before the path. */
function fileIn(printed: string, site: Site): string | undefined {
  return site.find(printed) ?? site.find(printed.slice(printed.indexOf(' ') + 1).trim()) ?? site.locate(printed);
}
