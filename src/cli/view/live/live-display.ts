import { createLogUpdate } from 'log-update';
import { atWorkedMs, endingOf, headOf, isQueued, openStep } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import type { Step } from '../../../core/journal/steps.ts';
import { isWaiting, STEPS } from '../../../core/journal/steps.ts';
import { waitingEntries } from '../../../core/landing/entries.ts';
import { agentFor } from '../../../core/limits/roles.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { count, formatDuration } from '../../../core/shared/units.ts';
import type { Style } from '../../output.ts';
import { agentName, spendAgainstBudget } from '../phrases.ts';
import type { Display } from './display.ts';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;

/** Prints permanent lines, and redraws a status block below them: the step, its latest activity, and the budget. */
export function liveDisplay(style: Style): Display {
  const update = createLogUpdate(process.stderr, { showCursor: true });
  let state: RunState | undefined;
  let step: Step | undefined;
  let activity = '';
  let stepBegan = Date.now();
  let frame = 0;
  let paused = false;

  const draw = (): void => {
    if (!state || !step || paused) return;
    const width = Math.max(20, (process.stderr.columns || 80) - 3);
    const stepSeconds = Math.max(1, Math.floor((Date.now() - stepBegan) / 1000));
    const title = `${state.steering.stop ? 'stopping' : stepTitle(step, state)} · ${formatDuration(stepSeconds * 1000)}`;
    const spinner = style.cyan(FRAMES[frame++ % FRAMES.length]);
    const lines = [
      '',
      `${spinner} ${style.bold(oneLine(title, width))}`,
      `  ${style.dim(oneLine(activity, width))}`,
      `  ${oneLine(statusText(step, state), width)}`,
    ];
    update(lines.join('\n'));
  };
  const timer = setInterval(draw, FRAME_MS).unref();

  return {
    print(lines: string[], latest: RunState): void {
      const current = openStep(latest);
      if (current && current !== step) {
        step = current;
        activity = '';
        stepBegan = Date.now();
      }
      if (endingOf(latest) || isQueued(latest)) step = undefined;
      state = latest;
      if (lines.length === 0) return;
      update.clear();
      process.stderr.write(`${lines.join('\n')}\n`);
    },
    activity(text: string): void {
      activity = text;
    },
    pause(): () => void {
      paused = true;
      update.clear();
      return (): void => {
        paused = false;
      };
    },
    close(): void {
      clearInterval(timer);
      update.clear();
    },
  };
}

/** The failures that are left, and how much of each budget is used. */
function statusText(step: Step, state: RunState): string {
  if (state.spec.landing) return `${count(waitingEntries(state).length, 'run')} left`;
  const isWorking = !isWaiting(step) && !state.subruns.childrenWait;
  const workedMs = state.time.workedMs + (isWorking ? Date.now() - state.time.updatedAt : 0);
  const lastRanked = state.work.checkpoints.findLast(({ judgement }) => judgement && !judgement.refusal);
  const failing = lastRanked?.judgement?.failing;
  const parts = spendAgainstBudget(atWorkedMs(state, workedMs));
  if (failing !== undefined) parts.unshift(`${count(failing, 'failure')} left`);
  return parts.join(' · ');
}

function stepTitle(step: Step, state: RunState): string {
  const { goal } = state.spec;
  const turn = `turn ${step.kind === 'turn' ? step.turn : headOf(state).turn} of ${goal.budget.turns}`;
  if (step.kind === 'turn') return `${turn} · ${agentName(agentFor(state, step.role))} is ${step.role}ing`;
  const obstacle = state.agents.rateLimit?.isOutage ? 'the forge' : 'a rate limit';
  const waiting = ({ until }: { until: number }): string =>
    `waiting for ${obstacle}, ${formatDuration(Math.max(1000, until - Date.now()))} more`;
  if (step.kind === 'wait') return waiting(step);
  if (state.subruns.childrenWait) return waiting(state.subruns.childrenWait);
  if (step.kind === 'send-back') return `run ${step.run} is working on the tip`;
  if (step.kind === 'check' && !state.work.baseline) return 'running the checks for a baseline';
  if (step.kind === 'check')
    return `${turn} · ${step.purpose === 'turn' ? 'running the checks' : 'proof: checking a clean checkout'}`;
  if (step.kind === 'verify') return `proof: ${agentName(agentFor(state, 'verify'))} is reviewing`;
  if (step.kind === 'report') return `${agentName(goal.agent)} is writing the report`;
  if (step.kind === 'feature')
    return `feature ${state.subruns.children.at(-1)?.number ?? 1} of ${state.subruns.plan?.features.length}`;
  if (step.kind === 'candidates') return `${goal.fanout} candidates are at work`;
  const { title, proof } = STEPS[step.kind];
  return `${proof ? 'proof: ' : ''}${title.toLowerCase()}`;
}
