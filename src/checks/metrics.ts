import { stripControlCharacters } from '../core/shared/text.ts';

/** The largest JSON value from which a metric is read. */
export const JSON_BYTES = 16_000_000;

const NUMBER = String.raw`[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+|,\d\d?(?!\d))?(?:e[-+]?\d+)?|NaN|null|undefined`;
/** A number after one of these words is a target to compare with, and not the measured value. */
const NOT_MEASURED = '(?<!(?:target|goal|threshold|expected|required|previous|baseline|minimum|maximum) )';

export interface MetricReader {
  line(text: string): void;
  /** The last value that the output gave for each name. */
  values(): Record<string, number>;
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
  const values = new Map<string, number>();
  let json = '';
  const readJson = (): void => {
    const document = tryParseJson(json);
    if (document === undefined) return;
    for (const name of names) {
      const value = numberAt(document, name.replace(/\[(\d+)\]/g, '.$1').replace(/^\$?\./, ''));
      if (value !== undefined) values.set(name, value);
    }
  };
  return {
    line(printed: string): void {
      const text = printed.includes('\x1b') ? stripControlCharacters(printed) : printed;
      for (const [name, pattern] of patterns) {
        for (const [, number = ''] of text.matchAll(pattern))
          values.set(name, Number(number.replace(/,(?=\d\d?$)/, '.').replaceAll(',', '')));
      }
      // JSON printers put the first and the last bracket of a document at the start of a line.
      if (/^[[{]/.test(text)) json = text;
      else if (json !== '' && json.length < JSON_BYTES) json += `\n${text}`;
      if (json !== '' && /^[[\]{}]/.test(text) && /[\]}]$/.test(text.trimEnd())) {
        readJson();
        json = '';
      }
    },
    values: () => Object.fromEntries([...values].filter(([, value]) => Number.isFinite(value))),
  };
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
