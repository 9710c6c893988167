import type { Task } from '../../core/goal/task-list.ts';
import { headOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { type FeatureStatus, featuresOf, PLAN_LIMITS } from '../../core/run/subruns/plan.ts';
import { oneLine } from '../../core/shared/text.ts';
import { count } from '../../core/shared/units.ts';
import { adviceSections } from './advice.ts';
import { failureList } from './failures.ts';
import { checkList, goalSections } from './goal.ts';
import { bullets, document, section } from './markdown.ts';

/** Of a long plan, a turn is shown this many features before its own, and this many after it. */
const NEIGHBOURS = 20;
const NOTES_KEPT = 8;

const SPLIT_THE_GOAL =
  'Split the goal into features, in the order in which to build them. Each is done by an agent with a fresh context that sees the list and no more of your thinking, so make each small enough for one sitting and say what it needs to know.';
const FEATURE_CHECKS =
  'Each has a check: a quick shell command that exits 0 once the feature works, and that goes on passing after later ones. It must fail now, and still fail when the features before it are built: a check that is green before the work shows nothing, so give no two features the same one. Test behaviour, not the presence of a file. Where the test is yet to be written, name a new file for it. A passed feature’s tests, and the scripts that its check runs directly, are protected from later edits, so reach the program through a test.';

export function planPrompt(state: RunState, howToAnswer: string): string {
  const { failures = [], failing = 0 } = headOf(state).judgement ?? {};
  const tasks = state.spec.goal.taskList?.tasks;
  return document(
    'You are planning work that is too large for one sitting. This is a throwaway checkout: read it and run things as you like. Nothing that you edit is kept, and nobody can answer a question.',
    ...goalSections(state),
    ...adviceSections(state),
    section(
      'The goal’s own checks',
      'These must pass at the end, whatever the plan says:',
      checkList(state),
      failing > 0 && failureList(failures, failing),
    ),
    section(
      'The plan',
      ...(tasks ? taskInstructions(tasks) : [SPLIT_THE_GOAL, FEATURE_CHECKS]),
      state.subruns.planError && `Your last plan could not be used. ${state.subruns.planError}`,
    ),
    section(
      'Your answer',
      howToAnswer,
      bullets([
        `\`features\`: a list of at most ${PLAN_LIMITS.features} objects with \`title\`, \`description\` and \`check\``,
        '`setup`: a shell script that each new checkout needs before work can start, beyond installing its packages. It must end, and leave nothing running. It prepares the checkouts of agents and of the features’ checks only: the goal’s own checks run without it, and nothing that it writes is delivered, so make scaffolding a feature. Usually empty',
      ]),
    ),
  );
}

function taskInstructions(tasks: readonly Task[]): string[] {
  return [
    'The features are the tasks below, in this order, and you cannot add, drop or move any. Answer with one entry for each, whose `title` is only the id in brackets. Each is done by an agent with a fresh context that sees the task’s own text, so use `description` only for what else it needs, such as what your check expects.',
    tasks.map(({ id, title, claimedDone }) => `[${id}] ${title}${claimedDone ? ' (marked as done)' : ''}`).join('\n'),
    FEATURE_CHECKS,
    'There are two exceptions. A task that is marked as done gets a check that passes only if the work is really there: it then gets no agent. And leave `check` empty where no command can show the task, such as one that only writes a test that must still fail.',
  ];
}

const SIGNS = { passed: '[x]', open: '[ ]', 'set-aside': '[set aside]' };

/** The list, or the part of it around `around`. */
export function featureList(state: RunState, around: number): string {
  const all = featuresOf(state);
  const near = all.filter(({ number }) => Math.abs(number - around) <= NEIGHBOURS);
  const lines = near.map(({ number, status, title }) => `${number}. ${SIGNS[status]} ${oneLine(title, 120)}`);
  const passed = all.filter(({ status }) => status === 'passed').length;
  return [
    `${passed} of ${count(all.length, 'feature')} have passed.${near.length < all.length ? ' These are the nearest:' : ''}`,
    lines.join('\n'),
  ].join('\n\n');
}

export function featureBrief(state: RunState, { number, title, description, child }: FeatureStatus): string {
  const done = state.subruns.children
    .filter(({ kind, result }) => kind === 'feature' && result && !result.unfinished)
    .slice(-NOTES_KEPT);
  const notes = done.map(
    ({ title: name, result }) =>
      `"${name}" ${result?.passed ? 'passed' : 'was set aside'}.${result?.said ? ` Its agent said: "${oneLine(result.said, 400)}"` : ''}`,
  );
  const commits = done.flatMap(({ title: name, result }) =>
    result?.passed && result.files > 0 ? `${result.commit.slice(0, 8)} ${name}` : [],
  );
  return document(
    `Build feature ${number}, and only that: ${title}`,
    description,
    child?.result?.question && `An earlier agent on this feature asked: "${oneLine(child.result.question, 500)}"`,
    'If its check names a test that is not there yet, write that test. End with two sentences for the agent that does the next feature.',
    section(
      'The whole goal',
      state.spec.assignment?.brief ?? state.spec.goal.taskList?.background ?? state.spec.goal.text,
      'Its own checks apply after the last feature. Break nothing that passes in them now:',
      checkList(state),
    ),
    section('The plan', featureList(state, number)),
    section('Progress notes', bullets(notes)),
    section('Recent commits', bullets(commits.reverse())),
  ).trimEnd();
}
