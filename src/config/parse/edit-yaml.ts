// Changing a key in a person's file, and no other character of it. Writing the YAML out again would lose their layout,
// and change what a value such as `! grep` means.
import { isMap, isNode, isScalar, type Pair, parseDocument, type YAMLMap } from 'yaml';
import type { Setting } from '../../core/journal/experiment.ts';

/** Where the keys are: the front matter of a Markdown file, or all of any other. */
function keysIn(text: string, file: string): [from: number, to: number] {
  if (!/\.md$/i.test(file)) return [0, text.replace(/\n-{3}\s*$/, '\n').length];
  const [, opening = '', keys = ''] = /^(\s*-{3,}[ \t]*\n)((?:.*\n)*?)(?:-{3,}|\.{3})[ \t]*(?:\n|$)/.exec(text) ?? [];
  return [opening.length, opening.length + keys.length];
}

function pairIn(map: unknown, key: string | undefined): Pair | undefined {
  return isMap(map) ? map.items.find((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;
}

function rangeOf(node: unknown): readonly [number, number] {
  const [from = 0, to = 0] = (isNode(node) && node.range) || [];
  return [from, to];
}

function written([key, ...rest]: readonly string[], value: Setting['value']): string {
  if (key !== undefined) return `{ ${key}: ${written(rest, value)} }`;
  return Array.isArray(value) ? `[${value.map((each) => JSON.stringify(each)).join(', ')}]` : JSON.stringify(value);
}

function added(yaml: string, map: YAMLMap | undefined, entry: string): string {
  if (!map) return `${yaml.replace(/(?<=[^\n])$/, '\n')}${entry}\n`;
  const [from, to] = rangeOf(map);
  if (map.flow) return `${yaml.slice(0, from + 1)} ${entry}${map.items.length > 0 ? ',' : ' '}${yaml.slice(from + 1)}`;
  const indent = yaml.slice(yaml.lastIndexOf('\n', from) + 1, from);
  const end = yaml.slice(0, to).trimEnd().length;
  const lineEnd = yaml.includes('\n', end) ? yaml.indexOf('\n', end) : yaml.length;
  return `${yaml.slice(0, lineEnd)}\n${indent}${entry}${yaml.slice(lineEnd)}`;
}

function withKey(yaml: string, map: unknown, [key = '', ...rest]: readonly string[], value: Setting['value']): string {
  const pair = pairIn(map, key);
  if (!pair) return added(yaml, isMap(map) ? map : undefined, `${key}: ${written(rest, value)}`);
  if (rest.length > 0 && isMap(pair.value)) return withKey(yaml, pair.value, rest, value);
  const from = rangeOf(pair.key)[1];
  const to = yaml.slice(0, rangeOf(pair.value)[1]).trimEnd().length;
  return `${yaml.slice(0, from)}: ${written(rest, value)}${yaml.slice(to)}`;
}

/** A key's value as it is typed, if the file has one. */
export function typedAt(text: string, file: string, path: readonly string[]): string | undefined {
  const yaml = text.slice(...keysIn(text, file));
  const node = path.reduce<unknown>((map, key) => pairIn(map, key)?.value, parseDocument(yaml).contents);
  return yaml.slice(...rangeOf(node)).trim() || undefined;
}

export function withSettings(given: string, file: string, settings: readonly Setting[]): string {
  const framed = /\.md$/i.test(file) && keysIn(given, file)[0] === 0 ? `---\n---\n${given}` : given;
  return settings.reduce((text, { path, value }) => {
    const [from, to] = keysIn(text, file);
    const yaml = text.slice(from, to);
    return text.slice(0, from) + withKey(yaml, parseDocument(yaml).contents, path, value) + text.slice(to);
  }, framed);
}
