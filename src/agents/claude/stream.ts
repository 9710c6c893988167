import type { AgentEvent, Conversation, ReadContext } from '../adapter.ts';
import type { PriceLookup } from '../shared/prices.ts';
import { turnAnswer } from '../shared/turn-answer.ts';
import { errorTracker } from './errors.ts';
import { claudeMeter } from './meter.ts';
import { type ApiMessage, type Assistant, type ClaudeLine, type ClaudeResult, line } from './protocol.ts';
import { toolCalls } from './tools.ts';

/** Reads the stdout of one call of Claude Code. */
export function streamReader(request: ReadContext, priceOf: PriceLookup): Conversation['read'] {
  const meter = claudeMeter(priceOf);
  const tools = toolCalls(request.cwd);
  const errors = errorTracker();
  /** The message that each agent or sub-agent is streaming. A message's last part has the real usage, but no id. */
  const streaming = new Map<string, ApiMessage>();

  const onPart = ({ event, parent_tool_use_id }: Extract<ClaudeLine, { type: 'stream_event' }>): AgentEvent[] => {
    const agent = parent_tool_use_id ?? 'main';
    if (event.type === 'message_start') streaming.set(agent, event.message);
    const message = streaming.get(agent);
    if (!message) return [];
    return meter.count(event.type === 'message_delta' ? { ...message, usage: event.usage } : message);
  };

  const onAssistant = ({ message, error, parent_tool_use_id }: Assistant): AgentEvent[] => {
    if (!parent_tool_use_id || !error) errors.replied(error ?? undefined);
    if (error) return [];
    const content = message.content.flatMap((block): AgentEvent[] => {
      if (block.type === 'tool_use') return [tools.began(block)];
      return parent_tool_use_id ? [] : [{ type: 'said', text: block.text }];
    });
    return [...meter.count(message), ...content];
  };

  const onResult = (result: ClaudeResult): AgentEvent[] => {
    const spend = meter.settle(result);
    if (result.is_error) return [...spend, { type: 'error', error: errors.failed(result) }];
    return [...spend, ...answerIn(result, request), { type: 'finished' }];
  };

  const toEvents = (known: ClaudeLine): AgentEvent[] => {
    switch (known.type) {
      case 'stream_event':
        return onPart(known);
      case 'assistant':
        return onAssistant(known);
      case 'user':
        return known.message.content.flatMap(tools.ended);
      case 'system':
        return [errors.retrying(known)];
      case 'rate_limit_event': {
        const { status, resetsAt } = known.rate_limit_info;
        errors.limitedUntil(status === 'rejected' && resetsAt ? resetsAt : undefined);
        return [];
      }
      case 'result':
        return onResult(known);
    }
  };

  return (message: Record<string, unknown>): AgentEvent[] | undefined => {
    const known = line.safeParse(message).data;
    if (known) return toEvents(known);
    return message.type === 'stream_event' || message.type === 'system' ? [] : undefined;
  };
}

function answerIn({ result, structured_output }: ClaudeResult, { answerSchema }: ReadContext): AgentEvent[] {
  if (!answerSchema) return turnAnswer(result ?? '');
  return structured_output == null ? [] : [{ type: 'answer', value: structured_output }];
}
