// The knowledge file: a Markdown list, in which each entry is a lesson.
import { matchesName } from '../globs.ts';
import { oneLine } from '../text.ts';

export const LESSONS_FILE = '.pawl/lessons.md';
/** Characters: of one lesson, and of all that one prompt carries. */
export const LESSON_LIMITS = { each: 400, prompt: 2000 } as const;

const HEADING = '# Lessons\n\npawl gives agents the entries of this list that apply. Edit them as you like.\n';
const BULLET = /^ ?(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?/;
const TAG = /\s*(?:\[(when|loops?):\s*([^[\]]*)\]|\((runs?):\s*([^()]*)\))$/i;

export interface Lesson {
  text: string;
  /** It applies only where one of these is in the goal, a failure or the path of a changed file. */
  when: string[];
  /** It applies only to the runs of these. */
  loops: string[];
  /** The runs that it was learned from. */
  runs: string[];
}

function readLesson(entry: string): Lesson {
  const lesson: Lesson = { text: oneLine(entry, 4000), when: [], loops: [], runs: [] };
  for (let tag = TAG.exec(lesson.text); tag; tag = TAG.exec(lesson.text)) {
    const [, name = '', value = '', cited, runs = ''] = tag;
    const names = (list: string): string[] => list.split(/[\s,]+/).filter(Boolean);
    if (cited) lesson.runs.unshift(...names(runs));
    else if (/^loop/i.test(name)) lesson.loops.unshift(...names(value));
    else if (value.trim()) lesson.when.unshift(value.trim());
    lesson.text = lesson.text.slice(0, tag.index);
  }
  return lesson;
}

/** An entry goes on until a blank line or the next one. Prose, comments and code blocks hold no lessons. */
export function parseLessons(file: string): Lesson[] {
  const entries: string[] = [];
  let open = false;
  for (const line of file.replace(/<!--.*?(-->|$)|(?<=^|\n)```.*?(\n```|$)/gs, '').split('\n')) {
    const starts: boolean = BULLET.test(open ? line : line.trimStart());
    open = starts || (open && !/^\s*(#|$)/.test(line));
    if (starts) entries.push(line.trimStart().replace(BULLET, ''));
    else if (open) entries[entries.length - 1] += ` ${line}`;
  }
  return entries.map(readLesson).filter(({ text }) => text);
}

/** Text from anywhere as a lesson's own, in which nothing reads as a tag or a comment. */
export function lessonText(text: string): string {
  return oneLine(text.replace(/([[(](?:when|loops?|runs?)):/gi, '$1').replaceAll('<!--', '<!-'), LESSON_LIMITS.each);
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

/** Those that name something in `signs` come first, then those for everywhere, and of each the latest. */
export function lessonsThatApply(lessons: readonly Lesson[], signs: readonly string[]): string[] {
  const lower = signs.map((sign) => sign.toLowerCase());
  const isShown = (wanted: string): boolean =>
    lower.some(
      (sign) => sign.includes(wanted) || (wanted.includes('*') && matchesName(`*${wanted}*`, sign.slice(0, 2000))),
    );
  const latest = lessons.toReversed();
  const fitting = [
    ...latest.filter(({ when }) => when.some((each) => isShown(each.toLowerCase()))),
    ...latest.filter(({ when }) => when.length === 0),
  ];
  let room: number = LESSON_LIMITS.prompt;
  return [...new Set(fitting.map(({ text }) => oneLine(text, LESSON_LIMITS.each)))].filter((text) => {
    const fits = text.length + 3 <= room;
    if (fits) room -= text.length + 3;
    return fits;
  });
}
