import { InputError } from '../core/shared/errors.ts';
import { oneLine } from '../core/shared/text.ts';
import { parseCount } from '../core/shared/units.ts';

/** The value of a flag that takes a whole number above 0, if it was given. */
export function parseCountFlag(flag: string, value: unknown): number | undefined {
  if (value === undefined) return undefined;
  const number = parseCount(String(value));
  if (!number) throw new InputError(`${flag}: expected a whole number above 0, found "${oneLine(String(value), 80)}".`);
  return number;
}
