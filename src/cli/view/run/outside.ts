// What the terminal shows for a run that only judges: a check, or the goal of a conversation.

import type { RunState } from '../../../core/journal/state.ts';
import type { RunResult } from '../../../core/views/result.ts';
import type { NextCommand } from '../phrases.ts';

export function commandsAfterJudging(_: RunState, result: RunResult): NextCommand[] | undefined {
  const { id, outcome, state, files, approval, conversation } = result;
  const diff: NextCommand[] = files.length > 0 ? [[`pawl diff ${id}`, 'read the change']] : [];
  const logs: NextCommand = [`pawl logs ${id}`, 'read what the checks printed'];
  if (state === 'in-conversation') return [...diff, logs, [`pawl stop ${id}`, 'drop the goal']];
  if (approval) return [...diff, [`pawl approve ${id}`, 'accept it'], [`pawl reject ${id}`, 'turn it down']];
  if (outcome === 'failed') return [logs, ['pawl check --fix', 'with the same flags, to have an agent fix it']];
  if (outcome === 'met') return files.length > 0 ? diff : [['pawl check --base main', 'judge your commits too']];
  if (outcome === 'stalled' && conversation)
    return [[`pawl resume ${id}`, 'set the goal again, from the same start'], ...diff];
  return undefined;
}
