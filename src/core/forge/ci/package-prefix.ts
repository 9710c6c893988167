// A tool that runs a script in many packages mixes their output, and puts the package's name before each line.

/** `packages/a test: ` from pnpm, `a test: ` from Bun, `a:test: ` from Turborepo and `[a]: ` from Yarn. */
const PREFIX = /^(?:[\w.@/-]{1,200}[ :][\w:-]{1,60}|\[[\w.@/-]{1,200}\]): /;
/** What these tools themselves print after a prefix, when a script starts or ends. */
const START_OR_END = /^(?:Done|Failed|Exited with code \d+|cache (?:miss|hit|bypass),.*|Process (?:started|exited).*)$/;

/** The prefix of each line, or an empty text. Ordinary output can look like a prefix, so the tool must have used it too. */
export function findPackagePrefixes(lines: readonly string[]): string[] {
  const candidates = lines.map((line) => PREFIX.exec(line)?.[0] ?? '');
  const used = new Set(candidates.filter((prefix, at) => START_OR_END.test(lines[at]?.slice(prefix.length) ?? '')));
  return candidates.map((prefix) => (used.has(prefix) ? prefix : ''));
}
