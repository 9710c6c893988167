// What pawl found by reading a change's files, before it reruns anything.
import type { Concern } from './concern.ts';

export interface ChangeReading {
  tests: EditedTest[];
  testFiles: EditedTestFile[];
  /** Signs of a shortcut in the source. */
  signs: Concern[];
  /** The change's new suppressions that a check may depend on. */
  suppressions: Suppression[];
  /** Changed files that are not protected, but seem to serve only the tests. */
  support: SupportFile[];
}

/** A test declaration that differs from the base. */
export interface EditedTest {
  file: string;
  line: number;
  /** For an added test its title, and for any other the title that it had in the base. */
  title: string;
  /** `renamed` is for a test that has another title or file now, and still has all of its values. */
  status: 'added' | 'changed' | 'renamed' | 'removed';
  /** Whether the test may assert something: in the base, and now. */
  asserted: boolean;
  asserts: boolean;
  /** The lines that the test has lost and gained. For a removed test, `after` is from the new test that is most like it. */
  before: string;
  after: string;
}

export interface EditedTestFile {
  file: string;
  /** False for a helper or for data. */
  holdsTests: boolean;
  /** Code outside the file's tests has changed or is gone, and other files may use that code. */
  changesSharedCode: boolean;
  before: string;
  after: string;
}

export interface Suppression {
  file: string;
  line: number;
  text: string;
}

export interface SupportFile {
  file: string;
  /** The tests and check scripts that refer to it. */
  usedBy: string[];
  before: string;
  after: string;
}
