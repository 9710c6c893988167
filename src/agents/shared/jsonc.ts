// The settings of Gemini CLI and opencode are JSON with comments.
import fs from 'node:fs';

const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const STRING_OR_LAST_COMMA = /("(?:\\.|[^"\\])*")|,(?=\s*[\]}])/g;

/** Undefined for text that cannot be read. */
export function parseJsonc(text: string): unknown {
  try {
    return JSON.parse(text.replace(STRING_OR_COMMENT, '$1').replace(STRING_OR_LAST_COMMA, '$1'));
  } catch {
    return undefined;
  }
}

/** Empty for a file that is missing. */
export function textOf(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
