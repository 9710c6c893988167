import { readLessons } from '../../config/lessons.ts';
import type { Loop } from '../../core/loops/loop.ts';
import { count } from '../../core/text.ts';
import type { Host } from '../../runs/host.ts';
import { savedCases } from '../../store/learning.ts';
import type { Place } from '../../workspace/checkout.ts';

/** In words that follow "It has", each thing by which later runs gain from earlier ones. */
export async function signsOfLearning({ store }: Host, place: Place, loops: readonly Loop[]): Promise<string[]> {
  const [lessons, cases] = [readLessons(place.checkout), await store.read((db) => savedCases(db, place.gitDir))];
  return [
    ...(lessons.length > 0 ? [count(lessons.length, 'accepted lesson')] : []),
    ...(cases.length > 0 ? [count(cases.length, 'saved case')] : []),
    ...loops.filter(({ tune }) => tune).map(({ name }) => `the tuning loop ${name}`),
  ];
}
