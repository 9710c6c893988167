// Proves the checkout when a conversation's agent stops. A host lets the agent stop whenever a hook says nothing, so each
// answer here tells the person whether the goal is met, not met, or not checked.

import { blockedQuestion } from '../../agents/shared/turn-answer.ts';
import type { Ending } from '../../core/journal/ending.ts';
import { awaitsWork, endingOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { turnsUsed } from '../../core/limits/budget.ts';
import { isFinished } from '../../core/run/command-conditions.ts';
import { takesSubmission } from '../../core/run/kinds/conversation.ts';
import { whyNotProven } from '../../core/run/kinds/outside.ts';
import type { RunResult } from '../../core/views/result.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import type { ConversationFile } from '../../runs/outside/conversation-file.ts';
import {
  readConversationFile,
  removeConversationFile,
  writeConversationFile,
} from '../../runs/outside/conversation-file.ts';
import { sendBackPrompt } from '../../runs/prompts/conversation.ts';
import { readRun } from '../../runs/queries/runs.ts';
import { waitForRuns } from '../../runs/queries/wait.ts';
import type { HookCall, HookInput, HookReply } from './host-protocol.ts';
import { forPerson } from './host-protocol.ts';

/** These go on for as long as the conversation does, as a development server would. The agent does not wait for them. */
const LASTING_TASKS = ['shell', 'monitor'];

export async function onStop(call: HookCall): Promise<HookReply> {
  const { host, input, deadline } = call;
  const file = readConversationFile(host.store.home, input.session_id);
  if (!file) return {};
  const id = file.run;
  await waitForRuns(host, [id], deadline);
  const before = (await readRun(host, id)).state;
  if (endingOf(before) && !takesSubmission(before)) return afterEarlierEnding(call, file, before);
  const said = input.last_assistant_message ?? '';
  const pause = whyNotNow(input, said);
  if (pause) return notChecked(pause, 'The goal stays set.');

  if (!deadline.aborted) await startDetached(host.env, { kind: 'submit', id, said });
  await waitForRuns(host, [id], deadline);
  const { state, result } = await readRun(host, id);
  if (result.outcome !== null) return tellEnding(call, state, result);
  if (result.state === 'interrupted') return notChecked('The proof was interrupted.', `pawl show ${id}`);
  if (!awaitsWork(state) || turnsUsed(state) === turnsUsed(before))
    return notChecked(
      'The proof takes longer than a hook may, and goes on by itself.',
      `For its result: pawl wait ${id}`,
    );
  return {
    decision: 'block',
    reason: sendBackPrompt(state),
    systemMessage: forPerson(`NOT MET after turn ${result.turns}, so the agent goes on.`, whyNotProven(state)),
  };
}

export function notChecked(...sentences: string[]): HookReply {
  return { systemMessage: forPerson('NOT CHECKED.', ...sentences) };
}

function whyNotNow({ permission_mode, background_tasks }: HookInput, said: string): string | undefined {
  if (permission_mode === 'plan') return 'The agent is only planning.';
  if (background_tasks?.some(({ type = '' }) => !LASTING_TASKS.includes(type)))
    return 'The agent is waiting for work in the background.';
  return blockedQuestion(said) && 'The agent says that it needs you.';
}

function tellEnding(call: HookCall, state: RunState, { id, outcome, reason, approval }: RunResult): HookReply {
  recordAsTold(call, state);
  if (outcome === 'met') return { systemMessage: forPerson('MET.', reason, `pawl show ${id}`) };
  if (approval) {
    const ways = `To accept it, type in a terminal of your own: pawl approve ${id}. Or tell the agent what to change.`;
    return { systemMessage: forPerson('NEEDS YOU.', reason, ways) };
  }
  const more =
    outcome === 'needs-human'
      ? `pawl show ${id}`
      : `Nothing more is checked, unless you type in a terminal: pawl resume ${id}`;
  return { systemMessage: forPerson(`NOT MET (${outcome}).`, reason, more) };
}

/** The run has ended since the last stop, as after `pawl stop` or `pawl approve`. */
function afterEarlierEnding(call: HookCall, { toldOf }: ConversationFile, state: RunState): HookReply {
  if (toldOf === state.time.endedAt) return {};
  recordAsTold(call, state);
  const { outcome, reason } = endingOf(state) as Ending;
  return notChecked(`The goal had ended before this turn, as ${outcome}.`, reason);
}

/** The file stays for a run that a person may still resume. */
function recordAsTold({ host, input }: HookCall, state: RunState): void {
  if (isFinished(state)) removeConversationFile(host.store.home, input.session_id);
  else writeConversationFile(host.store.home, input.session_id, { run: state.id, toldOf: state.time.endedAt });
}
