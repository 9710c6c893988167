import type { CallEnd, Role } from './agent.ts';
import type { Checkpoint, Judgement } from './checkpoint.ts';
import type { Goal } from './goal.ts';
import { type Evidence, evidenceFor } from './proof/evidence.ts';
import { awaitingApproval } from './result.ts';
import { bestOf, type RunState, type Usage } from './state.ts';

export interface CallDetail {
  turn: number;
  role: Role;
  agent: string;
  usage: Usage;
  /** Null while it is going on. */
  end: CallEnd['kind'] | null;
  /** For a turn: its checkpoint, what it touched, and how pawl judged it. */
  commit?: string;
  touched?: string[];
  rank?: Judgement['rank'];
  failing?: number;
  refusal?: string;
}

/** What `pawl show --json` adds to a run's result. */
export interface RunDetail {
  contract: Omit<Goal, 'holdouts'> & { holdouts: number };
  calls: CallDetail[];
  /** Empty if no work got as far as the proof. */
  proof: Evidence[];
  /** How often the checks' commands ran, holdouts apart. */
  checkRuns: number;
}

/** The checkpoint whose proof is worth showing: the one that waits for a person, or else the last that was green. */
export function provenCheckpoint(state: RunState): Checkpoint | undefined {
  if (state.order?.job === 'report') return undefined;
  const best = bestOf(state);
  if (best.judgement?.proven && !state.ending?.approval) return best;
  return (
    awaitingApproval(state) ??
    state.checkpoints.findLast(({ judgement, cause }) => cause !== 'start' && (judgement?.green || judgement?.setback))
  );
}

export function detailOf(state: RunState): RunDetail {
  const checkpoint = provenCheckpoint(state);
  const calls = state.calls.map(({ turn, role, agent, usage, end, checkpoint: at = -1 }): CallDetail => {
    const { commit, touched, judgement } = state.checkpoints[at] ?? {};
    const { rank, failing, refusal } = judgement ?? {};
    return {
      turn,
      role,
      agent,
      usage,
      end: end?.kind ?? null,
      commit,
      touched,
      rank,
      failing,
      refusal: refusal?.reason,
    };
  });
  return {
    contract: { ...state.goal, holdouts: state.goal.holdouts.length },
    calls,
    proof: checkpoint ? evidenceFor(state, checkpoint) : [],
    checkRuns: state.checkRuns,
  };
}
