import { dedent, indentOf } from '../block.ts';

/**
 * The top-level keys of a point's YAML block, as text. A YAML parser would reject too many blocks: runners print values
 * in JavaScript's notation, which is often not YAML, and a block in a log may be cut short.
 */
export function parseFields(lines: readonly string[]): Record<string, string> {
  const margin = indentOf(lines[0] ?? '');
  const entries: { key: string; value: string; below: string[] }[] = [];
  for (const line of lines) {
    const key = indentOf(line) === margin ? /^(\w+):(.*)$/.exec(line.trim()) : null;
    if (key) entries.push({ key: key[1] ?? '', value: key[2]?.trim() ?? '', below: [] });
    else entries.at(-1)?.below.push(line);
  }
  return Object.fromEntries(
    entries.map(({ key, value, below }) => [key, /^(?:[|>][+-]?)?$/.test(value) ? dedent(below) : unquote(value)]),
  );
}

function unquote(value: string): string {
  return /^(['"`]).+\1$/.test(value) ? value.slice(1, -1).replace(/\\(['\\])/g, '$1') : value;
}
