import type { AgentError } from '../../core/journal/agent.ts';
import type { AgentEvent, Conversation, ReadContext } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { toolCalls } from '../shared/tool-calls.ts';
import { EDITING_TOOLS } from './command.ts';
import { startError, toAgentError } from './errors.ts';
import { type CopilotLine, line } from './protocol.ts';

/** The number differs each time, and would hide that a command keeps giving the same result. */
const SHELL_ID = /(?<=^<)shellId: \S+ /m;

/** Reads the stdout and stderr of one call of Copilot CLI. */
export function streamReader(request: ReadContext): Required<Pick<Conversation, 'read' | 'readError'>> {
  const tools = toolCalls(request.cwd, EDITING_TOOLS);
  let lastMessage = '';
  /** Reported only with the result, because Copilot may recover from it. */
  let failure: AgentError | undefined;

  const toEvents = (known: CopilotLine): AgentEvent[] => {
    switch (known.type) {
      case 'assistant.message':
        lastMessage = known.data.content;
        failure = undefined;
        return lastMessage ? [{ type: 'said', text: lastMessage }] : [];
      case 'tool.execution_start':
        return tools.began({ id: known.data.toolCallId, name: known.data.toolName, input: known.data.arguments });
      case 'tool.execution_complete': {
        const { toolCallId, success, result, error } = known.data;
        return tools.ended(toolCallId, success, (result?.content ?? error?.message ?? '').replace(SHELL_ID, ''));
      }
      case 'assistant.turn_retry':
        return [{ type: 'doing', text: `Trying again (${known.data.reason ?? 'a request failed'})` }];
      case 'session.error':
        failure = toAgentError(known.data);
        return [];
      case 'result':
        if (failure) return [{ type: 'error', error: failure }];
        return known.exitCode === 0 ? [...finalAnswer(request, lastMessage), { type: 'finished' }] : [];
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      const known = line.safeParse(message).data;
      if (known) return toEvents(known);
      // Every event has an id. Most only serve Copilot's own display.
      return 'id' in message && message.type !== 'session.warning' ? [] : undefined;
    },
    readError(text: string): AgentEvent[] | undefined {
      const error = startError(text);
      return error && [{ type: 'error', error }];
    },
  };
}
