// Replays a past run as a case: the order of the trials, and the goal that each trial gets.

import type { Goal } from '../../../goal/goal.ts';
import type { Assignment } from '../../../journal/assignment.ts';
import type { CreatedEvent } from '../../../journal/events.ts';
import { ARMS, type Experiment, type Trial, type Variant } from '../../../journal/experiment.ts';
import { endingOf } from '../../../journal/selectors.ts';
import type { RunState } from '../../../journal/state.ts';
import { lessonsOfLoop } from '../../../learning/lesson.ts';
import { splitMemory } from '../../../loops/history/memory.ts';

export type TrialSlot = Pick<Trial, 'case' | 'arm' | 'round'>;

/** Why a run cannot be a case, or undefined if it can. */
export function whyNotACase(state: RunState): string | undefined {
  const { id } = state;
  if (state.spec.goal.checks.length === 0)
    return `Run ${id} has no checks, so nothing could say whether a replay passes.`;
  return endingOf(state)?.outcome === 'already-met' ? `The checks of run ${id} passed before any work.` : undefined;
}

/**
 * The trials still to run, round by round. The side that goes first alternates, so that the time of day favours
 * neither.
 */
export function trialsLeft({ cases, repeats }: Experiment, done: readonly Trial[]): TrialSlot[] {
  const keyOf = (slot: TrialSlot): string => `${slot.case} ${slot.arm} ${slot.round}`;
  const taken = new Set(done.map(keyOf));
  const voided = new Set(done.filter(({ result }) => result === 'void').map((trial) => trial.case));
  const slots: TrialSlot[] = [];
  for (let round = 1; round <= repeats; round++) {
    for (const [at, run] of cases.entries()) {
      const arms = (round + at) % 2 === 1 ? ARMS : ARMS.toReversed();
      slots.push(...arms.map((arm) => ({ case: run, arm, round })));
    }
  }
  return slots.filter((slot) => !taken.has(keyOf(slot)) && !voided.has(slot.case));
}

function withAgents(goal: Goal, { agent, repair }: Variant): Goal {
  const ladder = (specs: string[]): string[] | undefined => (specs.length > 1 ? specs : undefined);
  const follows = goal.repair === goal.agent && !goal.ladders?.repair;
  return {
    ...goal,
    agent: agent?.[0] ?? goal.agent,
    repair: repair?.[0] ?? (follows ? agent?.[0] : undefined) ?? goal.repair,
    ladders: { ...goal.ladders, ...(agent && { build: ladder(agent) }), ...(repair && { repair: ladder(repair) }) },
  };
}

/**
 * The goal and the assignment for a trial: those that the run began with, under the configuration `variant`. A trial
 * performs no action, and has no MCP server that could. It gets nothing that came later: no note, no raised budget, and
 * no lesson that was learned from the run itself.
 */
export function buildReplay(first: RunState, last: RunState, variant: Variant): Pick<CreatedEvent, 'goal' | 'order'> {
  const { id } = first;
  const { goal, assignment, parent } = first.spec;
  const {
    guidance = goal.guidance,
    lessons = goal.lessons ?? [],
    skills = goal.skills,
    context = goal.context,
  } = variant;
  const { notes } = splitMemory(assignment?.loop?.memory ?? '');
  const replayed: Assignment = {
    job: 'edit',
    level: 'auto',
    items: [],
    permits: [],
    env: assignment?.env,
    foreign: assignment?.foreign,
    trial: true,
    asks: assignment?.asks,
    optional: assignment?.optional,
    brief: parent?.brief ?? assignment?.brief ?? goal.text,
  };
  return {
    order: replayed,
    goal: {
      ...withAgents(goal, variant),
      guidance,
      skills,
      knownRed: last.spec.goal.knownRed,
      review: [],
      mcp: undefined,
      plan: goal.plan && true,
      env: last.spec.goal.env,
      checks: goal.checks.map(({ held: _, ...check }) => check),
      context: [...(context ?? []), ...(notes ? [{ name: 'the loop’s memory', text: notes }] : [])],
      lessons: lessonsOfLoop(lessons, assignment?.loop?.name).filter(({ runs }) => !runs.includes(id)),
      budget: { ...goal.budget, ...variant.budget },
    },
  };
}
