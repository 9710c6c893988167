import type { Goal } from '../goal/goal.ts';
import type { CallEnd, Role, Usage } from '../journal/agent.ts';
import type { Checkpoint, Ranking } from '../journal/checkpoint.ts';
import type { AgentSpend, Child, ChildResult } from '../journal/child.ts';
import type { PlantedFault } from '../journal/facts.ts';
import type { LineComment, SignedDecision } from '../journal/review.ts';
import { kindOf, onlyJudges } from '../journal/run-kind.ts';
import { bestOf, endingOf, factsOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { type Evidence, evidenceFor } from '../proof/evidence.ts';
import { rulesOfKind } from '../run/kinds/index.ts';
import type { KindDetail } from '../run/kinds/kind.ts';
import { type FeatureStatus, featuresOf } from '../run/subruns/plan.ts';
import { spendByAgent } from '../run/subruns/spend.ts';
import { type ActionDetail, actionDetails, type CheckpointDetail, checkpointDetails } from './history.ts';
import { awaitingApproval } from './result.ts';
import { listScreenshots, type Screenshot } from './screenshots.ts';

export interface CallDetail {
  turn: number;
  role: Role;
  agent: string;
  usage: Usage;
  /** Null until the call has ended. */
  end: CallEnd['kind'] | null;
  /** How many of the run's checkpoints came before it, and the index of its own. */
  checkpointsBefore: number;
  checkpoint?: number;
  /** The agent's last message. */
  said?: string;
  /** For a turn: its checkpoint's commit, the files that it changed, and its ranking. */
  commit?: string;
  touched?: string[];
  rank?: Ranking['rank'];
  failing?: number;
  refusal?: string;
}

/** What `pawl show --json` adds to a run's result. */
export interface RunDetail extends KindDetail {
  /** The goal. MCP servers are listed by name only, and `notify` is left out, because both may hold secrets. */
  contract: Omit<Goal, 'holdouts' | 'mcp' | 'notify'> & { holdouts: number; mcp?: string[] };
  calls: CallDetail[];
  checkpoints: CheckpointDetail[];
  agenda: ActionDetail[];
  /** The notes that people have sent to the run. */
  notes: string[];
  /** The comments of the latest review. */
  comments: LineComment[];
  decisions: SignedDecision[];
  /** The faults that pawl planted in `commit`, and that no test noticed. */
  missedFaults?: { commit: string; faults: PlantedFault[] };
  /** Empty if no checkpoint reached the proof. */
  proof: Evidence[];
  /** What the browser checks showed, before and after. */
  screenshots: Screenshot[];
  /** How often the checks' commands ran, not counting holdouts. */
  checkRuns: number;
  /** The calls and the spend of each role and agent, including those of subruns. */
  spend: AgentSpend[];
  children: (Omit<Child, 'result' | 'key'> &
    Partial<Pick<ChildResult, 'outcome' | 'reason' | 'passed' | 'commit' | 'turns' | 'files' | 'lines'>>)[];
  plan?: PlanDetail;
}

export interface PlanDetail {
  setup?: string;
  features: (Omit<FeatureStatus, 'child'> & { run?: string; reason?: string; greenBefore?: boolean })[];
}

export function planDetail(state: RunState): PlanDetail | undefined {
  const features = featuresOf(state).map(({ child, ...feature }) => ({
    ...feature,
    run: child?.id,
    reason: child?.result?.reason,
    greenBefore: child?.result?.greenBefore,
  }));
  return state.subruns.plan && { setup: state.subruns.plan.setup, features };
}

/**
 * The checkpoint whose proof is shown: the proven one, or the one that waits for approval, or else the last whose
 * checks passed.
 */
export function checkpointWithProof(state: RunState): Checkpoint | undefined {
  if (!kindOf(state.spec).proves) return undefined;
  if (onlyJudges(state.spec))
    return state.work.checkpoints.findLast(({ cause, judgement }) => cause !== 'start' && judgement);
  const best = bestOf(state);
  if (best.judgement?.proven && !endingOf(state)?.approval) return best;
  return (
    awaitingApproval(state) ??
    state.work.checkpoints.findLast(
      ({ judgement, cause }) => cause !== 'start' && (judgement?.green || judgement?.setback),
    )
  );
}

export function buildRunDetail(state: RunState): RunDetail {
  const { notify: _, ...goal } = state.spec.goal;
  const checkpoint = checkpointWithProof(state);
  return {
    contract: { ...goal, holdouts: goal.holdouts.length, mcp: goal.mcp && Object.keys(goal.mcp) },
    calls: callDetails(state),
    checkpoints: checkpointDetails(state),
    agenda: actionDetails(state),
    notes: state.steering.notes,
    comments: state.steering.comments,
    decisions: state.steering.decisions,
    missedFaults: checkpoint && missedFaults(state, checkpoint),
    proof: checkpoint ? evidenceFor(state, checkpoint) : [],
    screenshots: listScreenshots(state),
    checkRuns: state.work.checkRuns,
    spend: spendByAgent(state),
    children: state.subruns.children.map(subrunDetail),
    plan: planDetail(state),
    ...rulesOfKind(state).detail?.(state),
  };
}

function missedFaults(state: RunState, checkpoint: Checkpoint): RunDetail['missedFaults'] {
  const faults = factsOf(state, checkpoint).faults?.planted.filter(({ noticed }) => !noticed) ?? [];
  return faults.length > 0 ? { commit: checkpoint.commit, faults } : undefined;
}

function callDetails(state: RunState): CallDetail[] {
  return state.agents.calls.map((call) => {
    const checkpoint = call.checkpoint === undefined ? undefined : state.work.checkpoints[call.checkpoint];
    const ranking = checkpoint?.judgement;
    return {
      turn: call.turn,
      role: call.role,
      agent: call.agent,
      usage: call.usage,
      end: call.end?.kind ?? null,
      checkpointsBefore: call.checkpointsBefore,
      checkpoint: call.checkpoint,
      said: call.summary,
      commit: checkpoint?.commit,
      touched: checkpoint?.touched,
      rank: ranking?.rank,
      failing: ranking?.failing,
      refusal: ranking?.refusal?.reason,
    };
  });
}

function subrunDetail({ result, key: _, ...child }: Child): RunDetail['children'][number] {
  const { outcome, reason, passed, commit, turns, files, lines } = result ?? {};
  return { ...child, outcome, reason, passed, commit, turns, files, lines };
}
