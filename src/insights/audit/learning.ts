import path from 'node:path';
import type { Loop } from '../../core/loops/loop.ts';
import { count } from '../../core/text.ts';
import { readIfThere } from '../../workspace/files.ts';

/** In words that follow "It has", each thing by which later runs gain from earlier ones. */
export function signsOfLearning(checkout: string, loops: readonly Loop[]): string[] {
  const lessons = readIfThere(path.join(checkout, '.pawl', 'lessons.md'))?.match(/^- /gm)?.length ?? 0;
  return [
    ...(lessons > 0 ? [count(lessons, 'accepted lesson')] : []),
    ...loops.filter((loop) => 'tune' in loop).map(({ name }) => `the tuning loop ${name}`),
  ];
}
