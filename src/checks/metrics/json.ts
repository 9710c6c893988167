// Reads a metric from a JSON document that a check prints.

const LIGHTHOUSE_AUDITS = new Map([
  ['lcp', 'largest-contentful-paint'],
  ['fcp', 'first-contentful-paint'],
  ['tbt', 'total-blocking-time'],
  ['cls', 'cumulative-layout-shift'],
  ['ttfb', 'server-response-time'],
]);

const LIGHTHOUSE_UNITS = new Map<unknown, string>([
  ['millisecond', 'ms'],
  ['byte', 'B'],
]);

export function readFromJson(document: unknown, name: string): { value: number; unit?: string } | undefined {
  const value = numberAt(document, name.replace(/\[(\d+)\]/g, '.$1').replace(/^\$?\./, ''));
  if (value !== undefined) return { value };
  return valueAt(document, 'lighthouseVersion') === undefined
    ? undefined
    : readLighthouse(document, name.toLowerCase());
}

/** A category, such as "performance", gives its score out of 100. An audit gives its measured value. */
function readLighthouse(report: unknown, name: string): { value: number; unit?: string } | undefined {
  const score = numberAt(report, `categories.${name}.score`);
  if (score !== undefined) return { value: Math.round(score * 100), unit: '%' };
  const audit = `audits.${LIGHTHOUSE_AUDITS.get(name) ?? name}`;
  const value = numberAt(report, `${audit}.numericValue`);
  return value === undefined
    ? undefined
    : { value, unit: LIGHTHOUSE_UNITS.get(valueAt(report, `${audit}.numericUnit`)) };
}

function numberAt(document: unknown, path: string): number | undefined {
  const value = valueAt(document, path);
  const isNumeric = typeof value === 'number' || (typeof value === 'string' && value.trim() !== '');
  return isNumeric ? Number(value) : undefined;
}

/** The value at a dotted path. A key may itself contain dots, so every key that is a prefix of the path is tried. */
function valueAt(value: unknown, path: string): unknown {
  if (path === '') return value;
  if (typeof value !== 'object' || value === null) return undefined;
  return Object.entries(value)
    .filter(([key]) => path === key || path.startsWith(`${key}.`))
    .map(([key, inner]) => valueAt(inner, path.slice(key.length + 1)))
    .find((found) => found !== undefined);
}
