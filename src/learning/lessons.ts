// Lists the proposed lessons, and records a person's decision on them.

import path from 'node:path';
import { readLessons, readLessonsFile } from '../config/lessons.ts';
import { writeTextFile } from '../config/parse/text-file.ts';
import { projectKey, repositoryListName } from '../core/git/repository-id.ts';
import {
  LESSON_LIMITS,
  LESSONS_FILE,
  type Lesson,
  lessonText,
  readLesson,
  withLesson,
} from '../core/learning/lesson.ts';
import { type ProposedLesson, proposeLessons } from '../core/learning/propose-lessons.ts';
import { InputError } from '../core/shared/errors.ts';
import { oneLine } from '../core/shared/text.ts';
import type { Host } from '../runs/host.ts';
import { requirePerson } from '../runs/lifecycle/steer.ts';
import { settledLessons, settleLesson } from '../store/tables/learning.ts';
import type { CheckoutLocation } from '../workspace/git/checkout.ts';
import { latestSummaries } from './summaries.ts';

const RUNS_READ = 500;

export interface Lessons {
  file: string;
  accepted: Lesson[];
  proposed: ProposedLesson[];
}

export async function listLessons({ store }: Host, place: CheckoutLocation): Promise<Lessons> {
  const { checkout } = place;
  const accepted = readLessons(checkout);
  const settled = await store.withRetry((db) => settledLessons(db, projectKey(place)));
  const proposed = proposeLessons(
    await latestSummaries(store, { repository: repositoryListName(place) }, RUNS_READ),
  ).filter(({ id, text }) => !settled.has(id) && !accepted.some((lesson) => lesson.text === text));
  return { file: path.join(checkout, LESSONS_FILE), accepted, proposed };
}

/**
 * Accepts or dismisses proposed lessons. Neither kind is proposed again. `text` replaces the lesson's text, and its
 * tags too if `text` has any.
 */
export async function decideLessons(
  host: Host,
  place: CheckoutLocation,
  ids: readonly string[],
  { accept, text }: { accept: boolean; text?: string },
): Promise<ProposedLesson[]> {
  await requirePerson(host, 'decide on a lesson');
  const own = text === undefined ? undefined : readLesson(text);
  if (own && (ids.length > 1 || !own.text || own.text.length > LESSON_LIMITS.each))
    throw new InputError(`--text: expected the words for one lesson, in at most ${LESSON_LIMITS.each} characters.`);
  const { file, proposed } = await listLessons(host, place);
  const chosen = [...new Set(ids)].map((id) => {
    const found = proposed.find((each) => each.id === id);
    if (!found) throw new InputError(`No lesson "${oneLine(id, 40)}" is proposed. To list them: pawl lessons`);
    if (!own) return found;
    const { when, loops } = own.when.length + own.loops.length > 0 ? own : found;
    return { ...found, text: lessonText(own.text), when, loops };
  });
  // The store's lock keeps two people from overwriting each other's lines in the file.
  await host.store.lockedTransaction(async (db) => {
    for (const { id } of chosen) await settleLesson(db, projectKey(place), id);
    if (accept) writeTextFile(file, chosen.reduce(withLesson, readLessonsFile(place.checkout)));
  });
  return chosen;
}
