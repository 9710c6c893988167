import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import { awakeMs } from '../../process/clock.ts';
import type { AgentEvent, Conversation, ReadContext } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { NOT_NESTED } from './command.ts';
import { retriedError, toAgentError } from './errors.ts';
import { itemCompleted, itemStarted } from './items.ts';
import type { CodexMeter } from './meter.ts';
import { type CodexLine, line } from './protocol.ts';

/**
 * After HTTP 429, Codex waits as long as the server asks, and does not say how long. After this much silence pawl
 * reports a rate limit. The time must be long enough for a short wait plus a slow reply.
 */
const LONGEST_WAIT_MS = 120_000;
const ONE_SANDBOX = "Codex's sandbox cannot start inside pawl's here, so only pawl's confines it: it has the network.";

/** Reads one call of Codex: its stdout, and through `meter` its rollout files. */
export function streamReader(request: ReadContext, meter: CodexMeter): Required<Pick<Conversation, 'read' | 'poll'>> {
  let finalMessage = '';
  /** A rate limit that Codex is waiting out, with no sign of work since. */
  let waiting: { since: number; error: AgentError } | undefined;

  const onError = (message: string): AgentEvent[] | undefined => {
    const error = retriedError(message);
    if (!error) return undefined;
    if (error.kind === 'auth') return [{ type: 'error', error }];
    if (error.kind === 'rate-limit') waiting ??= { since: awakeMs(), error };
    return [{ type: 'doing', text: oneLine(message, 200) }];
  };

  const toEvents = (known: CodexLine): AgentEvent[] | undefined => {
    if (known.type !== 'error') waiting = undefined;
    switch (known.type) {
      case 'thread.started':
        meter.follow(known.thread_id);
        return [];
      case 'turn.started':
        return [];
      case 'item.started':
        finalMessage = '';
        return itemStarted(known.item, request.cwd);
      case 'item.completed':
        if (known.item.type === 'agent_message') finalMessage = known.item.text;
        return itemCompleted(known.item);
      case 'error':
        return onError(known.message);
      case 'turn.completed':
        return [
          ...(known.usage ? meter.settle(known.usage) : meter.poll()),
          ...finalAnswer(request, finalMessage),
          { type: 'finished' },
        ];
      case 'turn.failed':
        return [...meter.poll(), { type: 'error', error: toAgentError(known.error.message) }];
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      if (message.type === NOT_NESTED) return [{ type: 'warning', text: ONE_SANDBOX }];
      const known = line.safeParse(message).data;
      return known && toEvents(known);
    },
    poll(): AgentEvent[] {
      const spend = meter.poll();
      if (spend.length > 0) waiting = undefined;
      if (!waiting || awakeMs() - waiting.since < LONGEST_WAIT_MS) return spend;
      const { error } = waiting;
      waiting = undefined;
      return [{ type: 'error', error }];
    },
  };
}
