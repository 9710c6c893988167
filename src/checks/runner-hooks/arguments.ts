// Reads and changes the command line of the program that the preload script runs in.

export function hasArgument(pattern: RegExp): boolean {
  return ownArguments().some((word) => pattern.test(word));
}

export function addFlags(...flags: string[]): void {
  process.argv.splice(2 + ownArguments().length, 0, ...flags);
}

/** Removes the first option with this name, and returns its value. With `only`, other values are left in place. */
export function removeOption(name: RegExp, only = /^/): string | undefined {
  const words = ownArguments();
  const at = words.findIndex((word) => name.test(word.split('=')[0] ?? ''));
  if (at === -1) return undefined;
  const joined = words[at]?.split('=')[1];
  const value = joined ?? words[at + 1] ?? '';
  if (!only.test(value)) return undefined;
  process.argv.splice(2 + at, joined === undefined ? 2 : 1);
  return value;
}

/** What follows `--` is for another program. */
function ownArguments(): string[] {
  const end = process.argv.indexOf('--');
  return process.argv.slice(2, end === -1 ? undefined : end);
}
