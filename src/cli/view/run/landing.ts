// How the terminal shows a landing.

import type { JournalEntry } from '../../../core/journal/events.ts';
import type { LandingSpec } from '../../../core/journal/landing.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { formatList, stripControlCharacters } from '../../../core/shared/text.ts';
import type { Style } from '../../output.ts';
import { row } from '../layout.ts';
import { failureLines } from '../phrases.ts';

export function landingEventLines(entry: JournalEntry, state: RunState, style: Style): string[] {
  const { round } = state.landing;
  switch (entry.type) {
    case 'child-started':
      return [row(style.bold('checking'), `${entry.child.title} ${style.dim(`(run ${entry.child.id})`)}`)];
    case 'combination-tried': {
      const { failures } = entry;
      const ids = round?.links.slice(0, entry.length).map(({ id }) => id) ?? [];
      const verdict = failures.length === 0 ? style.green('passes') : style.yellow('fails');
      return [
        row('', `${state.spec.landing?.branch} with ${formatList(ids, 20)} ${verdict}`),
        ...failureLines(failures, failures.length, 3, style),
      ];
    }
    case 'sent-back':
      return [row(style.yellow(entry.run), `${stripControlCharacters(entry.text)} It goes back to its run.`)];
    case 'entry-ended':
      return [row(style.dim(entry.run), 'commit' in entry.result ? style.green('landed') : style.red('set aside'))];
    case 'round-ended':
      return entry.moved
        ? []
        : [row('', style.dim('the branch or its checkout has changed meanwhile, so pawl tries again'))];
    default:
      return [];
  }
}

export function landingLines(state: RunState, style: Style): string[] {
  const { branch, push } = state.spec.landing as LandingSpec;
  const where = stripControlCharacters(`${branch}${push ? ', here and on origin' : ''}`);
  return state.landing.entries.map(({ id, result }) => {
    if (!result) return row(style.yellow('waiting'), `${id}  To go on: pawl land ${id}`);
    if ('reason' in result) return row(style.red('set aside'), `${id}  ${stripControlCharacters(result.reason)}`);
    const how = result.adds ? `as ${result.commit.slice(0, 8)} on ${where}` : `${where} had it already`;
    return row(style.green('landed'), `${id}  ${how}`);
  });
}
