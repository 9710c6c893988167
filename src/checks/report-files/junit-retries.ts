// Some runners, such as Gradle with its retry plugin and gotestsum, write a `<testcase>` for each attempt at a test.
import type { JunitCase } from './junit-case.ts';

/** JUnit 5 names the rows of every parameterized test in a class alike. */
const ROW_NAME = /^\[\d+\]|^repetition \d/;

/** The cases of one suite, with the attempts at each test merged. `failed` says that the check failed. */
export function mergeAttempts(cases: readonly JunitCase[], failed: boolean): JunitCase[] {
  const merged: JunitCase[] = [];
  const failing = new Map<string, JunitCase>();
  for (const test of cases) {
    const { name = '', classname, file } = test.attributes;
    const key = JSON.stringify([name, classname, file]);
    const earlier = test.skipped || allowsSameNames(test) ? undefined : failing.get(key);
    if (!earlier || (!test.failure && failed && ROW_NAME.test(name))) {
      merged.push(test);
      if (test.failure) failing.set(key, test);
    } else if (!test.failure) {
      earlier.flaky = true;
      earlier.failure = undefined;
      failing.delete(key);
    }
  }
  return merged;
}

/** In JavaScript, two tests may have one title. Such a runner's class is a file, a title, or for node:test "test". */
function allowsSameNames({ attributes: { name, classname = '' } }: JunitCase): boolean {
  return classname === name || /^test$|\s|\.[cm]?[jt]sx?$/.test(classname);
}
