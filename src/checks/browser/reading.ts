// Converts a visit into tests and findings, so that ranking, retries and the proof treat it like any other check.
import path from 'node:path';
import type { Finding, ParsedOutput, TestCase } from '../../core/checks/findings.ts';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { clip, plain } from '../../core/shared/text.ts';
import { type Fault, ResultCollector } from '../parse/collector.ts';
import { type Site, siteAt } from '../parse/log-reader.ts';
import { fromUri, type Places } from '../parse/source-paths.ts';
import { placeIn } from '../parse/stack.ts';
import type { RecordedError } from '../reporters/record.ts';
import type { PageError, Visit } from './job.ts';

const OPENS = 'the page opens';
const STEPS = 'the steps pass';
/** Longer than the limit for other findings, because these messages include the app's output. */
const OUTPUT_CHARACTERS = 2500;

export function readingOf(visit: Visit, check: BrowserCheck, places: Places, cwd: string): ParsedOutput {
  const { broken, unopened, failedStep, appEnded, errors } = visit;
  const site = siteAt(new ResultCollector(places), places.inside(cwd) ?? '');
  const account = site.open();
  const told = (text: string): string => clip(plain(places.shorten(text)), OUTPUT_CHARACTERS);
  const opens: TestCase = { name: OPENS, status: openingStatus(visit) };
  if (check.steps) {
    const test = { name: STEPS, file: places.inside(path.resolve(cwd, check.steps)) };
    if (failedStep) account.fail(test, () => faultOfStep(failedStep, site, test.file));
    else account.list(test, opens.status === 'passed' ? 'passed' : 'skipped');
  }
  for (const error of errors) account.note('diagnostic', faultOfPage(error, site));
  const ofApp: Finding[] = [
    ...(unopened ? [{ kind: 'test', test: OPENS, message: told(unopened) } as const] : []),
    ...[broken, appEnded].flatMap((text): Finding[] => (text ? [{ kind: 'unread', message: told(text) }] : [])),
  ];
  return {
    runners: ['browser'],
    tests: [opens, ...account.tests],
    findings: [...ofApp, ...account.findings],
    flaky: [],
  };
}

function openingStatus({ broken, unopened }: Visit): TestCase['status'] {
  if (broken) return 'skipped';
  return unopened ? 'failed' : 'passed';
}

function faultOfStep({ message, stack, expected, actual }: RecordedError, site: Site, file: string | undefined): Fault {
  return { ...placeIn(stack.split('\n'), site, file), message, expected, actual };
}

/** A script's URL is mapped to a file of the repository if exactly one file has that path. */
function faultOfPage({ message, source, line }: PageError, site: Site): Fault {
  const served = source?.startsWith('/') ? fromUri(source.slice(1).replace(/[?#].*/, '')) : '';
  const file = path.extname(served) ? site.find(served) : undefined;
  return file ? { file, line, message } : { message: source ? `${message}\nat ${source}:${line}` : message };
}
