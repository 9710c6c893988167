// Which faults to plant. The same files always give the same faults.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { testKind } from '../../protect/patterns.ts';
import { languageOf } from './languages.ts';
import { type Mutation, mutationsOf, type Source } from './mutations.ts';

const NOT_THE_PRODUCT =
  /(^|\/)(\.[^/]+|node_modules|vendor|third_party|dist|build|target|docs?|examples?|bench(es|marks?)?|migrations|generated)\/|\.(d|min|config|conf|stories|pb)\.\w+$|(^|\/)(\.[^/]+|conftest\.py|setup\.py|noxfile\.py|build\.rs|\w+_pb2\.py)$/;
const TOOLING = /(^|\/)(scripts?|tools?|ci)\//;
/** Files with these names are known by their folder. */
const ENTRY = /^(index|__init__|mod|lib|main)$/;
/** One fault in so many goes to a file that no test names. */
const UNNAMED_EVERY = 4;

export function isProduct(file: string): boolean {
  return languageOf(file) !== undefined && !NOT_THE_PRODUCT.test(file) && testKind(file) === undefined;
}

/** An order that favours no folder and no part of a file. */
export function shuffled<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const keyed = items.map((item) => ({ item, key: createHash('sha1').update(keyOf(item)).digest('hex') }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

/** The sources that the tests seem to be about, and the rest. Tooling counts only if a test names it, or it is all. */
export function sortSources(
  sources: readonly Source[],
  tests: readonly Source[],
): { named: Source[]; others: Source[] } {
  const words = new Set(tests.flatMap(({ file, text }) => `${file} ${text}`.match(/[\w-]+/g) ?? []));
  const goPackages = new Set(tests.filter(({ file }) => file.endsWith('.go')).map(({ file }) => posix.dirname(file)));
  const isNamed = ({ file, text }: Source): boolean => {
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

/** Most go where the tests look, so that a few faults say something of the assertions and not only of coverage. */
export function sampleOf({ named, others }: ReturnType<typeof sortSources>, most: number): Mutation[] {
  const near = spread(named, most);
  const far = spread(others, most);
  const sample: Mutation[] = [];
  while (sample.length < most) {
    const farTurn = sample.length % UNNAMED_EVERY === UNNAMED_EVERY - 1;
    // A small tested core must not be outweighed by all that lies around it.
    const mutation = farTurn
      ? (far.shift() ?? near.shift())
      : (near.shift() ?? (isNarrow(sample, named) ? undefined : far.shift()));
    if (!mutation) break;
    sample.push(mutation);
  }
  return sample;
}

/** Whether half of the sample lies outside the named files already. */
function isNarrow(sample: readonly Mutation[], named: readonly Source[]): boolean {
  const inside = sample.filter((mutation) => named.some(({ file }) => file === mutation.file)).length;
  return inside > 0 && sample.length - inside >= inside;
}

/** One from each file before a second from any. */
function spread(sources: readonly Source[], most: number): Mutation[] {
  const lists: Mutation[][] = [];
  for (const source of sources) {
    const list = shuffled(mutationsOf(source), ({ before }) => before).sort((a, b) => a.rank - b.rank);
    if (list.length > 0 && lists.push(list) === most) break;
  }
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: Math.min(longest, most) }, (_, round) =>
    lists.flatMap((list) => list[round] ?? []),
  ).flat();
}

/** Where to try a syntax fault: a file of each language first, since a linter reads only its own. */
export function syntaxTargets(sources: readonly Source[], most: number): Source[] {
  const extensions = sources.map(({ file }) => posix.extname(file));
  const firsts = sources.filter((_, at) => extensions.indexOf(extensions[at] ?? '') === at);
  return [...new Set([...firsts, ...sources])].slice(0, most);
}
