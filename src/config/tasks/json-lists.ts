// Finds every task in a JSON file, however its lists are grouped.
import { isTable, plainKey } from '../parse/values.ts';
import { DONE_KEYS, type Table, TITLE_KEYS, valueAt, wordsAt } from './json-fields.ts';

/** Beside other tasks, these lists may only sum them up in a few words each. */
const SUMMARY_KEYS = ['features', 'featurelist', 'items'];
/** Beside other tasks, these lists usually say how to check them. */
const TEST_KEYS = ['tests', 'testcases'];
const WORK_KEYS = ['userstories', 'stories', 'tasks', 'bugs', 'bugfixes', 'fixes', 'chores', 'todos', 'improvements'];
export const LIST_KEYS: readonly string[] = [...SUMMARY_KEYS, ...TEST_KEYS, ...WORK_KEYS];
/** Lists of tables that each hold some of the tasks. */
const GROUP_KEYS = ['phases', 'epics', 'milestones', 'sprints', 'categories'];
/** What is not to be built, whatever it looks like. */
const BACKGROUND =
  /^(risks?|(open)?questions|assumptions|outofscope|nongoals|future\w*|later|prerequisites|dependencies)$/;
/** A task that has one of these lists is replaced by it. */
const INNER_KEYS = [...WORK_KEYS, ...SUMMARY_KEYS];

const TASK_STATUS = /^(to.?do|pending|not.?started|in.?progress|done|completed?|(pass|fail)(es|s|ed|ing)?)$/i;
const DROPPED = /^(cancell?ed|dropped|deferred|obsolete|won.?t.?(do|fix))$/i;
const PRIORITY_WORDS = [/^(critical|highest|urgent)/i, /^(high|must)/i, /^(medium|normal|should)/i, /^(low|could)/i];

export interface Entry {
  fields: Table;
  /** The name of its phase or epic. */
  group?: string;
}

export interface FoundTasks {
  entries: Entry[];
  /** The lists and tables in the file that are tasks, cancelled ones included. */
  parts: unknown[];
}

interface Search {
  group?: string;
  /** The value is below a key such as `features`, so its lists hold tasks whatever their names. */
  isWork?: boolean;
  /** The value is in a table of some other name, where a list of words is no list of tasks. */
  isAside?: boolean;
  /** Takes summaries and tests too. */
  takesAll?: boolean;
}

const NONE: FoundTasks = { entries: [], parts: [] };

/** The tasks, each list of them in order of priority. */
export function findTasks(file: unknown): FoundTasks {
  if (Array.isArray(file)) return inList(file, { isWork: true });
  if (!isTable(file)) return NONE;
  const found = inTable(file, {});
  return found.entries.length > 0 ? found : inTable(file, { takesAll: true });
}

function joined(all: readonly FoundTasks[]): FoundTasks {
  return { entries: all.flatMap(({ entries }) => entries), parts: all.flatMap(({ parts }) => parts) };
}

function inTable(table: Table, search: Search): FoundTasks {
  const entries = Object.entries(table).filter(([name]) => search.isWork || !BACKGROUND.test(plainKey(name)));
  return joined(entries.map(([name, value]) => underKey(name, value, search)));
}

function underKey(name: string, value: unknown, search: Search): FoundTasks {
  const key = plainKey(name);
  if (isTable(value)) {
    if (search.isWork && ('passes' in value || looksLikeTask(value))) return inItem(value, search, name);
    return inTable(value, {
      ...search,
      isAside: !search.isWork && !LIST_KEYS.includes(key),
      isWork: search.isWork || (LIST_KEYS.includes(key) && !TEST_KEYS.includes(key)),
    });
  }
  if (!Array.isArray(value)) return NONE;
  const isWork = holdsTasks(key, value, search);
  return isWork || GROUP_KEYS.includes(key) ? inList(value, { ...search, isWork }) : NONE;
}

function holdsTasks(key: string, list: readonly unknown[], { isWork, isAside, takesAll = false }: Search): boolean {
  const tables = list.filter(isTable);
  if (isAside && !takesAll && tables.length === 0) return false;
  if (WORK_KEYS.includes(key) || tables.some((item) => 'passes' in item)) return true;
  if (SUMMARY_KEYS.includes(key)) return takesAll || tables.length > 0;
  if (TEST_KEYS.includes(key)) return takesAll && tables.length > 0;
  if (GROUP_KEYS.includes(key)) return false;
  return isWork || tables.some(looksLikeTask);
}

function looksLikeTask(fields: Table): boolean {
  const mark = valueAt(fields, DONE_KEYS);
  const isMarked = typeof mark === 'boolean' || TASK_STATUS.test(String(mark));
  return wordsAt(fields, TITLE_KEYS) !== '' && (isMarked || hasCriteria(fields));
}

function hasCriteria(fields: Table): boolean {
  return valueAt(fields, ['acceptancecriteria']) !== undefined;
}

function inList(list: readonly unknown[], search: Search): FoundTasks {
  const tables = list.flatMap((item) => (isTable(item) ? [item] : item ? [{ title: item }] : []));
  const found = joined(tables.toSorted((a, b) => priorityOf(a) - priorityOf(b)).map((item) => inItem(item, search)));
  const isOnlyTasks = search.isWork && tables.every((item) => found.parts.includes(item));
  return isOnlyTasks ? { ...found, parts: [list] } : found;
}

/** An item is a group if it has tasks of its own. In an item that has a pass mark or criteria, those are only steps. */
function inItem(item: Table, { group, isWork, takesAll }: Search, key?: string): FoundTasks {
  if (DROPPED.test(wordsAt(item, ['status']))) return { entries: [], parts: [item] };
  const title = wordsAt(item, TITLE_KEYS);
  const hasStories = valueAt(item, ['userstories', 'stories']) !== undefined;
  const isWhole = isWork && !hasStories && ('passes' in item || hasCriteria(item));
  const lists = Object.entries(item).filter(([name]) => !isWork || INNER_KEYS.includes(plainKey(name)));
  const inner = isWhole
    ? NONE
    : inTable(Object.fromEntries(lists), { group: title || group, takesAll: takesAll && !isWork });
  if (inner.entries.length > 0 || !isWork) return inner;
  const fields = title || !key ? item : { title: key, ...item };
  return { entries: [{ fields, group }], parts: [item] };
}

/** Lower is sooner. A task with no priority comes last. */
function priorityOf(fields: Table): number {
  const written = wordsAt(fields, ['priority']);
  const [, number] = /^P?(-?\d+(?:\.\d+)?)/i.exec(written) ?? [];
  if (number !== undefined) return Number(number);
  const rank = PRIORITY_WORDS.findIndex((word) => word.test(written));
  return rank === -1 ? Number.MAX_SAFE_INTEGER : rank;
}
