// Python keeps tests in its docstrings.
import { restoreBlocks, splitBy, type TextBlock } from './blocks.ts';
import { type Body, bodyOfDefinition, bodyOfModule, COMMENT_OR_STRING, withExamples } from './docstrings.ts';
import type { Restoration } from './types.ts';

/** Stands for the closing quotes of a string in an outline. */
const END = '\uFFFF';
/** A definition's name, or an example in a docstring: from `>>>` to a blank line or the docstring's end. */
const NAME_OR_EXAMPLE = new RegExp(
  String.raw`^([ \t]*)(?:async )?(?:def|class) (\w+)|^[ \t]*>>> [^\n${END}]*(?:\n[ \t]*[^\s${END}][^\n${END}]*)*\n?`,
  'gm',
);
const MODULE_KEY = 'the examples of the module';

/** Restores the doctests of the module, and of the functions and classes that still exist. A new doctest weakens nothing, and stays. */
export function restoreDoctests(before: string, after: string): Restoration | undefined {
  const old = splitPython(before).blocks.map(withLineEnd);
  const current = splitPython(after).blocks.map(withLineEnd);
  const sharedWith = (blocks: TextBlock[], others: TextBlock[]): TextBlock[] => {
    const keys = new Set(others.map(({ key }) => key));
    return blocks.map((block) => (keys.has(block.key) ? block : { text: block.text }));
  };
  let restoration = restoreBlocks(sharedWith(old, current), sharedWith(current, old));
  for (const { key, text: examples } of old) {
    if (key === undefined || current.some((block) => block.key === key)) continue;
    const text = restoration?.text ?? after;
    const body = findBody(text, key);
    const former = findBody(before, key);
    // Other strings above the first definition hold no tests.
    if (!body || (key === MODULE_KEY && !former?.docstring?.content.includes(examples.trim()))) continue;
    restoration = {
      keys: [...new Set([...(restoration?.keys ?? []), key])],
      text: withExamples(text, body, examples, former),
    };
  }
  return restoration;
}

/** The closing quotes may follow an example on its last line. */
function withLineEnd(block: TextBlock): TextBlock {
  return block.key === undefined || block.text.endsWith('\n') ? block : { ...block, text: `${block.text}\n` };
}

/** `starts` says where the definition begins to which each key belongs. A method's key has its class's name too. */
function splitPython(text: string): { blocks: TextBlock[]; starts: Map<string, number> } {
  const starts = new Map<string, number>();
  let owners: { name: string; indent: number }[] = [];
  const key = (): string =>
    owners.length > 0 ? `the examples of ${owners.map(({ name }) => name).join('.')}` : MODULE_KEY;
  const keyOf = ({ 1: margin = '', 2: name, index }: RegExpExecArray): string | undefined => {
    if (!name) return key();
    owners = [...owners.filter(({ indent }) => indent < margin.length), { name, indent: margin.length }];
    if (!starts.has(key())) starts.set(key(), index);
    return undefined;
  };
  return { blocks: splitBy(text, NAME_OR_EXAMPLE, keyOf, outlineOf(text)), starts };
}

/** A text of the same length, in which strings have a mark at their end and hold no definitions. */
function outlineOf(text: string): string {
  return text.replace(COMMENT_OR_STRING, (part) =>
    part.replace(/def|class/g, (word) => word.toUpperCase()).replace(/("""|''')$/, END.repeat(3)),
  );
}

/** Undefined if the text no longer has what the key belongs to. */
function findBody(text: string, key: string): Body | undefined {
  if (key === MODULE_KEY) return text.trim() === '' ? undefined : bodyOfModule(text);
  const at = splitPython(text).starts.get(key);
  return at === undefined ? undefined : bodyOfDefinition(text, at);
}
