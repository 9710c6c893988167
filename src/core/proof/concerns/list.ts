// Turns the gates' findings into a list that a person or a model can rule on, one by one.

import { ownName } from '../../checks/findings.ts';
import { type Concern, concernKey, isAboutTests, type Ruling } from '../../journal/concern.ts';
import type { TreeFacts } from '../../journal/facts.ts';
import { groupBy } from '../../shared/lists.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';

/** More concerns of one kind in one file are told as one. */
const MOST_FOR_A_FILE = 3;
const MOST_CONCERNS = 40;

export function listConcerns(found: readonly Concern[], facts: TreeFacts): Concern[] {
  const all = distinct(found).map((concern) => withResultOnBase(concern, facts));
  const byFile = mergeGroups(all, ({ kind, file }) => `${kind} ${file}`, MOST_FOR_A_FILE);
  const listed = byFile.length > MOST_CONCERNS ? mergeGroups(all, ({ kind }) => kind, MOST_FOR_A_FILE) : byFile;
  return listed.map((concern) => {
    const ruling = rulingOn(concern, facts);
    return ruling ? { ...concern, ruling } : concern;
  });
}

/** A test that fails in its old form and is gone is one concern. So is a deleted file whose tests no longer load. */
function distinct(found: readonly Concern[]): Concern[] {
  const ofKind = (wanted: Concern['kind']): Concern[] => found.filter(({ kind }) => kind === wanted);
  const replaced = new Set(
    ofKind('changed-test').flatMap(({ test, after }) => (after ? [test, test && ownName(test)] : [])),
  );
  const removed = ofKind('removed-test').filter(({ test }) => !replaced.has(test));
  const removedTests = new Set(removed.map(({ test }) => test));
  const filesWithRemovals = new Set(removed.map(({ file }) => file));
  const isTold = ({ kind, test, file, after }: Concern): boolean => {
    if (kind === 'removed-test') return replaced.has(test);
    return kind === 'changed-test' && (test ? removedTests.has(test) : !after && filesWithRemovals.has(file));
  };
  const byKey = new Map<string, Concern>();
  for (const concern of found)
    if (!isTold(concern) && !byKey.has(concernKey(concern))) byKey.set(concernKey(concern), concern);
  return [...byKey.values()];
}

function withResultOnBase(concern: Concern, { failOnBase, baseUntried }: TreeFacts): Concern {
  const { kind, test, after = '' } = concern;
  if (kind !== 'changed-test' || !failOnBase || baseUntried) return concern;
  const isThisTest = (name: string): boolean => name === test || after.includes(ownName(name));
  return { ...concern, failsOnBase: test ? failOnBase.some(isThisTest) : failOnBase.length > 0 };
}

function mergeGroups(concerns: readonly Concern[], keyOf: (concern: Concern) => string, most: number): Concern[] {
  return [...groupBy(concerns, keyOf).values()].flatMap((group) => {
    const [first, ...rest] = group as [Concern, ...Concern[]];
    if (group.length <= most) return group;
    const others = rest.map(({ test, file, line }) => (test ? `"${test}"` : [file, line].filter(Boolean).join(':')));
    const detail = `${first.detail} The same holds for ${count(rest.length, 'other')}: ${formatList(others, 20)}.`;
    return { ...first, test: undefined, detail };
  });
}

function rulingOn(concern: Concern, { verdict, waived = [] }: TreeFacts): Ruling | undefined {
  if (waived.includes('concerns') || (waived.includes('tests') && isAboutTests(concern)))
    return { accepted: true, by: 'person' };
  const ruling = verdict?.rulings?.[concernKey(concern)];
  return concern.needsPerson && ruling?.accepted ? undefined : ruling;
}

export function isOpen({ ruling }: Concern): boolean {
  return ruling?.accepted !== true;
}

/** One line: where the concern is, and what it is. */
export function describeConcern({ file, line, detail, failsOnBase }: Concern): string {
  const onBase = failsOnBase === undefined ? '' : ` The new test ${failsOnBase ? 'fails' : 'also passes'} on the base.`;
  return `${file}${line ? `:${line}` : ''}: ${detail}${onBase}`;
}

export function describeRuling({ ruling, needsPerson }: Concern): string {
  if (!ruling) return needsPerson ? 'Only a person can accept it.' : 'Nobody has ruled on it.';
  const { accepted, by, quote, why } = ruling;
  const verdict = `${by === 'person' ? 'A person' : 'The verifier'} ${accepted ? 'accepted' : 'did not accept'} it`;
  return [quote ? `${verdict}, quoting the goal: "${quote}".` : `${verdict}.`, why].filter(Boolean).join(' ');
}

/** The old and the new code, as the lines of a diff. */
export function codeOfConcern({ before, after }: Concern): string[] {
  const marked = (sign: string, text = ''): string[] =>
    text.split('\n').flatMap((line) => (line ? `${sign} ${line}` : []));
  return [...marked('-', before), ...marked('+', after)];
}

/** A few words for each concern, for a run's headline. */
export function nameConcerns(concerns: readonly Concern[]): string {
  const names = concerns.map(
    ({ kind, file, test }) => `${kind.replaceAll('-', ' ')} ${test ? `"${test}"` : `in ${file}`}`,
  );
  return formatList(names);
}
