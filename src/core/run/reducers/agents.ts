import { addUsage, NO_USAGE } from '../../journal/agent.ts';
import type { AgentsState, CallRecord } from '../../journal/state.ts';
import type { Reducer } from './reducer.ts';
import { resumeKind } from './resume.ts';

type AgentsEvent =
  | 'call-started'
  | 'spent'
  | 'call-ended'
  | 'step-ended'
  | 'checkpointed'
  | 'summarized'
  | 'limited'
  | 'action-ended'
  | 'waited'
  | 'capped'
  | 'climbed'
  | 'chosen'
  | 'resumed';

export const AGENTS_REDUCER: Reducer<AgentsState, AgentsEvent> = {
  'call-started': ({ calls }, { turn, role, agent, workedMs }, { work }) => ({
    calls: [
      ...calls,
      { turn, role, agent, usage: NO_USAGE, fromMs: workedMs, checkpointsBefore: work.checkpoints.length },
    ],
  }),
  spent: (agents, { spend, child }) => ({
    usage: addUsage(agents.usage, spend),
    ...(!child && withLastCall(agents, { usage: addUsage(agents.calls.at(-1)?.usage ?? NO_USAGE, spend) })),
  }),
  'call-ended': (agents, { end, summary, note, blocked, message, workedMs }) => ({
    ...withLastCall(agents, { end, summary, note, blocked, message, toMs: workedMs }),
    ...(end.kind !== 'rate-limit' && { rateLimit: undefined }),
  }),
  // A call that is still open at the end of its step was cut off by a crash.
  'step-ended': (agents, _, state) => {
    const last = agents.calls.at(-1);
    return last && !last.end ? withLastCall(agents, { end: { kind: 'aborted' }, toMs: state.time.workedMs }) : {};
  },
  checkpointed: (agents, { checkpoint }, state) => {
    // The message of a turn that is rolled back describes work that is gone.
    if (checkpoint.cause === 'rollback') {
      const isUndone = (call: CallRecord): boolean => (call.checkpoint ?? -1) > state.work.best;
      return { calls: agents.calls.map((call) => (isUndone(call) ? { ...call, message: undefined } : call)) };
    }
    const isOwnTurn = checkpoint.cause === 'turn' && !checkpoint.by;
    return isOwnTurn ? withLastCall(agents, { checkpoint: state.work.checkpoints.length }) : {};
  },
  summarized: (_, { text }) => ({ summary: text }),

  limited: ({ rateLimit }, { until, message, isOutage, at }) => {
    const earlier = rateLimit?.isOutage === isOutage ? rateLimit : undefined;
    const times = (earlier?.times ?? 0) + 1;
    return { rateLimit: { until, message, isOutage, seenAt: at, since: earlier?.since ?? at, times } };
  },
  'action-ended': () => ({ rateLimit: undefined }),
  waited: ({ rateLimit }) => ({ rateLimit: rateLimit && { ...rateLimit, until: undefined } }),
  capped: (_, { reason }) => ({ dailyCap: reason }),
  climbed: ({ rungs }, { role, rung }) => ({ rungs: { ...rungs, [role]: rung }, rateLimit: undefined }),
  // A rate limit that the judge hit holds up no other role.
  chosen: () => ({ rateLimit: undefined }),
  resumed: (_agents, _event, state) => ({
    dailyCap: undefined,
    ...(resumeKind(state) === 'new-attempt' && { rateLimit: undefined }),
  }),
};

function withLastCall({ calls }: AgentsState, change: Partial<CallRecord>): Partial<AgentsState> {
  return { calls: calls.with(-1, { ...(calls.at(-1) as CallRecord), ...change }) };
}
