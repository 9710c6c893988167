// Reads `score=87`, `time: 1.2 s`, `2191 ns/op`, and dotted paths into JSON that is printed on one line or over many.

import { convert, parseUnit } from '../../core/metrics/units.ts';
import { readFromJson } from './json.ts';

/** The largest JSON value from which a metric is read. */
export const JSON_BYTES = 16_000_000;

const NUMBER = String.raw`[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+|,\d\d?(?!\d))?(?:e[-+]?\d+)?|NaN|null|undefined`;
const TIME_PART = String.raw`\d+(?:\.\d+)? ?(?:hours?|h|minutes?|mins?|ms|m|seconds?|secs?|s)(?![a-z])`;
/** A time in several parts, such as `1m10s`, `2 min 5 sec` or `01:10.5`. */
const LONG_TIME = String.raw`${TIME_PART}(?:,? ?${TIME_PART})+|\d+(?::\d\d){1,2}(?:\.\d+)?`;
/** A number after one of these words is a target to compare with, and not the measured value. */
const NOT_MEASURED = '(?<!(?:target|goal|threshold|expected|required|previous|baseline|minimum|maximum) )';

export const VALUES_KEPT = 5;

/** Different values, each with its unit. */
export type Values = Map<number, string | undefined>;

export interface NamedValueReader {
  line(text: string): void;
  values(): Values;
}

export function readNamedValue(name: string): NamedValueReader {
  const patterns = patternsFor(name);
  const values: Values = new Map();
  /** Matches in text that may turn out to be JSON, where the same name can be a key at several depths. */
  const unsettled: Values = new Map();
  let json = '';
  const settle = (document: unknown): void => {
    const found = readFromJson(document, name);
    for (const [value, unit] of found ? [[found.value, found.unit] as const] : unsettled) addValue(values, value, unit);
    unsettled.clear();
    json = '';
  };
  return {
    line(text: string): void {
      // JSON printers put the first and the last bracket of a document at the start of a line.
      if (/^[[{]/.test(text)) {
        settle(undefined);
        json = text;
      } else if (json !== '' && json.length < JSON_BYTES) json += `\n${text}`;
      for (const [, number = '', unit = ''] of patterns.flatMap((pattern) => [...text.matchAll(pattern)]))
        addValue(unsettled, ...parseValue(number, unit));
      if (json !== '' && /^[[\]{}]/.test(text) && /[\]}]$/.test(text.trimEnd())) settle(tryParseJson(json));
    },
    values(): Values {
      settle(undefined);
      return values;
    },
  };
}

/** A rate, such as "ops/sec", is also read where it follows its number. */
function patternsFor(name: string): RegExp[] {
  const literal = name.replace(/[^\p{L}\d_ -]/gu, (character) => `[${character.replace(/[\\\]^]/, '\\$&')}]`);
  // A word that is followed by `=` or `:` is the next name, and no unit.
  const unit = String.raw`(?:[ \t]?(%|[a-zµμ]+(?:/[a-z]+)?(?![\w/]|[ \t]*[:=])))?`;
  const named = String.raw`(?<![\w.-])${NOT_MEASURED}${literal}["']?[ \t]*[:=][ \t]*["']?(${LONG_TIME}|${NUMBER})${unit}`;
  const rate = String.raw`(?<![\w.,])(${NUMBER})[ \t]?(${literal})(?![\w/])`;
  const scaledRate = String.raw`(?<![\w.,])(${NUMBER})([kMG]) ${literal}(?![\w/])`;
  return [named, ...(/^\w+\/\w+$/.test(name) ? [rate, scaledRate] : [])].map((source) => new RegExp(source, 'gi'));
}

function parseValue(text: string, unit: string): [value: number, unit: string | undefined] {
  if (text.includes(':')) return [text.split(':').reduce((sum, part) => sum * 60 + Number(part), 0), 's'];
  if (new RegExp(`^${TIME_PART}`, 'i').test(text)) return parseLongTime(text);
  return [Number(text.replace(/,(?=\d\d?$)/, '.').replaceAll(',', '')), parseUnit(unit)];
}

/** Times whose units do not get smaller are a list, of which the first counts. */
function parseLongTime(text: string): [value: number, unit: string | undefined] {
  const parts = [...text.toLowerCase().matchAll(/([\d.]+) ?([a-z]+)/g)].map(([, value, word = '']) => ({
    value: Number(value),
    unit: parseUnit(word),
    seconds: convert(1, parseUnit(word), 's') ?? 0,
  }));
  const isOneTime = parts.every(({ seconds }, at) => seconds < (parts[at - 1]?.seconds ?? Number.POSITIVE_INFINITY));
  if (!isOneTime) return [parts[0]?.value ?? 0, parts[0]?.unit];
  return [parts.reduce((sum, { value, seconds }) => sum + value * seconds, 0), 's'];
}

function addValue(values: Values, value: number, unit: string | undefined): void {
  if (values.size < VALUES_KEPT) values.set(value, unit ?? values.get(value));
}

function tryParseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
