import type { SessionUpdate, ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent } from '../adapter.ts';
import type { BridgeEvent } from './totals.ts';

const EDITING = ['edit', 'delete', 'move'];
const HEARTBEAT_MS = 500;

export interface UpdateReader {
  read(update: SessionUpdate): BridgeEvent[];
  /** Returns the whole tool call so far. Each message about a tool call carries only the fields that changed. */
  merge(change: ToolCallUpdate): ToolCallUpdate;
  /** Returns the agent's text since the last tool call, and clears it. */
  takeText(): string;
}

export function said(words: string): AgentEvent[] {
  return words ? [{ type: 'said', text: words }] : [];
}

/** Turns a session's updates into events. `onDone` is called for each tool call that succeeded. */
export function updateReader(onDone: (call: ToolCallUpdate) => void): UpdateReader {
  const calls = new Map<string, ToolCallUpdate>();
  const shown = new Set<string>();
  let words = '';
  let beatAt = Number.NEGATIVE_INFINITY;

  const takeText = (): string => {
    const text = words.trim();
    words = '';
    return text;
  };

  const merge = (change: ToolCallUpdate): ToolCallUpdate => {
    const given = Object.entries(change).filter(([, value]) => value != null);
    const call = { ...calls.get(change.toolCallId), ...Object.fromEntries(given), toolCallId: change.toolCallId };
    calls.set(call.toolCallId, call);
    return call;
  };

  const onTool = (change: ToolCallUpdate): AgentEvent[] => {
    const call = merge(change);
    const { toolCallId: id, status = 'pending', kind } = call;
    const events = said(takeText());
    // A pending tool call may not have its whole input yet.
    if (status === 'pending') return events;
    if (!shown.has(id)) {
      const text = kind === 'execute' ? `$ ${commandOf(call)}` : (call.title ?? '');
      events.push({ type: 'doing', text: oneLine(text, 200) });
    }
    shown.add(id);
    if (status === 'in_progress') return events;
    calls.delete(id);
    shown.delete(id);
    if (kind === 'execute') events.push({ type: 'ran', command: commandOf(call), output: outputOf(call) });
    if (status === 'completed' && changesFiles(call)) events.push({ type: 'edited' });
    if (status === 'completed') onDone(call);
    return events;
  };

  const toEvents = (update: SessionUpdate): BridgeEvent[] => {
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') return onTool(update);
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') words += update.content.text;
    // In a usage update, `used` is the size of the context and not spend. `cost` is the session's total so far.
    if (update.sessionUpdate !== 'usage_update' || update.cost?.currency !== 'USD') return [];
    return [{ type: 'totals', costUsd: update.cost.amount }];
  };

  // Thoughts are dropped and text is buffered. Without a heartbeat, an agent that streams only those would seem silent.
  const read = (update: SessionUpdate): BridgeEvent[] => {
    const events = toEvents(update);
    if (events.length > 0 || performance.now() - beatAt < HEARTBEAT_MS) return events;
    beatAt = performance.now();
    return [{ type: 'alive' }];
  };

  return { read, merge, takeText };
}

export function changesFiles({ kind }: ToolCallUpdate): boolean {
  return EDITING.includes(kind ?? '');
}

function commandOf({ rawInput, title }: ToolCallUpdate): string {
  const { command } = Object(rawInput);
  return typeof command === 'string' ? command : (title ?? '');
}

function outputOf({ content }: ToolCallUpdate): string {
  const texts = content?.flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  return texts?.join('\n') ?? '';
}
