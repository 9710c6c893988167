import type { Adapter } from '../../agents/adapter.ts';
import { mayBuildSources } from '../../core/goal/setup.ts';
import { greenAtStart, headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { agentMsLeft } from '../../core/limits/budget.ts';
import { isOpenEnded } from '../../core/metrics/open-ended.ts';
import { featuresWith, startUpOf } from '../../core/run/subruns/plan.ts';
import { formatList } from '../../core/shared/text.ts';
import { formatCount, formatDollars, formatDuration } from '../../core/shared/units.ts';
import type { CommitStyle } from '../../workspace/git/commit-style.ts';
import { adviceSections } from './advice.ts';
import { commitMessageSection } from './commit-message.ts';
import { checkList, goalSections } from './goal.ts';
import { historyNotes } from './history.ts';
import { document, section } from './markdown.ts';
import { metricsAdvice } from './metrics.ts';
import { featureList } from './plan.ts';
import { rebaseSection } from './rebase.ts';
import { describeScope } from './scope.ts';
import { describeState } from './state.ts';

const UNATTENDED = 'Nobody is watching, and nobody can answer a question.';

const OPENINGS = {
  start: 'You are working toward a goal in this git worktree.',
  goOn: 'You are going on with unfinished work toward a goal in this git worktree. Build on what is there, and do whatever the goal still needs.',
  repair:
    'You are repairing work toward a goal in this git worktree. It passed its checks, and was then sent back for the reason below. Find the cause, and make the smallest change that fixes it. Do not start over or tidy up.',
  search:
    'You are looking for a gain in this git worktree. Try one idea that no earlier turn has tried. pawl keeps it if the gain is confirmed and the checks pass, and otherwise rolls it back.',
};

/** All that a turn gets: it starts with a fresh context. */
export function turnPrompt(
  state: RunState,
  turn: number,
  role: 'build' | 'repair',
  { howToBlock, howToGiveMessage }: Pick<Adapter, 'howToBlock' | 'howToGiveMessage'>,
  style: CommitStyle,
): string {
  return document(
    `${chooseOpening(state, role)} ${UNATTENDED}`,
    ...goalSections(state),
    rebaseSection(state),
    ...adviceSections(state),
    section(
      'Checks',
      'When you finish, pawl commits the worktree and runs these itself:',
      checkList(state),
      mayBuildSources(state.spec.goal.setup) &&
        `The set-up \`${state.spec.goal.setup}\` comes before them, and has run in this worktree. If it builds from files that you change, run it again before your own tests.`,
      whoDecides(state),
      ...metricsAdvice(state),
      'While you work, run only the narrowest test that tells you something. Do not commit, stash or change git’s settings, which are the user’s too, and do not leave anything running.',
    ),
    section('Where things stand', ...describeState(state)),
    state.subruns.plan &&
      !state.rebase.current &&
      section(
        'The plan',
        'Its features have been worked through, and those that passed must go on passing.',
        startUpOf(state) &&
          'Its start-up script has prepared this worktree. The checks above run on a clean checkout without it, so all that they need must be in the change.',
        featureList(state, featuresWith(state, 'set-aside')[0]?.number ?? 1),
      ),
    section('What was tried', historyNotes(state)),
    section('Scope', describeScope(state)),
    section('Budget left', budgetLeft(state, turn)),
    state.spec.parent?.kind !== 'helper' && commitMessageSection(state, style, howToGiveMessage),
    section(
      'When you finish',
      'End with a short note for the next turn, which starts with no memory: what you learned, what you tried that failed, and what is left to do.',
    ),
    section(
      'If you are blocked',
      `If only a person can unblock you, or you are sure that a test is wrong, say so and do not guess. ${howToBlock}`,
    ),
  );
}

/** Checks that fail may mean a fault or work that is half done. Only work that has passed them is known to be whole. */
function chooseOpening(state: RunState, role: 'build' | 'repair'): string {
  const { judgement, changes } = headOf(state);
  if (role === 'repair' && judgement?.setback) return OPENINGS.repair;
  if (isOpenEnded(state) && role === 'build' && !judgement?.setback && !judgement?.unfinished) return OPENINGS.search;
  return changes.length > 0 ? OPENINGS.goOn : OPENINGS.start;
}

function whoDecides(state: RunState): string {
  const { verifier } = state.spec.goal;
  if (verifier === null) return 'Their results count, and your word does not.';
  return greenAtStart(state)
    ? 'They must go on passing. A reviewer then decides whether the goal is met. It sees the goal and the change, and nothing that you say.'
    : 'Once they pass, a reviewer compares the change with the goal. It sees nothing that you say.';
}

function budgetLeft(state: RunState, turn: number): string {
  const { goal } = state.spec;
  const { usage } = state.agents;
  const { workedMs } = state.time;
  const { budget, turnTimeoutMs } = goal;
  const timeMs = budget.timeMs - workedMs;
  const cost = budget.costUsd !== null && formatDollars(budget.costUsd - (usage.costUsd ?? 0));
  const left = [formatDuration(timeMs), `${formatCount(budget.tokens - (usage.tokens ?? 0))} tokens`, cost].filter(
    (part) => part !== false,
  );
  return `This is turn ${turn} of at most ${budget.turns}, and may take ${formatDuration(Math.min(turnTimeoutMs, timeMs, agentMsLeft(state)))}. The run has ${formatList(left)} left.`;
}
