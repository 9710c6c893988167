// What a `<testcase>` means in the dialects of Surefire, Gradle, PHPUnit, pytest, Vitest, Jest and node:test.
import type { FailureDetails, RunnerResults } from '../parse/collector.ts';
import { findComparedValues } from '../parse/comparison.ts';
import type { ToolContext } from '../parse/log-reader.ts';
import { inTestFile, parseThrownError, type SourceLocation } from '../parse/stack.ts';
import { withPhpFrame } from '../readers/shared/php-trace.ts';
import { parseTraceback } from '../readers/shared/python-traceback.ts';

export interface JunitCase {
  attributes: Record<string, string | undefined>;
  suites: string[];
  failure?: { message: string; text: string };
  skipped: boolean;
  /** The test is expected to fail. node:test marks such a test as both skipped and failed. */
  todo?: boolean;
  /** The test failed, and then passed when the runner retried it. */
  flaky: boolean;
}

const JVM_FRAME = /^\s*at (?:\S+\/)?([\w.$]+)\.[^.(]+\((\w+\.\w+):(\d{1,9})\)$/;

export function recordCase(testCase: JunitCase, results: RunnerResults, tool: ToolContext): void {
  const { attributes, failure, suites } = testCase;
  const { name = '', classname } = attributes;
  const file = findFile(attributes, tool);
  // node:test gives every case the class "test", and its suites only by nesting.
  const test =
    classname === 'test'
      ? { name: [...suites, name].join(' > '), file }
      : { name, group: classname || suites.at(-1), file };
  const details = (): FailureDetails => describeFailure(testCase, file, tool);
  if (failure && (failure.message === 'collection failure' || isNoTest(attributes)))
    results.addFinding('load', inTestFile(details(), file));
  else if (failure && !testCase.todo) results.addFailed(test, details);
  else if (testCase.flaky) results.addFlaky(test);
  else results.addTest(test, testCase.skipped ? 'skipped' : 'passed');
}

/**
 * Whether a runner made this case up for a failure outside any test. Vitest names it after the file, Surefire after the
 * class or not at all, and JUnit, Gradle and PHPUnit have names of their own for it.
 */
function isNoTest({ name = '', classname = '' }: JunitCase['attributes']): boolean {
  if (name === classname) return name.includes('.');
  return (
    /^(?:|classMethod|(?:initialization|execution)Error)$/.test(name) ||
    /^PHPUnit\.Framework\.\w+TestCase$/.test(classname)
  );
}

/**
 * The test's file, from the `file` attribute or else from the class name: a path for Vitest, a dotted module for
 * pytest, and a class on the JVM.
 */
function findFile({ file, classname = '' }: JunitCase['attributes'], tool: ToolContext): string | undefined {
  if (file) return tool.locate(file);
  if (/\.[cm]?[jt]sx?$/.test(classname)) return tool.locate(classname);
  const module = /^(?:\w+\.)*(?:test_\w+|\w+_test)(?=\.|$)/.exec(classname.slice(0, 300))?.[0];
  return module ? tool.find(`${module.replaceAll('.', '/')}.py`) : findJvmFile(classname, tool);
}

function findJvmFile(classname: string, tool: ToolContext): string | undefined {
  const outer = /^(?:\w+\.)*[A-Z]\w*(?=\$|$)/.exec(classname.slice(0, 300))?.[0].replaceAll('.', '/');
  const files = outer ? ['java', 'kt', 'scala', 'groovy'].flatMap((end) => tool.paths.endingIn(`${outer}.${end}`)) : [];
  return files.length === 1 ? files[0] : undefined;
}

function describeFailure(
  { attributes, failure }: JunitCase,
  file: string | undefined,
  tool: ToolContext,
): FailureDetails {
  const { message = '', text = '' } = failure ?? {};
  // node:test wraps the error in an error of its own.
  const lines = text
    .slice(text.indexOf('  cause: ') + 1)
    .split(/\r?\n/)
    // PHPUnit starts with the test's name.
    .filter((line, at) => at > 0 || !line.startsWith(`${attributes.class}::`))
    .map((line) => withPhpFrame(line.slice(0, 2000)));
  const python = lines.some((line) => /^E {3}|^Traceback \(/.test(line));
  const read = python ? parseTraceback(lines, tool, file) : parseThrownError(lines, tool, file);
  const location = read.line
    ? {}
    : (findJvmLocation(lines, attributes.classname ?? '', tool) ?? { line: Number(attributes.line) });
  const fullMessage =
    read.message.includes(message.slice(0, 40)) || python ? read.message : `${message}\n${read.message}`;
  return { ...findComparedValues(message.split('\n')), ...read, ...location, message: fullMessage };
}

/** The frame in the test's own class, or else the first in the project. */
function findJvmLocation(lines: string[], testClass: string, tool: ToolContext): SourceLocation | undefined {
  const locations = lines.slice(0, 200).flatMap((text) => {
    const [, owner = '', name, line] = JVM_FRAME.exec(text) ?? [];
    const [file] = name ? tool.paths.endingIn([...owner.split('.').slice(0, -1), name].join('/')) : [];
    return file ? { own: owner.split('$')[0] === testClass.split('$')[0], place: { file, line: Number(line) } } : [];
  });
  return (locations.find(({ own }) => own) ?? locations[0])?.place;
}
