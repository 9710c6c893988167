import type { AgentError } from '../../core/journal/agent.ts';
import { oneLine } from '../../core/shared/text.ts';
import { awakeMs } from '../../process/clock.ts';
import type { AgentEvent, Conversation, Reading } from '../adapter.ts';
import { finalAnswer } from '../shared/answer.ts';
import { NOT_NESTED } from './command.ts';
import { retriedTrouble, troubleIn } from './errors.ts';
import { itemCompleted, itemStarted } from './items.ts';
import type { Meter } from './meter.ts';
import { type Line, line } from './protocol.ts';

/**
 * After HTTP 429, Codex waits as long as the server asks, and does not say how long. After this much silence pawl
 * reports a rate limit. The time must be long enough for a short wait plus a slow reply.
 */
const LONGEST_WAIT_MS = 120_000;
const ONE_SANDBOX = "Codex's sandbox cannot start inside pawl's here, so only pawl's confines it: it has the network.";

/** Reads one call of Codex: its stdout, and through `meter` its rollout files. */
export function streamReader(request: Reading, meter: Meter): Required<Pick<Conversation, 'read' | 'poll'>> {
  let finalMessage = '';
  /** A rate limit that Codex is waiting out, with no sign of work since. */
  let waiting: { since: number; trouble: AgentError } | undefined;

  const onError = (message: string): AgentEvent[] | undefined => {
    const trouble = retriedTrouble(message);
    if (!trouble) return undefined;
    if (trouble.kind === 'auth') return [{ type: 'trouble', trouble }];
    if (trouble.kind === 'rate-limit') waiting ??= { since: awakeMs(), trouble };
    return [{ type: 'doing', text: oneLine(message, 200) }];
  };

  const eventsOf = (known: Line): AgentEvent[] | undefined => {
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
        return [...meter.poll(), { type: 'trouble', trouble: troubleIn(known.error.message) }];
    }
  };

  return {
    read(message: Record<string, unknown>): AgentEvent[] | undefined {
      if (message.type === NOT_NESTED) return [{ type: 'warning', text: ONE_SANDBOX }];
      const known = line.safeParse(message).data;
      return known && eventsOf(known);
    },
    poll(): AgentEvent[] {
      const spend = meter.poll();
      if (spend.length > 0) waiting = undefined;
      if (!waiting || awakeMs() - waiting.since < LONGEST_WAIT_MS) return spend;
      const { trouble } = waiting;
      waiting = undefined;
      return [{ type: 'trouble', trouble }];
    },
  };
}
