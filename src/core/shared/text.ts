import { stripVTControlCharacters } from 'node:util';

/** Makes untrusted text safe to print: removes escape sequences, and control characters other than tab and newline. */
export function stripControlCharacters(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** At most `limit` characters, ending in an ellipsis where something was cut. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, Math.max(0, limit - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function oneLine(text: string, limit: number): string {
  const line = stripControlCharacters(text.slice(0, limit * 8)).replace(/\s+/g, ' ');
  return clip(line.trim(), limit);
}

/** "a", "a and b", "a, b, c and 4 more". */
export function formatList(items: readonly string[], most = 5): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
