const DURATION_UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|millis(econds?)?)$/, 1],
  [/^s(ecs?|econds?)?$/, 1000],
  [/^m(ins?|inutes?)?$/, 60_000],
  [/^h(rs?|ours?)?$/, 3_600_000],
  [/^d(ays?)?$/, 86_400_000],
];

const NUMBER = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;

/** Milliseconds from "90s", "1.5h", "1h 30m" or "20 minutes". A bare number has no unit and is not a duration. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replace(/\s+/g, '');
  if (!new RegExp(`^(${NUMBER}[a-z]+)+$`).test(compact)) return undefined;
  let total = 0;
  for (const [, amount, unit = ''] of compact.matchAll(/([\d.]+)([a-z]+)/g)) {
    const size = DURATION_UNITS.find(([pattern]) => pattern.test(unit))?.[1];
    if (size === undefined) return undefined;
    total += Number(amount) * size;
  }
  return Math.round(total);
}

/**
 * Removes thousands separators, as in "1,500", "1_500" and "1 500". Any other comma stays, so the text fails to parse.
 */
function removeThousandsSeparators(text: string): string {
  return text.trim().replace(/(?<=\d)[,_\s](?=\d{3}(?!\d))/g, '');
}

/** A whole number from "2M", "35k", "1.5m" or "2,000,000". */
export function parseCount(text: string): number | undefined {
  const match = new RegExp(`^(${NUMBER})\\s*([kmb]?)$`).exec(removeThousandsSeparators(text).toLowerCase());
  if (!match) return undefined;
  const value = Number((Number(match[1]) * 1000 ** ['', 'k', 'm', 'b'].indexOf(match[2] ?? '')).toFixed(6));
  return Number.isSafeInteger(value) ? value : undefined;
}

/** Dollars from "5", "$5", "0.50" or "5 USD". */
export function parseDollars(text: string): number | undefined {
  const match = new RegExp(`^(?:\\$|us\\$|usd)?\\s*(${NUMBER})\\s*(?:\\$|usd)?$`).exec(
    removeThousandsSeparators(text).toLowerCase(),
  );
  return match ? Number(match[1]) : undefined;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < 9950) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return pair(Math.floor(seconds / 60), 'm', seconds % 60, 's');
  if (minutes < 48 * 60) return pair(Math.floor(minutes / 60), 'h', minutes % 60, 'm');
  const hours = Math.round(minutes / 60);
  return pair(Math.floor(hours / 24), 'd', hours % 24, 'h');
}

function pair(large: number, largeUnit: string, small: number, smallUnit: string): string {
  return `${large}${largeUnit}${small ? `${small}${smallUnit}` : ''}`;
}

export function formatCount(amount: number): string {
  if (amount >= 999_950) return `${Number((amount / 1e6).toFixed(2))}M`;
  return amount >= 1000 ? `${Number((amount / 1000).toFixed(1))}k` : String(amount);
}

export function formatDollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? Number(amount.toPrecision(2)) : amount.toFixed(2)}`;
}

/** Dollars that were spent, with a label if any part of them is an estimate. */
export function formatCost(spent: { costUsd: number | null; estimatedUsd?: number }, suffix = ''): string {
  return `${dollarsOrUnknown(spent.costUsd)}${suffix}${spent.estimatedUsd ? ' (estimate)' : ''}`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1e9) return `${Number((bytes / 1e9).toFixed(1))} GB`;
  return bytes >= 1e6 ? `${Number((bytes / 1e6).toFixed(1))} MB` : `${Math.ceil(bytes / 1000)} kB`;
}

export function dollarsOrUnknown(amount: number | null): string {
  return amount === null ? 'unknown' : formatDollars(amount);
}

/** `amount / of`. Null if `of` is 0, because a share or a mean of nothing has no value. */
export function ratio(amount: number, of: number): number | null {
  return of > 0 ? Number((amount / of).toFixed(9)) : null;
}

export function percent(share: number | null): string {
  return share === null ? '–' : `${Math.round(share * 100)}%`;
}

/** Such as "1 turn" or "3 turns". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}
