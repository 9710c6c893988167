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
import type { Job } from './job.ts';
import { offerFor } from './offer.ts';
import { type ReadTotals, withTotals } from './opencode-usage.ts';
import { choose, mayCall } from './permission.ts';
import { type BridgeEvent, modelIn, totalsIn } from './totals.ts';
import { changesFiles, said, updateReader } from './updates.ts';

const CANCEL_POLL_MS = 25;
/** Long enough for `npx` to fetch an agent. */
const INITIALIZE_MS = 90_000;
const UNASKED =
  'The ACP agent runs commands without asking, so pawl cannot hold it to reading. Its checkout is thrown away.';
const UNMETERED =
  'The command starts opencode under another name, and so no budget would hold. Use "opencode" or "acp:opencode acp".';

/** Runs one session with one prompt. Throws if the agent answers with an error, or if the connection breaks. */
export async function takeTurn(
  stream: Stream,
  job: Job,
  emit: (event: BridgeEvent) => void,
  readTotals?: ReadTotals,
): Promise<void> {
  const emitAll = (events: BridgeEvent[]): void => events.forEach(emit);
  const refused = new Set<string>();
  /** Set when a read-only role has edited a file. Its answer then no longer describes the code that it was given. */
  let trespass: string | undefined;
  const onDone = (call: ToolCallUpdate): void => {
    if (isEditingRole(job.role) || refused.has(call.toolCallId)) return;
    if (changesFiles(call)) trespass ??= `In the role ${job.role}, it changed files without asking: ${call.title}`;
    else if (call.kind === 'execute') emit({ type: 'warning', text: UNASKED });
  };
  const updates = updateReader(onDone);
  const cancelled = (): boolean => trespass !== undefined || fs.existsSync(job.cancelFile);

  const response = await client({ name: 'pawl' })
    .onNotification('session/update', ({ params }) => emitAll(updates.read(params.update)))
    .onRequest('session/request_permission', ({ params }) => {
      const call = updates.merge(params.toolCall);
      const allowed = mayCall(job, call);
      if (!allowed) refused.add(call.toolCallId);
      emitAll(said(updates.takeWords()));
      return choose(cancelled() ? [] : params.options, allowed);
    })
    .connectWith(stream, (agent) => prompt(agent, job, emit, cancelled, readTotals));

  const words = updates.takeWords();
  emitAll([...totalsIn(response), ...said(words)]);
  const message =
    trespass ?? (response.stopReason === 'end_turn' ? undefined : `It stopped early: ${response.stopReason}`);
  if (message === undefined) emitAll([...finalAnswer(job, words), { type: 'finished' }]);
  // If pawl cancelled the turn, pawl already knows the reason.
  else if (trespass || !cancelled()) emit({ type: 'trouble', trouble: { kind: 'other', message } });
}

async function prompt(
  agent: ClientContext,
  job: Job,
  emit: (event: BridgeEvent) => void,
  cancelled: () => boolean,
  readTotals: ReadTotals | undefined,
): Promise<PromptResponse> {
  const { protocolVersion, agentCapabilities, agentInfo } = await initialize(agent);
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(`The agent speaks version ${protocolVersion} of ACP, and pawl speaks version ${PROTOCOL_VERSION}.`);
  if (agentInfo?.name === 'OpenCode' && !readTotals) throw new Error(UNMETERED);
  const offer = offerFor(job, agentCapabilities);
  for (const text of offer.warnings) emit({ type: 'warning', text });
  const session = await agent.request('session/new', offer.session);
  const { sessionId } = session;
  emit({ type: 'totals', model: modelIn(session) });
  if (cancelled()) return { stopReason: 'cancelled' };
  const watch = setInterval(() => {
    if (!cancelled()) return;
    clearInterval(watch);
    // A broken connection also fails the prompt, which reports the error.
    agent.notify('session/cancel', { sessionId }).catch(() => {});
  }, CANCEL_POLL_MS);
  const ask = (): Promise<PromptResponse> => agent.request('session/prompt', { sessionId, prompt: offer.prompt });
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
