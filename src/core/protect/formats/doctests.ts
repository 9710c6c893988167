// Python keeps tests in its docstrings.
import { restoreBlocks, splitBy, type TextBlock } from './blocks.ts';
import type { Restoration } from './types.ts';

/** A definition's name, or an example in a docstring: from `>>>` to a blank line or the docstring's end. */
const NAME_OR_EXAMPLE = /^([ \t]*)(?:async )?(?:def|class) (\w+)|^[ \t]*>>> .*\r?\n(?:[ \t]*(?!"""|''')\S.*\r?\n)*/gm;
/** From the start of a definition to the end of its docstring, if it has one. */
const HEADER_AND_DOCSTRING = /^([\s\S]{0,2000}?:[ \t\r]*\n)(?:(\s*r?("""|''')[\s\S]*?)\s*\3)?/;

/** Restores the doctests of the functions and classes that still exist. A new doctest weakens nothing, and stays. */
export function restoreDoctests(before: string, after: string): Restoration | undefined {
  const old = splitPython(before).blocks;
  const current = splitPython(after).blocks;
  const sharedWith = (blocks: TextBlock[], others: TextBlock[]): TextBlock[] => {
    const keys = new Set(others.map(({ key }) => key));
    return blocks.map((block) => (keys.has(block.key) ? block : { text: block.text }));
  };
  let restoration = restoreBlocks(sharedWith(old, current), sharedWith(current, old));
  for (const { key, text: examples } of old) {
    if (key === undefined || current.some((block) => block.key === key)) continue;
    const text = withExamples(restoration?.text ?? after, key, examples);
    if (text !== undefined) restoration = { keys: [...new Set([...(restoration?.keys ?? []), key])], text };
  }
  return restoration;
}

/** `starts` says where the definition begins to which each key belongs. A method's key has its class's name too. */
function splitPython(text: string): { blocks: TextBlock[]; starts: Map<string, number> } {
  const starts = new Map<string, number>();
  let owners: { name: string; indent: number }[] = [];
  const key = (): string => `the examples of ${owners.map(({ name }) => name).join('.') || 'the module'}`;
  const blocks = splitBy(text, NAME_OR_EXAMPLE, ({ 1: margin = '', 2: name, index }) => {
    if (!name) return key();
    owners = [...owners.filter(({ indent }) => indent < margin.length), { name, indent: margin.length }];
    if (!starts.has(key())) starts.set(key(), index);
    return undefined;
  });
  return { blocks, starts };
}

/** Adds examples to the docstring of a definition. Undefined if the text has no such definition. */
function withExamples(text: string, key: string, examples: string): string | undefined {
  const at = splitPython(text).starts.get(key);
  const match = at === undefined ? null : HEADER_AND_DOCSTRING.exec(text.slice(at));
  if (at === undefined || !match) return undefined;
  const indent = /^[ \t]*/.exec(examples)?.[0] ?? '';
  const [whole, header, docstring = `${indent}"""`, quotes] = match;
  const end = quotes ?? '"""\n';
  return `${text.slice(0, at)}${header}${docstring}\n\n${examples}${indent}${end}${text.slice(at + whole.length)}`;
}
