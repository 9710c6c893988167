import fs from 'node:fs';
import path from 'node:path';
import { LESSONS_FILE, type Lesson, parseLessons } from '../core/learning/lesson.ts';
import { readTextFile } from './parse/text-file.ts';

/** Empty where the repository has none. */
export function readLessonsFile(checkout: string): string {
  const file = path.join(checkout, LESSONS_FILE);
  return fs.existsSync(file) ? readTextFile(file, LESSONS_FILE) : '';
}

/** From the user's checkout, so that no change under way can teach a later turn. */
export function readLessons(checkout: string): Lesson[] {
  return parseLessons(readLessonsFile(checkout));
}
