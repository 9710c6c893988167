// Changes one key in a user's file, and leaves every other character as it is. Serializing the YAML again would lose
// the user's layout, and change what a value such as `! grep` means.
import { isMap, isNode, isScalar, type Pair, parseDocument, type YAMLMap } from 'yaml';
import type { Setting } from '../../core/journal/experiment.ts';

/** The range of the text that is YAML: the front matter of a Markdown file, or the whole of any other file. */
function findYamlRange(text: string, file: string): [from: number, to: number] {
  if (!/\.md$/i.test(file)) return [0, text.replace(/\n-{3}\s*$/, '\n').length];
  const [, opening = '', keys = ''] = /^(\s*-{3,}[ \t]*\n)((?:.*\n)*?)(?:-{3,}|\.{3})[ \t]*(?:\n|$)/.exec(text) ?? [];
  return [opening.length, opening.length + keys.length];
}

function findPair(map: unknown, key: string | undefined): Pair | undefined {
  return isMap(map) ? map.items.find((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;
}

function nodeRange(node: unknown): readonly [number, number] {
  const [from = 0, to = 0] = (isNode(node) && node.range) || [];
  return [from, to];
}

/** The value in YAML's flow style, inside one table for each key of the path. */
function formatValue([key, ...rest]: readonly string[], value: Setting['value']): string {
  if (key !== undefined) return `{ ${key}: ${formatValue(rest, value)} }`;
  return Array.isArray(value) ? `[${value.map((each) => JSON.stringify(each)).join(', ')}]` : JSON.stringify(value);
}

/** Adds an entry to a table. Without a table, the entry goes at the end of the text. */
function addEntry(yaml: string, map: YAMLMap | undefined, entry: string): string {
  if (!map) {
    const lineBreak = yaml === '' || yaml.endsWith('\n') ? '' : '\n';
    return `${yaml}${lineBreak}${entry}\n`;
  }
  const [from, to] = nodeRange(map);
  if (map.flow) {
    const separator = map.items.length > 0 ? ',' : ' ';
    return `${yaml.slice(0, from + 1)} ${entry}${separator}${yaml.slice(from + 1)}`;
  }
  const indent = yaml.slice(yaml.lastIndexOf('\n', from) + 1, from);
  const end = yaml.slice(0, to).trimEnd().length;
  const lineEnd = yaml.includes('\n', end) ? yaml.indexOf('\n', end) : yaml.length;
  return `${yaml.slice(0, lineEnd)}\n${indent}${entry}${yaml.slice(lineEnd)}`;
}

function setKey(yaml: string, map: unknown, [key = '', ...rest]: readonly string[], value: Setting['value']): string {
  const pair = findPair(map, key);
  if (!pair) return addEntry(yaml, isMap(map) ? map : undefined, `${key}: ${formatValue(rest, value)}`);
  if (rest.length > 0 && isMap(pair.value)) return setKey(yaml, pair.value, rest, value);
  const from = nodeRange(pair.key)[1];
  const to = yaml.slice(0, nodeRange(pair.value)[1]).trimEnd().length;
  return `${yaml.slice(0, from)}: ${formatValue(rest, value)}${yaml.slice(to)}`;
}

/** A key's value as it is typed, if the file has one. */
export function readValueAsTyped(text: string, file: string, path: readonly string[]): string | undefined {
  const yaml = text.slice(...findYamlRange(text, file));
  let node: unknown = parseDocument(yaml).contents;
  for (const key of path) node = findPair(node, key)?.value;
  return yaml.slice(...nodeRange(node)).trim() || undefined;
}

/** The text of the file with these settings. A Markdown file that has no front matter gets one. */
export function withSettings(original: string, file: string, settings: readonly Setting[]): string {
  const needsFrontMatter = /\.md$/i.test(file) && findYamlRange(original, file)[0] === 0;
  let text = needsFrontMatter ? `---\n---\n${original}` : original;
  for (const { path, value } of settings) {
    const [from, to] = findYamlRange(text, file);
    const yaml = text.slice(from, to);
    text = text.slice(0, from) + setKey(yaml, parseDocument(yaml).contents, path, value) + text.slice(to);
  }
  return text;
}
