import type { Goal } from '../goal/goal.ts';
import type { CallEnd, Role, Usage } from '../journal/agent.ts';
import type { Checkpoint, Ranking } from '../journal/checkpoint.ts';
import type { AgentSpend, Child, ChildResult } from '../journal/child.ts';
import { kindOf } from '../journal/run-kind.ts';
import { bestOf, endingOf } from '../journal/selectors.ts';
import type { RunState } from '../journal/state.ts';
import { type Evidence, evidenceFor } from '../proof/evidence.ts';
import { rulesOfKind } from '../run/kinds/index.ts';
import type { KindDetail } from '../run/kinds/kind.ts';
import { type FeatureStatus, featuresOf } from '../run/subruns/plan.ts';
import { spendByAgent } from '../run/subruns/spend.ts';
import { type ActionDetail, actionDetails, type CheckpointDetail, historyOf } from './history.ts';
import { awaitingApproval } from './result.ts';
import { type Screenshot, screenshotsOf } from './screenshots.ts';

export interface CallDetail {
  turn: number;
  role: Role;
  agent: string;
  usage: Usage;
  /** Null while it is going on. */
  end: CallEnd['kind'] | null;
  /** The agent's last words. */
  said?: string;
  /** For a turn: its checkpoint, what it touched, and how pawl judged it. */
  commit?: string;
  touched?: string[];
  rank?: Ranking['rank'];
  failing?: number;
  refusal?: string;
}

/** What `pawl show --json` adds to a run's result. */
export interface RunDetail extends KindDetail {
  /** MCP servers go by their names alone, since their settings may hold secrets. */
  contract: Omit<Goal, 'holdouts' | 'mcp'> & { holdouts: number; mcp?: string[] };
  calls: CallDetail[];
  checkpoints: CheckpointDetail[];
  agenda: ActionDetail[];
  /** What people have told it. */
  notes: string[];
  /** Empty if no work got as far as the proof. */
  proof: Evidence[];
  /** What the browser checks showed, before and after. */
  screenshots: Screenshot[];
  /** How often the checks' commands ran, holdouts apart. */
  checkRuns: number;
  /** Who did what at what cost. The calls of children are among them. */
  spend: AgentSpend[];
  children: (Omit<Child, 'result' | 'key'> &
    Partial<Pick<ChildResult, 'outcome' | 'reason' | 'passed' | 'commit' | 'turns' | 'files' | 'lines'>>)[];
  plan?: PlanDetail;
}

export interface PlanDetail {
  setup?: string;
  features: (Omit<FeatureStatus, 'child'> & { run?: string; reason?: string; greenBefore?: boolean })[];
}

export function planOf(state: RunState): PlanDetail | undefined {
  const features = featuresOf(state).map(({ child, ...feature }) => ({
    ...feature,
    run: child?.id,
    reason: child?.result?.reason,
    greenBefore: child?.result?.greenBefore,
  }));
  return state.subruns.plan && { setup: state.subruns.plan.setup, features };
}

/** The checkpoint whose proof is worth showing: the one that waits for a person, or else the last that was green. */
export function provenCheckpoint(state: RunState): Checkpoint | undefined {
  if (!kindOf(state.spec).editsCode) return undefined;
  const best = bestOf(state);
  if (best.judgement?.proven && !endingOf(state)?.approval) return best;
  return (
    awaitingApproval(state) ??
    state.work.checkpoints.findLast(
      ({ judgement, cause }) => cause !== 'start' && (judgement?.green || judgement?.setback),
    )
  );
}

export function detailOf(state: RunState): RunDetail {
  const checkpoint = provenCheckpoint(state);
  const calls = state.agents.calls.map(
    ({ turn, role, agent, usage, end, summary, checkpoint: at = -1 }): CallDetail => {
      const { commit, touched, judgement } = state.work.checkpoints[at] ?? {};
      const { rank, failing, refusal } = judgement ?? {};
      return {
        turn,
        role,
        agent,
        usage,
        end: end?.kind ?? null,
        said: summary,
        commit,
        touched,
        rank,
        failing,
        refusal: refusal?.reason,
      };
    },
  );
  return {
    contract: {
      ...state.spec.goal,
      holdouts: state.spec.goal.holdouts.length,
      mcp: state.spec.goal.mcp && Object.keys(state.spec.goal.mcp),
    },
    calls,
    checkpoints: historyOf(state),
    agenda: actionDetails(state),
    notes: state.steering.notes,
    proof: checkpoint ? evidenceFor(state, checkpoint) : [],
    screenshots: screenshotsOf(state),
    checkRuns: state.work.checkRuns,
    spend: spendByAgent(state),
    children: state.subruns.children.map(({ result, key: _, ...child }) => {
      const { outcome, reason, passed, commit, turns, files, lines } = result ?? {};
      return { ...child, outcome, reason, passed, commit, turns, files, lines };
    }),
    plan: planOf(state),
    ...rulesOfKind(state).detail?.(state),
  };
}
