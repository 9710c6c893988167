// The settings of Gemini CLI and opencode are JSON with comments.
import fs from 'node:fs';
import { type ParseError, parse } from 'jsonc-parser';

/** Allows comments and trailing commas. Returns undefined for text with any other syntax error. */
export function parseJsonc(text: string): unknown {
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? value : undefined;
  } catch {
    // The parser is recursive, so very deep nesting overflows the stack.
    return undefined;
  }
}

/** Returns an empty string for a file that is missing or cannot be read. */
export function readOrEmpty(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
