// Sets, shows or clears a conversation's goal. Only a person can type a prompt, so only they can do that.

import { baselineWarnings } from '../../core/checks/baseline.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { formatList, oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import type { Host } from '../../runs/host.ts';
import { startDetached } from '../../runs/lifecycle/detach.ts';
import { stopRun } from '../../runs/lifecycle/stop.ts';
import {
  readConversationFile,
  removeConversationFile,
  writeConversationFile,
} from '../../runs/outside/conversation-file.ts';
import { contractPrompt } from '../../runs/prompts/conversation.ts';
import { findRun, readRun } from '../../runs/queries/runs.ts';
import { waitForRuns } from '../../runs/queries/wait.ts';
import { listenForStop } from '../signals.ts';
import type { GoalPrompt } from './goal-prompt.ts';
import type { HookCall, HookReply } from './host-protocol.ts';
import { agentOf, forPerson } from './host-protocol.ts';

/** After this long, the agent starts while the baseline goes on. */
const BASELINE_WAIT_MS = 120_000;

export async function onPrompt(call: HookCall, prompt: GoalPrompt): Promise<HookReply> {
  if (prompt.kind === 'set') return setGoal(call, prompt);
  const { host, input } = call;
  const file = readConversationFile(host.store.home, input.session_id);
  if (!file)
    return answerAlone('This conversation has no goal. To set one, type what is to be done after the command.');
  const { id, outcome, reason, goal } = await findRun(host, file.run);
  if (prompt.kind === 'show')
    return answerAlone(
      `The goal is "${oneLine(goal, 200)}".`,
      outcome && `It has ended as ${outcome}.`,
      reason,
      `pawl show ${id}`,
    );
  removeConversationFile(host.store.home, input.session_id);
  await stopRun(asPerson(host), id, 'The person cleared it.');
  return answerAlone('The goal is cleared. Nothing is checked from now on.');
}

/** The agent does not get the prompt. */
export function answerAlone(...sentences: (string | null | undefined)[]): HookReply {
  return { decision: 'block', reason: forPerson(...sentences.map((sentence) => sentence ?? undefined)) };
}

async function setGoal(
  { host, input, deadline }: HookCall,
  { file, given }: GoalPrompt & { kind: 'set' },
): Promise<HookReply> {
  const { home } = host.store;
  const earlier = readConversationFile(home, input.session_id);
  const interrupted = listenForStop().signal;
  const id = await startDetached(host.env, {
    kind: 'conversation',
    cwd: input.cwd,
    agent: agentOf(input),
    file,
    given,
  });
  await waitForRuns(host, [id], AbortSignal.any([deadline, interrupted, AbortSignal.timeout(BASELINE_WAIT_MS)]));
  if (interrupted.aborted) await stopRun(asPerson(host), id, 'Its prompt was interrupted.');

  const { state, result } = await readRun(host, id);
  if (result.outcome !== null || result.state === 'interrupted') {
    return answerAlone(earlier ? 'The earlier goal stays as it was.' : 'No goal is set.', result.reason);
  }
  writeConversationFile(home, input.session_id, { run: id });
  if (earlier && (await host.store.find(earlier.run)))
    await stopRun(asPerson(host), earlier.run, `The goal of run ${id} took its place.`);
  return {
    systemMessage: forPerson(...describeContract(state), ...baselineWarnings(state), ...result.warnings),
    hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: contractPrompt(state) },
  };
}

function describeContract(state: RunState): string[] {
  const { checks, verifier, budget } = state.spec.goal;
  const failing = headOf(state).judgement?.failing;
  const now = failing === undefined ? 'still running' : `${count(failing, 'failure')} now`;
  return [
    `The goal is set, as run ${state.id}.`,
    `Checks: ${formatList(checks.map(({ name }) => oneLine(name, 100)))} (${now}).`,
    `Verifier: ${verifier ?? 'none'}.`,
    `At most ${count(budget.turns, 'turn')}.`,
  ];
}

/** A hook has the variables of an agent's shell, and still acts for the person who typed the prompt. */
function asPerson(host: Host): Host {
  return { ...host, actor: 'a prompt' };
}
