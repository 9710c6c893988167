// The measures that pawl takes itself, so that no check has to print them.

export type BuiltIn =
  /** How long a check takes, by its name. Without a name, all checks together. */
  | { kind: 'duration'; check?: string }
  /** The bytes of the matching files after the checks have run, so a build's output counts. */
  | { kind: 'size'; glob: string }
  | SourceMeasure;

/** Read from the files that git holds: the lines of the longest file, or the matches of a regular expression. */
export type SourceMeasure = { kind: 'longest'; glob: string } | { kind: 'count'; pattern: string; glob: string };

const CALL = /^(duration|size|longest|count)\((.*)\)$/s;
/** The glob is what follows the last comma outside braces. */
const PATTERN_AND_GLOB = /^(.*),((?:\{[^{}]*\}|[^,{}])+)$/s;

export function looksBuiltIn(name: string): boolean {
  return CALL.test(name);
}

/** Undefined for any other name, and for a built-in measure whose arguments are wrong. */
export function parseBuiltIn(name: string): BuiltIn | undefined {
  const [, kind, inside = ''] = CALL.exec(name) ?? [];
  const argument = unquoted(inside);
  if (kind === 'duration') return argument ? { kind, check: argument } : { kind };
  if (kind === 'size' || kind === 'longest') return argument ? { kind, glob: argument } : undefined;
  if (kind !== 'count') return undefined;
  const [, written = inside, glob = '**'] = PATTERN_AND_GLOB.exec(inside) ?? [];
  const pattern = unquoted(written);
  return pattern && isRegularExpression(pattern) ? { kind, pattern, glob: unquoted(glob) } : undefined;
}

export function parseSourceMeasure(name: string): SourceMeasure | undefined {
  const builtIn = parseBuiltIn(name);
  return builtIn?.kind === 'longest' || builtIn?.kind === 'count' ? builtIn : undefined;
}

/** Undefined if there is no file to take the longest of. */
export function measureSource(measure: SourceMeasure, texts: readonly string[]): number | undefined {
  if (measure.kind === 'longest') {
    return texts.length > 0 ? texts.reduce((most, text) => Math.max(most, countLines(text)), 0) : undefined;
  }
  const pattern = new RegExp(measure.pattern, 'gm');
  return texts.reduce((sum, text) => sum + (text.match(pattern)?.length ?? 0), 0);
}

function countLines(text: string): number {
  return text === '' ? 0 : text.replace(/\n$/, '').split('\n').length;
}

function unquoted(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/s, '$2');
}

function isRegularExpression(pattern: string): boolean {
  try {
    new RegExp(pattern);
    return true;
  } catch {
    return false;
  }
}
