// Whether a quotation names a rule of a file such as CONTRIBUTING.md.

const LEAST_LETTERS = 12;
const ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const DEMAND =
  /\b(must|should|shall|never|only|not|no|cannot|\w+n['’]t|belongs?|requires?|required|needs?|closed?|rejected|forbidden|prohibited|instead|always|please)\b|^\W*(use|ask|search|include|report|open|follow|provide|keep|avoid|make sure)\b/i;
const COURTESY = /^\W*(thanks?|welcome)\b/i;

const wordsOf = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;

/** The sentences that demand something, and those in lists, which is how rules are told in any language. */
function rulesIn(markdown: string): string[] {
  const blocks = markdown.replace(/^#+ .*/gm, '').split(/\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)])\s)/);
  return blocks.flatMap((block) =>
    block
      .replace(ITEM, '')
      .split(/(?<=[.!?][*_]*)\s+|(?<=[。！？])/)
      .filter((sentence) => !COURTESY.test(sentence) && (ITEM.test(block) || DEMAND.test(sentence))),
  );
}

/** Markup and line breaks do not count. Part of a sentence will not do, since it can say the opposite of the whole. */
export function quotesRule(markdown: string, quote: string): boolean {
  const unlinked = (text: string): string => text.replace(/\]\([^)\s]*\)/g, ']');
  const text = unlinked(markdown);
  const quoted = wordsOf(unlinked(quote));
  const isQuoted = (rule: string): boolean => rule.replaceAll(' ', '').length >= LEAST_LETTERS && quoted.includes(rule);
  return wordsOf(text).includes(quoted) && rulesIn(text).map(wordsOf).some(isQuoted);
}
