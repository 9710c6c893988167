import fs from 'node:fs';
import path from 'node:path';
import { LESSONS_FILE, type Lesson, parseLessons } from '../core/learning/lesson.ts';
import { readTextFile } from './parse/text-file.ts';

/** The text of .pawl/lessons.md, or an empty text if there is no such file. */
export function readLessonsFile(checkout: string): string {
  const file = path.join(checkout, LESSONS_FILE);
  return fs.existsSync(file) ? readTextFile(file, LESSONS_FILE) : '';
}

/** Lessons come from the user's checkout and never from a worktree, so that an agent cannot write its own. */
export function readLessons(checkout: string): Lesson[] {
  return parseLessons(readLessonsFile(checkout));
}
