// Reads the JSON files that users wrote for other tools.
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { InputError } from '../../core/shared/errors.ts';
import { isTooDeep, TOO_DEEP } from '../../core/shared/nesting.ts';

/** Allows comments and trailing commas. */
export function readJson(source: string, shownAs: string): unknown {
  const errors: ParseError[] = [];
  const tooDeep = new InputError(`${shownAs} ${TOO_DEEP}.`);
  let value: unknown;
  try {
    // Text that is copied from a web page is indented with no-break spaces.
    value = parse(source.replaceAll('\u00a0', ' '), errors, { allowTrailingComma: true });
  } catch {
    // The parser is recursive, so very deep nesting overflows the stack.
    throw tooDeep;
  }
  const [problem] = errors;
  if (problem) {
    const line = source.slice(0, problem.offset).split('\n').length;
    const cause = printParseErrorCode(problem.error).replace(/\B[A-Z]/g, ' $&');
    throw new InputError(`${shownAs}:${line}: this is not valid JSON (${cause.toLowerCase()}).`);
  }
  if (isTooDeep(value)) throw tooDeep;
  return value;
}
