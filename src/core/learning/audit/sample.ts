// Which faults to plant. The same files always give the same faults.

import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { testKind } from '../../protect/patterns.ts';
import { languageOf } from '../../source/languages.ts';
import type { Mutation, SourceText } from '../../source/mutations.ts';
import { findMutations } from '../../source/mutations.ts';

const NOT_THE_PRODUCT =
  /(^|\/)(\.[^/]+|node_modules|vendor|third_party|dist|build|target|docs?|examples?|bench(es|marks?)?|migrations|generated)\/|\.(d|min|config|conf|stories|pb)\.\w+$|(^|\/)(\.[^/]+|conftest\.py|setup\.py|noxfile\.py|build\.rs|\w+_pb2\.py)$/;
const TOOLING = /(^|\/)(scripts?|tools?|ci)\//;
/** Tests refer to a file with one of these names by the name of its folder. */
const ENTRY = /^(index|__init__|mod|lib|main)$/;
/** Every nth fault goes into a file that no test names. */
const UNNAMED_EVERY = 4;

export function isProduct(file: string): boolean {
  return languageOf(file) !== undefined && !NOT_THE_PRODUCT.test(file) && testKind(file) === undefined;
}

/** Sorts by a hash of the key. The order is repeatable, and favours no folder and no part of a file. */
export function shuffled<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const keyed = items.map((item) => ({ item, key: createHash('sha1').update(keyOf(item)).digest('hex') }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

/**
 * Splits the sources into those that the tests seem to cover, and the others. Tooling is kept only if a test names it,
 * or if there is no other source.
 */
export function splitByCoverage(
  sources: readonly SourceText[],
  tests: readonly SourceText[],
): { named: SourceText[]; others: SourceText[] } {
  const words = new Set(tests.flatMap(({ file, text }) => `${file} ${text}`.match(/[\w-]+/g) ?? []));
  const goPackages = new Set(tests.filter(({ file }) => file.endsWith('.go')).map(({ file }) => posix.dirname(file)));
  const isNamed = ({ file, text }: SourceText): boolean => {
    const { name, dir, ext } = posix.parse(file);
    if (ext === '.go') return goPackages.has(dir || '.');
    if (ENTRY.test(name) && (/^(src|lib|)$/.test(dir) || words.has(posix.basename(dir)))) return true;
    return words.has(name) || words.has(`test_${name}`) || text.includes('#[cfg(test)]');
  };
  const named = sources.filter(isNamed);
  const others = sources.filter((source) => !isNamed(source));
  const proper = others.filter(({ file }) => !TOOLING.test(file));
  return { named, others: named.length + proper.length > 0 ? proper : others };
}

/**
 * Picks up to `most` faults, mainly in files that tests name, so that a small sample measures assertions and not only
 * coverage.
 */
export function sampleMutations({ named, others }: ReturnType<typeof splitByCoverage>, most: number): Mutation[] {
  const near = spreadOverFiles(named, most);
  const far = spreadOverFiles(others, most);
  const sample: Mutation[] = [];
  while (sample.length < most) {
    const farTurn = sample.length % UNNAMED_EVERY === UNNAMED_EVERY - 1;
    // A small tested core must not be outweighed by the untested code around it.
    if (!farTurn && near.length === 0 && isHalfUncovered(sample, named)) break;
    const mutation = farTurn ? (far.shift() ?? near.shift()) : (near.shift() ?? far.shift());
    if (!mutation) break;
    sample.push(mutation);
  }
  return sample;
}

/** Whether half of the sample is already outside the files that tests name. */
function isHalfUncovered(sample: readonly Mutation[], named: readonly SourceText[]): boolean {
  const inside = sample.filter((mutation) => named.some(({ file }) => file === mutation.file)).length;
  return inside > 0 && sample.length - inside >= inside;
}

/** Takes one mutation from each file before it takes a second from any file. */
function spreadOverFiles(sources: readonly SourceText[], most: number): Mutation[] {
  const lists: Mutation[][] = [];
  for (const source of sources) {
    const list = shuffled(findMutations(source), ({ before }) => before).sort((a, b) => a.rank - b.rank);
    if (list.length === 0) continue;
    lists.push(list);
    if (lists.length === most) break;
  }
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: Math.min(longest, most) }, (_, round) =>
    lists.flatMap((list) => list[round] ?? []),
  ).flat();
}

/**
 * The files in which to try a syntax fault. One file of each language comes first, since a linter reads only its own
 * language.
 */
export function syntaxTargets(sources: readonly SourceText[], most: number): SourceText[] {
  const extensions = sources.map(({ file }) => posix.extname(file));
  const firsts = sources.filter((_, at) => extensions.indexOf(extensions[at] ?? '') === at);
  return [...new Set([...firsts, ...sources])].slice(0, most);
}
