// Whether a quotation names a rule of a file such as CONTRIBUTING.md.

const MIN_RULE_LETTERS = 12;
const LIST_ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;
const DEMAND =
  /\b(must|should|shall|never|only|not|no|cannot|\w+n['’]t|belongs?|requires?|required|needs?|closed?|rejected|forbidden|prohibited|instead|always|please)\b|^\W*(use|ask|search|include|report|open|follow|provide|keep|avoid|make sure)\b/i;
const COURTESY = /^\W*(thanks?|welcome)\b/i;

const toWords = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;

/** A sentence is a rule if it demands something in English, or if it is in a list, which works for any language. */
function findRules(markdown: string): string[] {
  const blocks = markdown.replace(/^#+ .*/gm, '').split(/\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)])\s)/);
  return blocks.flatMap((block) =>
    block
      .replace(LIST_ITEM, '')
      .split(/(?<=[.!?][*_]*)\s+|(?<=[。！？])/)
      .filter((sentence) => !COURTESY.test(sentence) && (LIST_ITEM.test(block) || DEMAND.test(sentence))),
  );
}

/** Markup and line breaks are ignored. A whole sentence must be quoted, since a part can mean the opposite of the whole. */
export function quotesRule(markdown: string, quote: string): boolean {
  const withoutLinkTargets = (text: string): string => text.replace(/\]\([^)\s]*\)/g, ']');
  const text = withoutLinkTargets(markdown);
  const quoted = toWords(withoutLinkTargets(quote));
  const isQuoted = (rule: string): boolean =>
    rule.replaceAll(' ', '').length >= MIN_RULE_LETTERS && quoted.includes(rule);
  return toWords(text).includes(quoted) && findRules(text).map(toWords).some(isQuoted);
}
