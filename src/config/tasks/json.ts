// Reads a prd.json or a feature_list.json. No schema binds these files, and agents write most of them. So pawl looks
// for the few keys that it needs under their usual names, and passes every other key on as text.
import type { Task, TaskList } from '../../core/goal/task-list.ts';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { readJson } from '../parse/json.ts';
import { isTable, plainKey } from '../parse/values.ts';

type Table = Record<string, unknown>;

// The names are in lower case, with nothing between their words. In each list, the first that is there is used.
const LIST_KEYS = ['userstories', 'stories', 'features', 'featurelist', 'tasks', 'items', 'tests', 'testcases'];
/** Lists of tables that each hold some of the tasks. */
const GROUP_KEYS = ['phases', 'epics', 'milestones', 'sprints', 'categories'];
const TITLE_KEYS = ['title', 'name', 'feature', 'story', 'task', 'summary', 'description'];
const HEADING_KEYS = ['title', 'description', 'name', 'project', 'projectname'];
const NEEDS_KEYS = ['dependson', 'dependencies', 'blockedby', 'deps'];
const DONE_KEYS = ['passes', 'passed', 'passing', 'done', 'complete', 'completed', 'status'];

const DONE = /^(true|yes|done|completed?|pass(es|ed|ing)?|implemented|verified)$/i;
const DROPPED = /^(cancell?ed|dropped|deferred|obsolete|won.?t.?(do|fix))$/i;
const PRIORITY_WORDS = [/^(critical|highest|urgent)/i, /^(high|must)/i, /^(medium|normal|should)/i, /^(low|could)/i];

export interface JsonTasks extends TaskList {
  /** All of the file, as Markdown. */
  text: string;
}

interface Entry {
  fields: Table;
  /** The name of its phase or epic. */
  group?: string;
}

/** Undefined if the file is meant as a table of goal keys. */
export function readJsonTasks(source: string, shownAs: string): JsonTasks | undefined {
  const hasKnownName = /(^|[/._-])(prd|feature_list)\b[^/]*$/i.test(shownAs);
  if (!hasKnownName && !mayHoldTasks(source)) return undefined;
  const file = readJson(source, shownAs);
  if (isTable(file) && ('text' in file || 'checks' in file)) return undefined;
  const lists = new Set<unknown>();
  const entries = findEntries(file, lists);
  if (lists.size === 0 && !hasKnownName) return undefined;
  const tasks = entries
    .filter(({ fields }) => !DROPPED.test(wordsAt(fields, ['status'])))
    .map((entry, at) => toTask(entry, at, shownAs));
  const about = isTable(file) ? file : {};
  // A prd.json that is only prose is still a goal.
  if (tasks.length === 0 && (lists.size > 0 || toLines(about).length === 0))
    throw new InputError(`${shownAs} lists no task to do.`);
  const heading = oneLine(wordsAt(about, HEADING_KEYS), 200) || `The tasks in ${shownAs}`;
  const background = [heading, ...toLines(about, lists)].join('\n');
  const sections = tasks.map(({ title, claimedDone, description }) =>
    `### ${title}${claimedDone ? ' (marked as done)' : ''}\n\n${description}`.trim(),
  );
  return { tasks, background, text: [background, ...sections].join('\n\n') };
}

/** A goal file is read as YAML, which allows more than JSON does. So its syntax is not judged here. */
function mayHoldTasks(source: string): boolean {
  const names = [...source.matchAll(/"([\w -]+)"\s*:/g)].map(([, name = '']) => plainKey(name));
  return /^\s*\[/.test(source) || names.some((name) => name === 'passes' || LIST_KEYS.includes(name));
}

/** The tasks, each list of them in order of priority. The lists that they came from are added to `lists`. */
function findEntries(value: unknown, lists: Set<unknown>, group?: string): Entry[] {
  if (Array.isArray(value)) {
    lists.add(value);
    const tables = value.flatMap((item) => (isTable(item) ? [item] : item ? [{ title: item }] : []));
    return tables.toSorted((a, b) => priorityOf(a) - priorityOf(b)).map((fields) => ({ fields, group }));
  }
  if (!isTable(value)) return [];
  const candidates = LIST_KEYS.map((key) => valueAt(value, [key])).filter(Array.isArray);
  // Beside its stories, a file may list its features in a few words each.
  const own = candidates.find((list) => list.some(isTable)) ?? Object.values(value).find(hasPasses);
  if (own) return findEntries(own, lists, group);
  const groups = GROUP_KEYS.flatMap((key) => valueAt(value, [key])).filter(isTable);
  const grouped = groups.flatMap((each) => findEntries(each, lists, wordsAt(each, TITLE_KEYS)));
  if (grouped.length > 0) return grouped;
  const inWords = candidates.find((list) => list !== valueAt(value, ['tests']));
  if (inWords) return findEntries(inWords, lists, group);
  return Object.values(value).flatMap((inner) => (isTable(inner) ? findEntries(inner, lists, group) : []));
}

function hasPasses(list: unknown): boolean {
  return Array.isArray(list) && list.some((item) => isTable(item) && 'passes' in item);
}

/** Lower is sooner. A task with no priority comes last. */
function priorityOf(fields: Table): number {
  const written = wordsAt(fields, ['priority']);
  const [, number] = /^P?(-?\d+(?:\.\d+)?)/i.exec(written) ?? [];
  if (number !== undefined) return Number(number);
  const rank = PRIORITY_WORDS.findIndex((word) => word.test(written));
  return rank === -1 ? Number.MAX_SAFE_INTEGER : rank;
}

function toTask({ fields, group }: Entry, at: number, shownAs: string): Task {
  const id = oneLine(wordsAt(fields, ['id']), 80);
  const name = wordsAt(fields, TITLE_KEYS);
  if (!id && !name) {
    const found = oneLine(JSON.stringify(fields), 80);
    throw new InputError(`${shownAs}: a task needs a "title", a "name" or a "description", and ${found} has none.`);
  }
  const title = oneLine(`${id} ${name}`, 200);
  const details = Object.entries(fields).filter(
    ([key, value]) => !['id', ...DONE_KEYS].includes(plainKey(key)) && !(value === name && title.endsWith(name)),
  );
  return {
    id: id || `#${at + 1}`,
    title,
    description: toLines({ 'Part of': group, ...Object.fromEntries(details) }).join('\n'),
    claimedDone: DONE.test(wordsAt(fields, DONE_KEYS)),
    needs: [valueAt(fields, NEEDS_KEYS) ?? []].flat().flatMap((needed) => String(needed).split(/\s*,\s*/)),
  };
}

function valueAt(table: Table, keys: readonly string[]): unknown {
  const given = Object.entries(table).filter(([, value]) => value !== null && value !== '');
  return keys.flatMap((key) => given.filter(([name]) => plainKey(name) === key))[0]?.[1];
}

/** The first of these keys' values that is text, a number or a boolean. */
function wordsAt(table: Table, keys: readonly string[]): string {
  const found = keys.map((key) => valueAt(table, [key])).find((value) => /^(string|number|boolean)/.test(typeof value));
  return String(found ?? '').trim();
}

/** A table or a list as nested bullets, without its empty values and without the lists in `leftOut`. */
function toLines(value: object, leftOut: ReadonlySet<unknown> = new Set()): string[] {
  return Object.entries(value).flatMap(([key, inner]) => {
    if (inner === null || inner === undefined || inner === '' || leftOut.has(inner)) return [];
    const bullet = Array.isArray(value) ? '-' : `- ${key}:`;
    if (typeof inner !== 'object') return [`${bullet} ${String(inner).replaceAll('\n', '\n  ')}`];
    const below = toLines(inner, leftOut).map((line) => `  ${line.replaceAll('\n', '\n  ')}`);
    return below.length > 0 ? [bullet, ...below] : [];
  });
}
