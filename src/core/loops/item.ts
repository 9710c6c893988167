import type { CiFailure } from '../forge/ci/status.ts';
import type { Subject } from '../forge/subject.ts';
import { errorMessage } from '../shared/errors.ts';
import { isTooDeep, TOO_DEEP } from '../shared/nesting.ts';
import { clip, oneLine } from '../shared/text.ts';

/** One piece of work that a source found. All of its text comes from outside pawl, and is untrusted. */
export interface Item {
  id: string;
  title: string;
  /** Empty where the source gives none. */
  revision: string;
  body?: string;
  branch?: string;
  url?: string;
  /** Any other fields that the source gave. */
  data?: Record<string, unknown>;
  /** Why the item needs a person. Such an item only gets a report. */
  forPerson?: string;
  /** People outside the team can write the item's text. */
  outside?: boolean;
  subject?: Subject;
  /**
   * Comments on the item by people who can write to the repository. Only pawl's own sources set this, after checking
   * the authors.
   */
  requests?: string[];
  failures?: CiFailure[];
}

/** The part of an item that a run and its result keep. */
export type ItemRef = Pick<Item, 'id' | 'title' | 'revision' | 'url' | 'outside' | 'subject'>;

export const ITEM_LIMITS = { items: 10_000, name: 500, title: 1000, body: 60_000, data: 1_000_000 } as const;

export function toItemRef({ id, title, revision, url, outside, subject }: Item): ItemRef {
  return { id, title, revision, url, outside, subject };
}

/** An entry from a source that is not a valid item. `item` is its id if it has one, and otherwise its position. */
export interface BadItem {
  item: string;
  reason: string;
}

/**
 * The items in a command's output: one JSON object a line, or one JSON array. Of items with the same id, the first is
 * kept. A bad item is skipped, but output with only bad items is an error, not an empty list.
 */
export function readItems(output: string): { items: Item[]; bad: BadItem[] } | { error: string } {
  let values: [place: string, value: unknown][];
  try {
    values = parseValues(output.replace(/^\uFEFF/, ''));
  } catch (error) {
    return { error: errorMessage(error) };
  }
  if (values.length > ITEM_LIMITS.items)
    return { error: `it listed ${values.length} items, and the limit is ${ITEM_LIMITS.items}` };
  const items = new Map<string, Item>();
  const bad: BadItem[] = [];
  for (const [place, value] of values) {
    try {
      const item = parseItem(value, place);
      if (!items.has(item.id)) items.set(item.id, item);
    } catch (error) {
      const { id } = Object(value);
      const name = typeof id === 'string' || Number.isSafeInteger(id) ? oneLine(String(id), 80) : '';
      bad.push({ item: name || place, reason: errorMessage(error) });
    }
  }
  return items.size === 0 && bad[0] ? { error: bad[0].reason } : { items: [...items.values()], bad };
}

function parseValues(text: string): [place: string, value: unknown][] {
  const parsed = (source: string, place: string): unknown => {
    try {
      return JSON.parse(source);
    } catch {
      const hint = source.trim() === '{' ? ' Print each item on one line, as `jq -c` does' : '';
      throw new Error(`${place} is not JSON: "${oneLine(source, 80)}".${hint}`.replace(/\.$/, ''));
    }
  };
  if (/^\s*\[\s*[{\]]/.test(text))
    return (parsed(text, 'its output') as unknown[]).map((value, at) => [`entry ${at + 1}`, value]);
  return text
    .split(/\r\n?|\n/)
    .flatMap((line, at): [string, unknown][] =>
      line.trim() === '' ? [] : [[`line ${at + 1}`, parsed(line.trim(), `line ${at + 1}`)]],
    );
}

function parseItem(value: unknown, place: string): Item {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new Error(`${place} is not an item such as {"id":"42","title":"…"}`);
  if (isTooDeep(value)) throw new Error(`${place} ${TOO_DEEP}`);
  const { id, title, body, revision, branch, url, forPerson, ...data } = value as Record<string, unknown>;
  if (JSON.stringify(data).length > ITEM_LIMITS.data)
    throw new Error(`${place} has more than ${ITEM_LIMITS.data} characters in fields of its own, which is the limit`);
  const field = (name: string, given: unknown, limit = Number.POSITIVE_INFINITY): string | undefined => {
    if (given === undefined || given === null || given === '') return undefined;
    if (typeof given === 'object') throw new Error(`${place}: "${name}" must be text or a number`);
    // JSON.parse has lost the last digits of such a number, so two items could get the same id.
    if (typeof given === 'number' && Math.abs(given) > Number.MAX_SAFE_INTEGER)
      throw new Error(`${place}: "${name}" is too large for a JSON number. Put it in quotes`);
    if (String(given).length > limit) throw new Error(`${place}: "${name}" is longer than ${limit} characters`);
    return String(given).replaceAll('\0', '');
  };
  const needed = (name: string, text: string | undefined): string => {
    if (!text) throw new Error(`${place} has no "${name}". Every item needs an "id" and a "title"`);
    return text;
  };
  const words = field('body', typeof body === 'object' && body !== null ? JSON.stringify(body) : body);
  return {
    id: needed('id', field('id', id, ITEM_LIMITS.name)),
    title: clip(needed('title', field('title', title)), ITEM_LIMITS.title),
    revision: field('revision', revision, ITEM_LIMITS.name) ?? '',
    body: words && truncateMiddle(words, ITEM_LIMITS.body),
    branch: field('branch', branch, ITEM_LIMITS.name)?.replace(/^refs\/heads\//, ''),
    url: field('url', url, 2000),
    forPerson: forPerson ? field('forPerson', forPerson, ITEM_LIMITS.title) : undefined,
    ...(Object.keys(data).length > 0 && { data }),
  };
}

/** Keeps the beginning and the end of a long text, because a log says what went wrong at its end. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(limit / 2);
  return `${text.slice(0, half)}\n[pawl left out ${text.length - 2 * half} characters here]\n${text.slice(-half)}`;
}

/** Whether a name follows git's rules for branches, and does not begin with a dash. */
export function isBranchName(name: string): boolean {
  return (
    name !== '' && name !== 'HEAD' && !/^[-/@]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[/.]$/u.test(name)
  );
}

const BRANCH_CHARACTERS = 120;

/** A text as the name of a branch that git, a file system and a shell all take as it is. */
export function toBranchName(text: string): string {
  const plain = text
    .replace(/[^\p{L}\p{N}_./-]+/gu, '-')
    .replace(/-{2,}/g, '-')
    .replace(/\.{2,}/g, '.');
  const parts = [...plain].slice(0, BRANCH_CHARACTERS).join('').split('/');
  const name = parts
    .map((part) => part.replace(/^[.-]+|[.-]+$/g, '').replace(/\.lock$/, '-lock'))
    .filter(Boolean)
    .join('/');
  return isBranchName(name) ? name : 'item';
}

/** Begins the id of the item that `pawl fire` makes for a loop without a source. */
export const BY_HAND_PREFIX = 'hand-';

/** Whether the id of a skipped item tells a person anything. `*` is all items. */
export function isTellingId(id: string): boolean {
  return id !== '*' && !id.startsWith(BY_HAND_PREFIX);
}
