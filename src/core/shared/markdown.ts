// Helpers for writing Markdown, so that untrusted text is shown as plain text.
import { oneLine } from './text.ts';

/** Puts text on one line, and escapes everything that would make a link, a tag, a mention or a table cell. */
export function escapeMarkdown(text: string, limit = 300): string {
  return oneLine(text, limit)
    .replace(/[\\`*_[\]<>|~&#]/g, '\\$&')
    .replace(/@(?=\w)|(?<=\w:)(?=\/\/)|(?<=\bwww)(?=\.)/g, '$&\u200b');
}

export function markdownTable([head = [], ...rows]: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** A code block whose fence is longer than any run of backticks in `text`, so that `text` cannot close it. */
export function codeBlock(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}
