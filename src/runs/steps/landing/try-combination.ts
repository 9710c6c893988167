// Runs the checks of several runs on their combined work. Each group of runs that can share a worktree gets a child run.

import type { Failure } from '../../../core/checks/result.ts';
import type { Snapshot } from '../../../core/journal/checkpoint.ts';
import type { CreatedEvent } from '../../../core/journal/events.ts';
import type { LandingEntry, Link } from '../../../core/journal/landing.ts';
import { headOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import type { Step } from '../../../core/journal/steps.ts';
import {
  combinedGoal,
  failuresOfCombination,
  groupBySetting,
  isProvenFor,
  sharedChecks,
  wronglyExcused,
} from '../../../core/landing/suites.ts';
import type { StepContext } from '../../context.ts';
import { confinedLike, driveChild } from '../../driver/children.ts';
import { createRun } from '../../driver/ownership.ts';
import type { Queue } from './queue.ts';
import { currentRound, openQueue, readEntry, readLanded } from './queue.ts';

export async function tryCombination(
  step: StepContext,
  { length }: Extract<Step, { kind: 'try-combination' }>,
): Promise<void> {
  const queue = openQueue(step.context);
  const round = currentRound(queue);
  const links = round.links.slice(0, length);
  const last = links.at(-1) as Link;
  const movesNothing = last.commit === round.tip.commit && (!queue.spec.push || round.remote === last.commit);
  const { entries } = step.context.journal.state.landing;
  const holding = links.filter(({ id }) => entries.some((entry) => entry.id === id && entry.holds !== false));
  // No branch moves to a commit on which nothing was checked.
  const counted = holding.length > 0 ? holding : links;
  const runs = [...(await readLanded(queue)), ...(await Promise.all(counted.map(({ id }) => readEntry(queue, id))))];
  const failures = movesNothing || isProvenFor(runs, last.tree) ? [] : await checkTogether(step, runs, last, round.tip);
  // The step is taken again if a run's checks no longer count.
  if (failures.length > 0 && (await dropOutdatedChecks(step, queue))) return;
  step.context.journal.emit({ type: 'combination-tried', length, failures });
}

/** Work that the branch had before may since have been changed on purpose. Returns whether this found any such run. */
export async function dropOutdatedChecks(step: StepContext, queue: Queue): Promise<boolean> {
  const { journal } = step.context;
  const { tip, links } = currentRound(queue);
  const wasThere = ({ id, result }: LandingEntry): boolean =>
    result
      ? 'adds' in result && !result.adds
      : links.some((link) => link.id === id && link.found && link.commit !== links.at(-1)?.commit);
  const unknown = journal.state.landing.entries.filter((entry) => entry.holds === undefined && wasThere(entry));
  const runs = await Promise.all(unknown.map(({ id }) => readEntry(queue, id)));
  const pass = async (some: RunState[]): Promise<boolean> => (await checkTogether(step, some, tip, tip)).length === 0;
  const allHold = await pass(runs);
  let hasDropped = false;
  for (const run of runs) {
    const holds = allHold || (runs.length > 1 && (await pass([run])));
    journal.emit({ type: 'checked-on-tip', run: run.id, holds });
    hasDropped ||= !holds;
  }
  return hasDropped;
}

/** What fails at `snapshot`, which is built on `tip`. */
export async function checkTogether(
  step: StepContext,
  runs: readonly RunState[],
  snapshot: Snapshot,
  tip: Snapshot,
): Promise<Failure[]> {
  for (const group of groupBySetting(runs)) {
    const checked = await checkCommit(step, group, snapshot);
    const failures = failuresOfCombination(checked);
    if (failures.length > 0) return failures;
    if (!headOf(checked).judgement?.excused.length) continue;
    const wrong = wronglyExcused(checked, await checkCommit(step, group, tip), group);
    if (wrong.length > 0) return wrong;
  }
  return [];
}

async function checkCommit(
  step: StepContext,
  group: readonly RunState[],
  { commit, tree }: Snapshot,
): Promise<RunState> {
  const { host, journal } = step.context;
  const landing = journal.state;
  const [first] = group as [RunState];
  const { folder, hidden, localFiles } = first.spec.origin;
  const { assignment, isolation } = first.spec;
  // A child sends no notice. It has `notify` so that the variables named there are withheld from its checks.
  const goal = { ...combinedGoal(group), notify: landing.spec.goal.notify };
  const number = landing.subruns.children.length + 1;
  const created = (): Omit<CreatedEvent, 'type' | 'id'> => ({
    goal,
    accounts: {},
    branch: '',
    isolation,
    parent: { run: landing.id, kind: 'combination', number, depth: 0 },
    origin: {
      ...landing.spec.origin,
      folder,
      hidden,
      holdoutPaths: group.flatMap(({ spec }) => spec.origin.holdoutPaths ?? []),
      localFiles: localFiles && { large: localFiles.large, secret: [] },
      base: commit,
      tree,
      firstRun: landing.id,
    },
    judges: sharedChecks(first, group).checkScripts,
    order: assignment && confinedLike(assignment),
  });
  const checked = await createRun(host, created, async (child, driver) => {
    const { id } = child.state;
    await journal.append([
      { type: 'child-started', child: { id, kind: 'combination', number, title: goal.text, agent: '' } },
    ]);
    return driveChild(step, child, driver);
  });
  step.signal.throwIfAborted();
  return checked;
}
