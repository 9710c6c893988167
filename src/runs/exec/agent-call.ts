// Calls an agent for a run: records the spend, writes the log, and respects the account's rate limit.

import fs from 'node:fs';
import path from 'node:path';
import type { Adapter, AgentEvent } from '../../agents/adapter.ts';
import { type AgentReply, callAgent } from '../../agents/call.ts';
import { loadAgent } from '../../agents/load-agent.ts';
import { withoutMessage } from '../../agents/shared/turn-answer.ts';
import { tidyMessage } from '../../core/git/message.ts';
import { addSpend, isEditingRole, type Role, type Spend } from '../../core/journal/agent.ts';
import { headOf } from '../../core/journal/selectors.ts';
import { limitWaitMs } from '../../core/limits/agent-errors.ts';
import { agentFor } from '../../core/limits/roles.ts';
import { clip, oneLine, stripControlCharacters } from '../../core/shared/text.ts';
import type { Log } from '../../store/log-file.ts';
import { editedSince } from '../../workspace/worktrees/worktree.ts';
import { nextFile, type PreparedWorktree, type RunContext, type StepContext, warn, withLog } from '../context.ts';
import { isOverDailyBudget } from '../driver/daily-budget.ts';
import { withUsageCopy } from '../driver/recover-spend.ts';
import { bullets, document, section } from '../prompts/markdown.ts';
import { servicesSection } from '../prompts/services.ts';
import { withAccessToServices } from '../services/site.ts';
import type { RunningServices } from '../services/start.ts';
import { withServices } from '../services/use.ts';
import { inputSections, resolveMcpServers } from './agent-inputs.ts';
import { confineAgent } from './confinement/agent.ts';
import type { ToolsSocket } from './tools-socket.ts';

const NOTE_CHARACTERS = 1500;

export interface AgentRequest {
  turn: number;
  role: Role;
  prompt(adapter: Adapter): string;
  answerSchema?: Record<string, unknown>;
  /** PNG files to show. The agent gets copies under the same names, and the prompt ends with a list of those. */
  images?: string[];
}

/**
 * Whether other runs have used up a daily budget, or hit the rate limit of this role's account. If so, an event records
 * that.
 */
export async function mayNotCall(context: RunContext, role: Role): Promise<boolean> {
  const { journal, store } = context;
  if (await isOverDailyBudget(context, 'call')) return true;
  const account = journal.state.spec.accounts[agentFor(journal.state, role)];
  const limit = account && (await store.limitOn(account.id));
  if (!limit || limit.until <= Date.now()) return false;
  journal.emit({ type: 'limited', ...limit });
  return true;
}

/** Emits the call's events, from `call-started` to `call-ended`. The goal's services are up during the call. */
export function invokeAgent(step: StepContext, prepared: PreparedWorktree, request: AgentRequest): Promise<AgentReply> {
  const { journal } = step.context;
  const { turn, role } = request;
  // These roles only read: a judge the candidates' patches, and a proposer the past runs.
  if (role === 'judge' || role === 'tune') return callAndRecord(step, prepared, request);
  return withServices(step, prepared, { by: 'agent', log: `turn-${turn}-${role}` }, async (services) => {
    const isUnchanged = headOf(journal.state).tree === journal.state.spec.origin.tree;
    if (!services?.failure || !isUnchanged) return callAndRecord(step, prepared, request, services);
    // No change has broken the service, so no agent is paid to fix it.
    journal.emit({ type: 'setup-failed', reason: services.failure });
    return { end: { kind: 'aborted' } };
  });
}

async function callAndRecord(
  step: StepContext,
  prepared: PreparedWorktree,
  request: AgentRequest,
  services?: RunningServices,
): Promise<AgentReply> {
  const { context, signal } = step;
  const { journal, mask } = context;
  const { id } = journal.state;
  const { goal, parent } = journal.state.spec;
  const { usage } = journal.state.agents;
  const { turn, role, answerSchema } = request;
  const spec = agentFor(journal.state, role);
  const agent = await loadAgent(spec);
  const { adapter, argument } = agent;
  const inputFile = nextFile(context, `turn-${turn}-${role}.prompt.md`);
  const cwd = prepared.worktree.root;

  let socket: ToolsSocket | undefined;
  const reply = await withLog(context, `turn-${turn}-${role}`, async (log, scratch) => {
    const images = copyInto(scratch, request.images ?? []);
    const prompt = mask(
      document(
        request.prompt(adapter).trimEnd(),
        services && context.services && servicesSection(context.services, services),
        ...(await inputSections(context, adapter, cwd, scratch)),
        section('Screenshots', bullets(images)),
      ),
    );
    fs.writeFileSync(inputFile, prompt, { mode: 0o600 });
    if (goal.children && isEditingRole(role)) {
      const { openToolsSocket } = await import('./tools-socket.ts');
      socket = await openToolsSocket(step, prepared, scratch);
    }
    const reads = [...(socket?.files ?? []), ...(services?.started.map((started) => started.log) ?? [])];
    const confined = await confineAgent(context, prepared, spec, agent, scratch, reads);
    const { env: allowed, confine } = withAccessToServices(confined, context);
    const env = {
      ...allowed,
      PAWL_RUN: id,
      PAWL_ROLE: role,
      PAWL_TURN: String(turn),
      PAWL_SOCKET: socket?.path,
      PAWL_CANDIDATE: parent?.kind === 'candidate' ? String(parent.number) : undefined,
    };
    const costLeftUsd = goal.budget.costUsd === null ? undefined : goal.budget.costUsd - (usage.costUsd ?? 0);
    const conversation = await adapter.start({
      role,
      argument,
      prompt,
      cwd,
      env,
      scratch,
      answerSchema,
      costLeftUsd,
      images,
      mcp: { ...resolveMcpServers(context, prepared), ...(socket && { pawl: socket.server }) },
      confined: goal.sandbox !== undefined,
      usesServices: services !== undefined,
    });
    if (conversation.warning) warn(context, conversation.warning);
    journal.emit({ type: 'call-started', turn, role, agent: spec });
    await journal.flush();
    return withUsageCopy(context.store, journal, conversation.trail, (copy) =>
      callAgent({
        conversation,
        cwd,
        env,
        confine,
        inputFile,
        signal,
        scope: context.scope,
        timeoutMs: goal.turnTimeoutMs,
        idleMs: goal.idleTimeoutMs,
        ...recorder(context, log),
        copy,
        editedSince: (time) => editedSince(prepared.worktree, time),
      }),
    );
  }).finally(() => socket?.close());
  await recordEnd(context, spec, role, reply);
  return reply;
}

/** Returns the paths of the copies. */
function copyInto(folder: string, files: readonly string[]): string[] {
  return files.map((file) => {
    const copy = path.join(folder, path.basename(file));
    fs.copyFileSync(file, copy);
    return copy;
  });
}

/** Logs what the agent does. The spend in one burst of output becomes one event. */
function recorder(
  context: RunContext,
  log: Log,
): { onEvent(event: AgentEvent): void; onOutput(line: Buffer): void; onQuiet(): void } {
  const { journal, watcher, mask } = context;
  let unsaved: { spend: Spend; model?: string } | undefined;
  let activity: string | undefined;
  return {
    onEvent(event: AgentEvent): void {
      if (event.type === 'spend') {
        unsaved = { spend: addSpend(unsaved?.spend ?? {}, event.spend), model: event.model ?? unsaved?.model };
      } else if (event.type === 'said' || event.type === 'doing') {
        log.line(event.type === 'said' ? event.text : `> ${event.text}`);
        activity = event.text;
      } else if (event.type === 'ran') log.line(clip(mask(event.output), 4000).replace(/^/gm, '  '));
      else if (event.type === 'answer') log.line(`[answer] ${JSON.stringify(event.value)}`);
      else if (event.type === 'error') log.line(`[${event.error.kind}] ${event.error.message}`);
      else if (event.type === 'warning') warn(context, event.text);
    },
    onOutput(line: Buffer): void {
      log.line(line);
      if (watcher.onActivity && line.length > 0) activity = line.toString('utf8', 0, 1000);
    },
    onQuiet(): void {
      if (unsaved) journal.emit({ type: 'spent', ...unsaved });
      if (activity) watcher.onActivity?.(oneLine(mask(activity.slice(0, 1000)), 200));
      unsaved = undefined;
      activity = undefined;
      log.flush();
    },
  };
}

/** An agent is asked to end its message with the note. */
function endOf(note: string): string {
  return note.length <= NOTE_CHARACTERS ? note : `…${note.slice(1 - NOTE_CHARACTERS).replace(/^[\udc00-\udfff]/, '')}`;
}

async function recordEnd(
  { journal, store, mask }: RunContext,
  spec: string,
  role: Role,
  { end, answer, summary: said, lastLines }: AgentReply,
): Promise<void> {
  const summary = said && withoutMessage(said);
  const {
    blocked: question,
    note: given,
    message,
  } = (isEditingRole(role) && (answer as Record<string, unknown>)) || {};
  const note = stripControlCharacters(mask((typeof given === 'string' ? given : (summary ?? lastLines)) ?? '')).trim();
  const tidy = (text: string, limit: number): string => clip(stripControlCharacters(mask(text)).trim(), limit);
  const blocked = question === true ? 'It gave no reason.' : question;
  const maskedEnd = 'message' in end ? { ...end, message: mask(end.message) } : end;
  journal.emit({
    type: 'call-ended',
    end: maskedEnd,
    summary: summary && tidy(summary, 600),
    note: (isEditingRole(role) && endOf(note)) || undefined,
    message: typeof message === 'string' ? tidyMessage(mask(message)) : undefined,
    blocked: typeof blocked === 'string' && blocked.trim() !== '' ? tidy(blocked, 2000) : undefined,
  });
  if (maskedEnd.kind !== 'rate-limit') return;
  const limit = {
    until: Date.now() + Math.ceil(limitWaitMs(journal.state, maskedEnd.retryAfterMs)),
    message: maskedEnd.message,
  };
  journal.emit({ type: 'limited', ...limit });
  const account = journal.state.spec.accounts[spec];
  if (account) await store.setLimit(account.id, limit);
}
