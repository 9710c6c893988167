// The lessons file: a Markdown list, in which each entry is a lesson.
import { matchesName } from '../shared/globs.ts';
import { oneLine } from '../shared/text.ts';

export const LESSONS_FILE = '.pawl/lessons.md';
/** The most characters in one lesson, and in all the lessons of one prompt. */
export const LESSON_LIMITS = { each: 400, prompt: 2000 } as const;

const HEADING = '# Lessons\n\npawl gives agents the entries of this list that apply. Edit them as you like.\n';
const BULLET = /^ ?(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?/;
/** A tag may be anywhere in an entry, unless it is quoted as code. A path in a tag may have its own brackets. */
const TAG = /(?<!`)\[(when|loops?) ?:((?:[^[\]]|\[[^[\]]*\])*)\]|\(runs: ?([\w-]+(?:, ?[\w-]+)*)\)/gi;
const NO_LESSONS = /(?<!`)<!--.*?(?:-->|$)|(?<=^|\n)(```|~~~).*?(?:\n\1|$)/gs;
const PATH_LIKE = /^\S*(?:[/*]|\.[a-z])\S*$/i;
const RULE = /^ *([-*_])(?: *\1){2,} *$/;

export interface Lesson {
  text: string;
  /** The lesson applies only if one of these texts is in the goal, in a failure or in the path of a changed file. */
  when: string[];
  /** The lesson applies only to the runs of these loops. */
  loops: string[];
  /** The runs that the lesson was learned from. */
  runs: string[];
}

/** A tag's value without the quotes that people put around it, and the backslashes that formatters put in it. */
function unquote(value: string): string {
  return value
    .trim()
    .replace(/^([`"'])(.+)\1$/, '$2')
    .replace(/\\([*_[\]])/g, '$1');
}

/** Commas separate a list of paths. Any other text, such as a test's name, is one condition even if it has commas. */
function conditionsIn(value: string): string[] {
  const parts = value.split(',').map(unquote);
  return (parts.every((part) => PATH_LIKE.test(part)) ? parts : [unquote(value)]).filter(Boolean);
}

export function readLesson(entry: string): Lesson {
  const lesson: Lesson = { text: '', when: [], loops: [], runs: [] };
  const names = (list: string): string[] =>
    list
      .split(/[\s,]+/)
      .map(unquote)
      .filter(Boolean);
  const words = oneLine(entry, 4000);
  for (const [, name = '', value = '', runs] of words.matchAll(TAG)) {
    if (runs) lesson.runs.push(...names(runs));
    else if (/^loop/i.test(name)) lesson.loops.push(...names(value));
    else lesson.when.push(...conditionsIn(value));
  }
  const text = words.replace(TAG, '\0').replace(/(?<=\.)[ \0]*\0\.$|[ \0]*\0/g, '');
  return { ...lesson, text: text.trim() };
}

/** An entry goes on until a blank line or the next one. Prose, comments and code blocks hold no lessons. */
export function parseLessons(file: string): Lesson[] {
  const entries: string[] = [];
  let open = false;
  for (const line of file.replace(NO_LESSONS, '').split('\n')) {
    const ends = RULE.test(line) || /^\s*(#|$)/.test(line);
    const starts: boolean = !ends && BULLET.test(open ? line : line.trimStart());
    open = starts || (open && !ends);
    if (starts) entries.push(line.trimStart().replace(BULLET, ''));
    else if (open) entries[entries.length - 1] += ` ${line}`;
  }
  return entries.map(readLesson).filter(({ text }) => text);
}

/** Makes any text safe as a lesson's text: no part of the result can be read as a tag or an HTML comment. */
export function lessonText(text: string): string {
  return oneLine(text, LESSON_LIMITS.each)
    .replace(/([[(](?:when|loops?|runs))(?: ?:)+/gi, '$1')
    .replace(/<!-+/g, '<!-');
}

export function formatLesson({ text, when, loops, runs }: Lesson): string {
  const tags = [
    ...when.map((each) => `[when: ${oneLine(each, 200).replace(/[[\]]|<!--/g, '*')}]`),
    ...(loops.length > 0 ? [`[loop: ${loops.join(', ')}]`] : []),
    ...(runs.length > 0 ? [`(runs: ${runs.join(', ')})`] : []),
  ];
  return ['-', text, ...tags].join(' ');
}

export function withLesson(file: string, lesson: Lesson): string {
  const line = formatLesson(lesson);
  if (file.split('\n').includes(line)) return file;
  const before = file.trim() === '' ? HEADING : file.replace(/\n*$/, '\n');
  return `${before}${parseLessons(before).length > 0 ? '' : '\n'}${line}\n`;
}

export function lessonsOfLoop(lessons: readonly Lesson[], loop: string | undefined): Lesson[] {
  return lessons.filter(({ loops }) => loops.length === 0 || loops.some((name) => matchesName(name, loop ?? '\0')));
}

/**
 * The lessons for a prompt, up to its limit. Lessons whose `when` matches one of `signs` come first, and then lessons
 * without `when`. In each group the latest come first.
 */
export function lessonsThatApply(lessons: readonly Lesson[], signs: readonly string[]): string[] {
  const lower = signs.map((sign) => sign.toLowerCase());
  const isShown = (wanted: string): boolean =>
    lower.some(
      (sign) => sign.includes(wanted) || (wanted.includes('*') && matchesName(`*${wanted}*`, sign.slice(0, 2000))),
    );
  const latest = lessons.toReversed();
  const fitting = [
    ...latest.filter(({ when }) => when.some((each) => isShown(each.toLowerCase().replaceAll('**/', '*')))),
    ...latest.filter(({ when }) => when.length === 0),
  ];
  let room: number = LESSON_LIMITS.prompt;
  return [...new Set(fitting.map(({ text }) => oneLine(text, LESSON_LIMITS.each)))].filter((text) => {
    const fits = text.length + 3 <= room;
    if (fits) room -= text.length + 3;
    return fits;
  });
}
