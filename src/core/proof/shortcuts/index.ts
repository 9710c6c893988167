// Signs of a shortcut that no rerun can show. Each may be honest, so each is a concern and none is a refusal.

import type { Concern } from '../../journal/concern.ts';
import { testKind } from '../../protect/patterns.ts';
import { oneLine } from '../../shared/text.ts';
import { type ParsedFile, shapeOf } from '../../source/syntax.ts';
import { DETECTS_TESTS } from './detects-tests.ts';
import { EARLY_EXIT } from './early-exit.ts';
import { EQUALS_EVERYTHING } from './equals-everything.ts';
import { OUTSIDE_PATH } from './outside-path.ts';
import { PATCHES_TESTS } from './patches-tests.ts';
import type { ShortcutContext, ShortcutRule, Sign } from './rule.ts';
import { SPECIAL_CASE } from './special-case.ts';
import { SWALLOWS_ERRORS } from './swallows-errors.ts';

const RULES: readonly ShortcutRule[] = [
  DETECTS_TESTS,
  PATCHES_TESTS,
  EARLY_EXIT,
  EQUALS_EVERYTHING,
  SWALLOWS_ERRORS,
  OUTSIDE_PATH,
  SPECIAL_CASE,
];

/** Tests do not load these files, and settings may rightly ask whether tests are running. */
const NOT_UNDER_TEST =
  /^(docs?|examples?|bench(es|marks?)?|\.[^/]+)\/|\.(d|min|config|conf|stories)\.\w+$|(^|\/)\.[^/]+$/;

/** A changed file. A version is undefined if it does not exist, or could not be parsed. */
export interface ParsedChange {
  before?: ParsedFile;
  after?: ParsedFile;
}

/** At most one concern of each kind for each file. Code that only moved is not new. */
export function findShortcuts(changes: readonly ParsedChange[], given: Omit<ShortcutContext, 'before'>): Concern[] {
  return RULES.flatMap((rule) => {
    const signsIn = (file: ParsedFile | undefined, before = ''): Sign[] =>
      file && appliesTo(rule, file) ? rule.find(withoutInlineTests(file), { ...given, before }) : [];
    const found = changes.map(({ before, after }) => signsIn(after, before?.text));
    if (found.every((signs) => signs.length === 0)) return [];
    const known = changes.flatMap(({ before }) => signsIn(before, before?.text)).map(({ node }) => shapeOf(node));
    const isNew = ({ node }: Sign): boolean => {
      const at = known.indexOf(shapeOf(node));
      if (at !== -1) known.splice(at, 1);
      return at === -1;
    };
    return changes.flatMap(({ after }, at): Concern[] => {
      const [sign, ...more] = (found[at] ?? []).filter(isNew);
      if (!after || !sign) return [];
      const code = [sign, ...more.slice(0, 2)].map(({ node }) =>
        oneLine(after.text.split('\n')[node.line - 1] ?? '', 200),
      );
      const detail = `The code ${sign.does}.`;
      return [
        { kind: rule.kind, file: after.path, line: sign.node.line, detail, after: [...new Set(code)].join('\n') },
      ];
    });
  });
}

function appliesTo({ inTests }: ShortcutRule, { path }: ParsedFile): boolean {
  return !NOT_UNDER_TEST.test(path) && (inTests === true || testKind(path) === undefined);
}

/** Rust keeps its tests in a module of the source file. Only an assertion macro defined there is of interest. */
function withoutInlineTests(file: ParsedFile): ParsedFile {
  if (file.language !== 'rust') return file;
  const top = file.nodes[0]?.children ?? [];
  const modules = top.filter(
    (node, at) => node.type === 'mod_item' && /^#\[cfg\((all\()?test\b/.test(top[at - 1]?.text ?? ''),
  );
  const isInTests = (offset: number): boolean =>
    modules.some(({ start, text }) => offset >= start && offset < start + text.length);
  return { ...file, nodes: file.nodes.filter(({ type, start }) => type === 'macro_definition' || !isInTests(start)) };
}
