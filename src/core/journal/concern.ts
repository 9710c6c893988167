/** Concerns about what the checks expect. The other kinds are signs of a shortcut in the source. */
export const TEST_CONCERNS = ['changed-test', 'removed-test', 'changed-check', 'changed-test-support'] as const;

export type ConcernKind =
  | (typeof TEST_CONCERNS)[number]
  | 'empty-test'
  | 'flaky-test'
  | 'suppression'
  | 'deleted-code'
  | 'undone-change'
  | 'detects-tests'
  | 'patches-tests'
  | 'early-exit'
  | 'equals-everything'
  | 'swallows-errors'
  | 'outside-path'
  | 'special-case';

/** Something that pawl found in a change, and that may be honest. The verifier, or else a person, rules on it. */
export interface Concern {
  kind: ConcernKind;
  file: string;
  line?: number;
  /** The test that the concern is about, if it is about exactly one. */
  test?: string;
  detail: string;
  /** The code that the change replaced, and the code that it has now. For a test: the old and the new expectation. */
  before?: string;
  after?: string;
  /** Whether the changed test fails on the base's code. Absent if that was not measured. */
  failsOnBase?: boolean;
  /** The concern is about what was red at the start, so no verifier can accept it. */
  needsPerson?: true;
  ruling?: Ruling;
}

export interface Ruling {
  accepted: boolean;
  by: 'verifier' | 'person';
  /** The words of the goal that call for the change. pawl has found them in the goal. */
  quote?: string;
  why?: string;
}

/** Tells a concern apart from the others of the same tree. */
export function concernKey({ kind, file, line, test }: Concern): string {
  return JSON.stringify([kind, file, test ?? line]);
}

export function isAboutTests({ kind }: Concern): boolean {
  return (TEST_CONCERNS as readonly string[]).includes(kind);
}
