// Reads a prd.json or a feature_list.json. No schema binds these files, and agents write most of them. So pawl looks
// for the few keys that it needs under their usual names, and passes every other key on as text.
import type { Task, TaskList } from '../../core/goal/task-list.ts';
import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { readJson } from '../parse/json.ts';
import { isTable, plainKey } from '../parse/values.ts';
import { DONE_KEYS, TITLE_KEYS, valueAt, wordsAt } from './json-fields.ts';
import { type Entry, findTasks, LIST_KEYS } from './json-lists.ts';

const HEADING_KEYS = ['title', 'description', 'name', 'project', 'projectname'];
const NEEDS_KEYS = ['dependson', 'dependencies', 'blockedby', 'deps'];

const DONE = /^(true|yes|done|completed?|pass(es|ed|ing)?|implemented|verified)$/i;

export interface JsonTasks extends TaskList {
  /** All of the file, as Markdown. */
  text: string;
}

/** Undefined if the file is meant as a table of goal keys. */
export function readJsonTasks(source: string, shownAs: string): JsonTasks | undefined {
  const hasKnownName = /(^|[/._-])(prd|feature_list)\b[^/]*$/i.test(shownAs);
  if (!hasKnownName && !mayHoldTasks(source)) return undefined;
  const file = readJson(source, shownAs);
  if (isTable(file) && ('text' in file || 'checks' in file)) return undefined;
  const { entries, parts } = findTasks(file);
  if (parts.length === 0 && !hasKnownName) return undefined;
  const tasks = entries.map((entry, at) => toTask(entry, at, shownAs));
  const about = isTable(file) ? file : {};
  // A prd.json that is only prose is still a goal.
  if (tasks.length === 0 && (parts.length > 0 || toLines(about).length === 0))
    throw new InputError(`${shownAs} lists no task to do.`);
  const heading = oneLine(wordsAt(about, HEADING_KEYS), 200) || `The tasks in ${shownAs}`;
  const background = [heading, '', ...toLines(about, new Set(parts))].join('\n').trimEnd();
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

/** A table or a list as nested bullets, without its empty values and without the parts in `leftOut`. */
function toLines(value: object, leftOut: ReadonlySet<unknown> = new Set()): string[] {
  return Object.entries(value).flatMap(([key, inner]) => {
    if (inner === null || inner === undefined || inner === '' || leftOut.has(inner)) return [];
    const bullet = Array.isArray(value) ? '-' : `- ${key}:`;
    if (typeof inner !== 'object') return [`${bullet} ${String(inner).replaceAll('\n', '\n  ')}`];
    const below = toLines(inner, leftOut).map((line) => `  ${line.replaceAll('\n', '\n  ')}`);
    return below.length > 0 ? [bullet, ...below] : [];
  });
}
