// The notice that the goal key `notify` sends when a run ends.

import { goalTitle } from '../goal/goal.ts';
import type { Channel } from '../journal/action.ts';
import { endingOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import type { Notice } from '../loops/history/notice.ts';
import { channelOf, endingNotice } from '../loops/history/notice.ts';
import { notifyVariables } from '../security/confinement-options.ts';
import { oneLine } from '../shared/text.ts';

/** A loop sends its own notices, so its run uses `notify` only when it needs a person and the loop has no channel. */
export function noticeOfEnding(state: RunState): Notice | undefined {
  const { id } = state;
  const { assignment, goal, parent, landing } = state.spec;
  const ending = endingOf(state);
  if (!ending || parent || assignment?.trial || ending.outcome === 'stopped') return undefined;
  const waits = ending.outcome === 'needs-human';
  if (assignment?.loop) {
    const isQuiet = !waits || assignment.level === 'report' || channelOf(assignment.permits, assignment.level);
    return isQuiet ? undefined : endingNotice(state);
  }
  const lines = [
    oneLine(goalTitle(goal.text), 200),
    landing ? ending.reason : `${ending.outcome}: ${ending.reason}`,
    `pawl show ${id}`,
  ];
  return {
    key: `${id}-${state.time.endedAt}`,
    event: waits ? 'needs-human' : 'ended',
    run: id,
    outcome: ending.outcome,
    text: lines.join('\n'),
  };
}

/** For a value of `notify` that is a URL, or a variable such as `$PAWL_NOTIFY_URL`. */
export function channelFor(target: string, env: Readonly<Record<string, string | undefined>>): Channel {
  const urlEnv = notifyVariables([target])[0];
  const url = urlEnv ? env[urlEnv] : target;
  return { url, urlEnv, format: /^https:\/\/hooks\.slack\.com\//i.test(url ?? '') ? 'slack' : 'json' };
}
