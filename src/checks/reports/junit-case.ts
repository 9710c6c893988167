// What a `<testcase>` means in the dialects of Surefire, Gradle, pytest, Vitest, Jest and node:test.
import type { Fault, RunnerResults } from '../parse/collector.ts';
import { comparisonIn } from '../parse/comparison.ts';
import type { Site } from '../parse/log-reader.ts';
import { type Place, thrownFault } from '../parse/stack.ts';
import { pythonFault } from '../readers/shared/python-traceback.ts';

export interface JunitCase {
  attributes: Record<string, string | undefined>;
  suites: string[];
  failure?: { message: string; text: string };
  skipped: boolean;
  /** The test failed, and then passed when the runner retried it. */
  flaky: boolean;
}

const JVM_FRAME = /^\s*at (?:\S+\/)?([\w.$]+)\.[^.(]+\((\w+\.\w+):(\d{1,9})\)$/;

export function enterCase(testCase: JunitCase, account: RunnerResults, site: Site): void {
  const { attributes, failure, suites } = testCase;
  const { name = '', classname } = attributes;
  const file = fileOf(attributes, site);
  // node:test gives every case the class "test", and its suites only by nesting.
  const test =
    classname === 'test'
      ? { name: [...suites, name].join(' > '), file }
      : { name, group: classname || suites.at(-1), file };
  const fault = (): Fault => faultOf(testCase, file, site);
  if (failure && (failure.message === 'collection failure' || name === classname)) account.note('load', fault());
  // node:test marks a failing todo as both skipped and failed.
  else if (failure && !testCase.skipped) account.fail(test, fault);
  else if (testCase.flaky) account.flake(test);
  else account.list(test, testCase.skipped || attributes.status === 'notrun' ? 'skipped' : 'passed');
}

/**
 * The test's file, from the `file` attribute or else from the class name: a path for Vitest, a dotted module for
 * pytest.
 */
function fileOf({ file, classname = '' }: JunitCase['attributes'], site: Site): string | undefined {
  if (file) return site.locate(file);
  if (/\.[cm]?[jt]sx?$/.test(classname)) return site.locate(classname);
  const module = /^(?:\w+\.)*(?:test_\w+|\w+_test)(?=\.|$)/.exec(classname.slice(0, 300))?.[0];
  return module && site.find(`${module.replaceAll('.', '/')}.py`);
}

function faultOf({ attributes, failure }: JunitCase, file: string | undefined, site: Site): Fault {
  const { message = '', text = '' } = failure ?? {};
  // node:test wraps the error in an error of its own.
  const lines = text
    .slice(text.indexOf('  cause: ') + 1)
    .split(/\r?\n/)
    .map((line) => line.slice(0, 2000));
  const python = lines.some((line) => /^E {3}|^Traceback \(/.test(line));
  const read = python ? pythonFault(lines, site, file) : thrownFault(lines, site, file);
  const place = read.line
    ? {}
    : (jvmPlace(lines, attributes.classname ?? '', site) ?? { line: Number(attributes.line) });
  const said = read.message.includes(message.slice(0, 40)) || python ? read.message : `${message}\n${read.message}`;
  return { ...comparisonIn(message.split('\n')), ...read, ...place, message: said };
}

/** The frame in the test's own class, or else the first in the project. */
function jvmPlace(lines: string[], testClass: string, site: Site): Place | undefined {
  const places = lines.slice(0, 200).flatMap((text) => {
    const [, owner = '', name, line] = JVM_FRAME.exec(text) ?? [];
    const [file] = name ? site.places.endingIn([...owner.split('.').slice(0, -1), name].join('/')) : [];
    return file ? { own: owner.split('$')[0] === testClass.split('$')[0], place: { file, line: Number(line) } } : [];
  });
  return (places.find(({ own }) => own) ?? places[0])?.place;
}
