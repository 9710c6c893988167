import path from 'node:path';
import { formatLesson, LESSONS_FILE, type Lesson } from '../../../core/learning/lesson.ts';
import { stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import { decideLessons, listLessons } from '../../../learning/lessons.ts';
import { withHost } from '../../../runs/host.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import type { CommandOptions } from '../../flags.ts';
import type { Style } from '../../output.ts';
import { printOutput } from '../../output.ts';
import { row } from '../../view/layout.ts';

const PROPOSALS_SHOWN = 15;

function lessonText(lesson: Lesson): string {
  return stripControlCharacters(formatLesson(lesson)).slice('- '.length);
}

export async function list(options: CommandOptions): Promise<void> {
  const place = await findCheckout(process.cwd(), process.env);
  const lessons = await withHost(process.env, (host) => listLessons(host, place));
  const { file, accepted, proposed } = lessons;
  printOutput(options, lessons, (style) => [
    style.bold(`${count(accepted.length, 'lesson')} in ${stripControlCharacters(path.relative(process.cwd(), file))}`),
    ...accepted.map((lesson) => row('  -', lessonText(lesson), 4)),
    '',
    ...proposalLines(proposed, style),
  ]);
}

function proposalLines(proposed: readonly (Lesson & { id: string })[], style: Style): string[] {
  if (proposed.length === 0) {
    return ['None is proposed. That takes the same failure in two runs, or a rejection with a reason.'];
  }
  const shown = proposed.length > PROPOSALS_SHOWN ? `, of which the first ${PROPOSALS_SHOWN}` : '';
  return [
    style.bold(`${proposed.length} proposed${shown}`),
    ...proposed.slice(0, PROPOSALS_SHOWN).map((lesson) => row(`  ${style.cyan(lesson.id)}`, lessonText(lesson))),
    '',
    `They quote checks and agents, so read before you accept: ${style.cyan('pawl lessons accept ID [--text "…"]')}`,
    `To drop one for good: ${style.cyan('pawl lessons dismiss ID')}`,
  ];
}

export async function decide(accept: boolean, ids: string[], options: CommandOptions): Promise<void> {
  const place = await findCheckout(process.cwd(), process.env);
  const text = options.text as string | undefined;
  const lessons = await withHost(process.env, (host) => decideLessons(host, place, ids, { accept, text }));
  printOutput(options, { [accept ? 'accepted' : 'dismissed']: lessons }, () =>
    accept
      ? [
          ...lessons.map((lesson) => row('  -', lessonText(lesson), 4)),
          `Added to ${LESSONS_FILE}. Later runs get it where it applies. Commit the file to share it.`,
        ]
      : [`Dismissed ${count(lessons.length, 'lesson')}.`],
  );
}
