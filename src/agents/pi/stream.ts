import { oneLine } from '../../core/shared/text.ts';
import type { AgentEvent, Conversation, ReadContext } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { ownPriceReporter, type PriceLookup } from '../shared/prices.ts';
import { toolCalls } from '../shared/tool-calls.ts';
import { EDITING_TOOLS } from './command.ts';
import { startError, toAgentError } from './errors.ts';
import { line, type PiLine, type PiReply, type PiUsage, textOf } from './protocol.ts';

/** Reads the stdout and stderr of one call of pi. */
export function streamReader(
  request: ReadContext,
  priceOf: PriceLookup,
): Required<Pick<Conversation, 'read' | 'readError'>> {
  const report = ownPriceReporter(priceOf);
  const tools = toolCalls(request.cwd, EDITING_TOOLS);
  let last: PiReply | undefined;

  const spend = (model: string | undefined, { input, cacheRead, cacheWrite, output, cost }: PiUsage): AgentEvent[] =>
    report(model, { fresh: input, cacheRead, cacheWrite, output }, cost.total);

  const toEvents = (known: PiLine): AgentEvent[] => {
    switch (known.type) {
      case 'message_end': {
        last = known.message;
        const text = textOf(last.content);
        const spent = spend(last.model, last.usage);
        return text ? [...spent, { type: 'said', text }] : spent;
      }
      case 'tool_execution_start':
        return tools.began({ id: known.toolCallId, name: known.toolName, input: known.args });
      case 'tool_execution_end':
        return tools.ended(known.toolCallId, !known.isError, textOf(known.result.content));
      case 'compaction_end':
        return spend(last?.model, known.result.usage);
      case 'entry_appended':
        return spend(known.entry.model, known.entry.usage);
      case 'auto_retry_start': {
        const text = `Trying again in ${Math.ceil(known.delayMs / 1000)}s (${known.errorMessage})`;
        return [{ type: 'doing', text: oneLine(text, 200) }];
      }
      case 'agent_settled':
        return outcome(request, last);
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      const known = line.safeParse(message).data;
      if (known) return toEvents(known);
      // The other events repeat the conversation, in parts or whole.
      return typeof message.type === 'string' ? [] : undefined;
    },
    readError(text: string): AgentEvent[] | undefined {
      const error = startError(text);
      return error && [{ type: 'error', error }];
    },
  };
}

/** pi has no retry left to make, so its last reply says how the call went. */
function outcome(request: ReadContext, last: PiReply | undefined): AgentEvent[] {
  if (last?.stopReason === 'stop') return [...finalAnswer(request, textOf(last.content)), { type: 'finished' }];
  const why = last?.errorMessage ?? `pi ended before the model had finished (${last?.stopReason ?? 'no reply'})`;
  return [{ type: 'error', error: toAgentError(why) }];
}
