import type { ConcernKind } from '../../journal/concern.ts';
import type { ParsedFile, SyntaxNode } from '../../source/syntax.ts';
import type { TestLiterals } from './test-literals.ts';

/** Finds one kind of shortcut in a file. It runs on both versions of the file, and only new findings count. */
export interface ShortcutRule {
  kind: ConcernKind;
  /** The rule also applies to test files. */
  inTests?: true;
  find(file: ParsedFile, context: ShortcutContext): Sign[];
}

export interface ShortcutContext {
  /** The literals of the tests that the change fixed, added or edited. */
  tests: TestLiterals;
  goalText: string;
  redAtStart: boolean;
  /** The file's text in the base. */
  before: string;
}

export interface Sign {
  node: SyntaxNode;
  /** Completes the sentence "The code …". */
  does: string;
}
