import type { CheckResult } from '../core/checks/result.ts';
import { stripControlCharacters } from '../core/shared/text.ts';

/** The largest JSON value from which a metric is read. */
export const JSON_BYTES = 16_000_000;

const NUMBER = String.raw`[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+|,\d\d?(?!\d))?(?:e[-+]?\d+)?|NaN|null|undefined`;
/** A number after one of these words is a target to compare with, and not the measured value. */
const NOT_MEASURED = '(?<!(?:target|goal|threshold|expected|required|previous|baseline|minimum|maximum) )';

const VALUES_KEPT = 5;

export interface MetricReader {
  line(text: string): void;
  /** A name for which the output gave different values is a conflict, and has no value. */
  values(): Pick<CheckResult, 'metrics' | 'metricConflicts'>;
}

/** Reads `score=87`, `score: 87`, and dotted paths into JSON that is printed on one line or over many. */
export function readMetrics(names: readonly string[]): MetricReader {
  const patterns = names.map((name) => {
    const literal = name.replace(/[^\p{L}\d_ -]/gu, (character) => `[${character.replace(/[\\\]^]/, '\\$&')}]`);
    return [
      name,
      new RegExp(String.raw`(?<![\w.-])${NOT_MEASURED}${literal}["']?[ \t]*[:=][ \t]*["']?(${NUMBER})`, 'gi'),
    ] as const;
  });
  const values = new Map(names.map((name) => [name, new Set<number>()]));
  /** Matches in text that may turn out to be JSON, where the same name can be a key at several depths. */
  const unsettled = new Map(names.map((name) => [name, new Set<number>()]));
  let json = '';
  const settle = (document: unknown): void => {
    for (const [name, matched] of unsettled) {
      const value = numberAt(document, name.replace(/\[(\d+)\]/g, '.$1').replace(/^\$?\./, ''));
      for (const each of value === undefined ? matched : [value]) addValue(values.get(name), each);
      matched.clear();
    }
    json = '';
  };
  return {
    line(printed: string): void {
      const text = printed.includes('\x1b') ? stripControlCharacters(printed) : printed;
      // JSON printers put the first and the last bracket of a document at the start of a line.
      if (/^[[{]/.test(text)) {
        settle(undefined);
        json = text;
      } else if (json !== '' && json.length < JSON_BYTES) json += `\n${text}`;
      for (const [name, pattern] of patterns) {
        for (const [, number = ''] of text.matchAll(pattern))
          addValue(unsettled.get(name), Number(number.replace(/,(?=\d\d?$)/, '.').replaceAll(',', '')));
      }
      if (json !== '' && /^[[\]{}]/.test(text) && /[\]}]$/.test(text.trimEnd())) settle(tryParseJson(json));
    },
    values(): ReturnType<MetricReader['values']> {
      settle(undefined);
      const seen = [...values].map(([name, numbers]) => ({ name, numbers: [...numbers] }));
      const agreed = seen.filter(({ numbers }) => numbers.length === 1 && Number.isFinite(numbers[0]));
      const conflicts = seen.filter(({ numbers }) => numbers.length > 1);
      return {
        metrics: Object.fromEntries(agreed.map(({ name, numbers }) => [name, numbers[0] as number])),
        ...(conflicts.length > 0 && {
          metricConflicts: Object.fromEntries(conflicts.map(({ name, numbers }) => [name, numbers.map(String)])),
        }),
      };
    },
  };
}

function addValue(numbers: Set<number> | undefined, value: number): void {
  if (numbers && numbers.size < VALUES_KEPT) numbers.add(value);
}

function tryParseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The number at a dotted path. A key may itself contain dots, so every key that is a prefix of the path is tried. */
function numberAt(value: unknown, path: string): number | undefined {
  if (path === '') {
    const isNumeric = typeof value === 'number' || (typeof value === 'string' && value.trim() !== '');
    return isNumeric ? Number(value) : undefined;
  }
  if (typeof value !== 'object' || value === null) return undefined;
  return Object.entries(value)
    .filter(([key]) => path === key || path.startsWith(`${key}.`))
    .map(([key, inner]) => numberAt(inner, path.slice(key.length + 1)))
    .find((number) => number !== undefined);
}
