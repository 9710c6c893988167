import fs from 'node:fs';
import {
  type ClientContext,
  client,
  type InitializeResponse,
  PROTOCOL_VERSION,
  type PromptResponse,
  type Stream,
  type ToolCallUpdate,
} from '@agentclientprotocol/sdk/unstable';
import { isEditingRole } from '../../core/journal/agent.ts';
import { finalAnswer } from '../shared/answer.ts';
import type { BridgeJob } from './job.ts';
import { type ReadTotals, withTotals } from './opencode-usage.ts';
import { choose, mayCall } from './permission.ts';
import { buildSessionInput } from './session-input.ts';
import { type BridgeEvent, modelIn, totalsIn } from './totals.ts';
import { changesFiles, said, updateReader } from './updates.ts';

const CANCEL_POLL_MS = 25;
/** Long enough for `npx` to fetch an agent. */
const INITIALIZE_MS = 90_000;
const UNASKED_COMMAND_WARNING =
  'The ACP agent runs commands without asking, so pawl cannot keep it read-only. Its checkout is thrown away.';
const UNMETERED =
  'The command starts opencode under another name, and so no budget would hold. Use "opencode" or "acp:opencode acp".';

/** Runs one session with one prompt. Throws if the agent answers with an error, or if the connection breaks. */
export async function takeTurn(
  stream: Stream,
  job: BridgeJob,
  emit: (event: BridgeEvent) => void,
  readTotals?: ReadTotals,
): Promise<void> {
  const emitAll = (events: BridgeEvent[]): void => events.forEach(emit);
  const refused = new Set<string>();
  /** Set when a read-only role has edited a file. Its answer then no longer describes the code that it was given. */
  let forbiddenEdit: string | undefined;
  const onDone = (call: ToolCallUpdate): void => {
    if (isEditingRole(job.role) || refused.has(call.toolCallId)) return;
    if (changesFiles(call)) forbiddenEdit ??= `In the role ${job.role}, it changed files without asking: ${call.title}`;
    else if (call.kind === 'execute') emit({ type: 'warning', text: UNASKED_COMMAND_WARNING });
  };
  const updates = updateReader(onDone);
  const cancelled = (): boolean => forbiddenEdit !== undefined || fs.existsSync(job.cancelFile);

  const response = await client({ name: 'pawl' })
    .onNotification('session/update', ({ params }) => emitAll(updates.read(params.update)))
    .onRequest('session/request_permission', ({ params }) => {
      const call = updates.merge(params.toolCall);
      const allowed = mayCall(job, call);
      if (!allowed) refused.add(call.toolCallId);
      emitAll(said(updates.takeText()));
      return choose(cancelled() ? [] : params.options, allowed);
    })
    .connectWith(stream, (agent) => prompt(agent, job, emit, cancelled, readTotals));

  const words = updates.takeText();
  emitAll([...totalsIn(response), ...said(words)]);
  if (forbiddenEdit !== undefined) {
    emit({ type: 'error', error: { kind: 'other', message: forbiddenEdit } });
  } else if (response.stopReason === 'end_turn') {
    emitAll([...finalAnswer(job, words), { type: 'finished' }]);
  } else if (!cancelled()) {
    // A stop that pawl asked for is not an error of the agent's.
    emit({ type: 'error', error: { kind: 'other', message: `It stopped early: ${response.stopReason}` } });
  }
}

async function prompt(
  agent: ClientContext,
  job: BridgeJob,
  emit: (event: BridgeEvent) => void,
  cancelled: () => boolean,
  readTotals: ReadTotals | undefined,
): Promise<PromptResponse> {
  const { protocolVersion, agentCapabilities, agentInfo } = await initialize(agent);
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(`The agent speaks version ${protocolVersion} of ACP, and pawl speaks version ${PROTOCOL_VERSION}.`);
  if (agentInfo?.name === 'OpenCode' && !readTotals) throw new Error(UNMETERED);
  const input = buildSessionInput(job, agentCapabilities);
  for (const text of input.warnings) emit({ type: 'warning', text });
  const session = await agent.request('session/new', input.session);
  const { sessionId } = session;
  emit({ type: 'totals', model: modelIn(session) });
  if (cancelled()) return { stopReason: 'cancelled' };
  const watch = setInterval(() => {
    if (!cancelled()) return;
    clearInterval(watch);
    // A broken connection also fails the prompt, which reports the error.
    agent.notify('session/cancel', { sessionId }).catch(() => {});
  }, CANCEL_POLL_MS);
  const ask = (): Promise<PromptResponse> => agent.request('session/prompt', { sessionId, prompt: input.prompt });
  try {
    return await (readTotals ? withTotals(() => readTotals(sessionId), emit, ask) : ask());
  } finally {
    clearInterval(watch);
  }
}

/**
 * Times out, because a CLI that is not in ACP mode reads the request as the start of a prompt and waits for the rest.
 */
function initialize(agent: ClientContext): Promise<InitializeResponse> {
  return new Promise((resolve, reject) => {
    const unanswered = new Error("The command did not answer ACP's initialize; does it need --acp?");
    const timer = setTimeout(() => reject(unanswered), INITIALIZE_MS);
    agent
      // pawl offers no files and no terminal, so the agent uses its own tools.
      .request('initialize', { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} })
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
