// Comments and attributes that switch a linter, a type checker or a coverage tool off.

import type { Suppression } from '../../journal/reading.ts';
import { oneLine } from '../../shared/text.ts';
import { languageOf, maskNonCode } from '../../source/languages.ts';
import type { ChangedText } from './excerpt.ts';

const DIRECTIVE =
  /@ts-(?:nocheck|ignore|expect-error)|(?:eslint|oxlint|stylelint)-disable|eslint(?= [\w@/-]+: *["']?(?:off|0))|(?:biome|prettier|deno-lint)-ignore|tslint:disable|\$FlowFixMe|noqa|(?:type|pyright|ty): ?ignore|mypy: ?(?:ignore-errors|disable-error-code)|pylint: ?(?:disable|skip-file)|nosec|fmt: ?(?:off|skip)|nolint|lint:ignore|rubocop:disable|shellcheck disable|(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable)|pragma: ?no (?:cover|branch)|LCOV_EXCL\w*|:nocov:/i;
const ATTRIBUTE =
  /#!?\[(?:allow|expect)\([^\]]*(?:\)\]|$)|#\[(?:coverage\(off\)|rustfmt::skip)\]|@Suppress(?:Warnings)?\([^)]*\)/;
/** A suppression that names its rule, or that fails when it is not needed, on one line or item. */
const NARROW =
  /@ts-expect-error|-disable-(?:next-)?line +[\w@]|biome-ignore |noqa: ?\w|ignore\[|pylint: ?disable|nolint:|lint:ignore|shellcheck disable|prettier-ignore|fmt: |#\[(?:allow|expect)\((?!warnings)|@Suppress/;

/**
 * The suppressions that a change adds. New code often needs a narrow one, so those count only where they could be what
 * turned a red check green.
 */
export function findSuppressions({ path, before, after }: ChangedText, redAtStart: boolean): Suppression[] {
  const known = suppressionsIn(path, before).map(({ key }) => key);
  return suppressionsIn(path, after).flatMap(({ key, line, text }) => {
    const at = known.indexOf(key);
    if (at !== -1) known.splice(at, 1);
    return at === -1 && (redAtStart || !NARROW.test(text)) ? { file: path, line, text: oneLine(text, 200) } : [];
  });
}

function suppressionsIn(path: string, text: string): { key: string; line: number; text: string }[] {
  const language = languageOf(path);
  if (/\.(md|txt|rst)$/.test(path) || !(DIRECTIVE.test(text) || ATTRIBUTE.test(text))) return [];
  // Strings are masked with quotes, and comments with spaces.
  const masked = (language ? maskNonCode(text, language) : text).split('\n');
  const lines = text.split('\n');
  return lines.flatMap((line, at) => {
    const match = DIRECTIVE.exec(line) ?? ATTRIBUTE.exec(line);
    if (!match || masked[at]?.[match.index] === '"') return [];
    // A comment on a line of its own is about the next line, so moving it makes it a new suppression.
    const standsAlone = masked[at]?.trim() === '';
    return { key: line.trim() + (standsAlone ? (lines[at + 1]?.trim() ?? '') : ''), line: at + 1, text: line };
  });
}

/** A comment keeps its place and its length, so that no formatter objects to the result. */
export function withoutSuppressions(text: string, lines: readonly number[]): string {
  const directives = new RegExp(DIRECTIVE, 'gi');
  let isInAttribute = false;
  return text
    .split('\n')
    .flatMap((line, at) => {
      const isRestOfAttribute = isInAttribute;
      isInAttribute = (isInAttribute || (lines.includes(at + 1) && /#!?\[/.test(line))) && !line.includes(']');
      if (isRestOfAttribute) return [];
      if (!lines.includes(at + 1)) return line;
      const rest = line.replace(ATTRIBUTE, '').replace(directives, (found) => 'x'.repeat(found.length));
      return rest.trim() === '' ? [] : rest;
    })
    .join('\n');
}
