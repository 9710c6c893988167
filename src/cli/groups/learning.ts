// The commands that learn from past runs.
import type { Command } from 'commander';
import { BUDGET_KEYS } from '../../config/goal/keys.ts';
import { addGoalFlags, type CommandOptions, collect } from '../flags.ts';
import { load } from '../load.ts';
import { addCommand } from './add-command.ts';

const SET_HELP = 'the set of cases (default: default)';

export function addLearningCommands(pawl: Command): void {
  addCommand(pawl, 'insights', 'show what runs achieve and cost, and how they fail')
    .option('--since <when>', 'the start: a duration such as 7d, or a date (default: all runs)')
    .option('--until <when>', 'the end: a duration, or a date, whose day is included')
    .option('--period <day|week|month>', 'the time that one row of the table covers (default: chosen to fit)')
    .option('--loop <name>', 'only the runs of this loop')
    .option('--here', 'only the runs of this checkout')
    .option('--markdown', 'the weekly review: the last 7 days, compared with the 7 before')
    .action(async (options: CommandOptions) => (await load.insights()).insights(options));
  addLessons(pawl);
  addEval(pawl);
  addTune(pawl);
}

function addLessons(pawl: Command): void {
  const lessons = addCommand(pawl, 'lessons', 'list, accept or dismiss lessons from earlier runs').action(
    async (options: CommandOptions) => (await load.lessons()).list(options),
  );

  addCommand(lessons, 'list', 'list the accepted and the proposed lessons (the default)').action(
    async (_, self: Command) => (await load.lessons()).list(self.optsWithGlobals()),
  );

  addCommand(lessons, 'accept <ids...>', 'add proposed lessons to .pawl/lessons.md')
    .option('--text <text>', 'the lesson in your own words, with any [when: TEXT] and [loop: NAME] tags')
    .action(async (ids: string[], _, self: Command) =>
      (await load.lessons()).decide(true, ids, self.optsWithGlobals()),
    );

  addCommand(lessons, 'dismiss <ids...>', 'never propose these lessons again').action(
    async (ids: string[], _, self: Command) => (await load.lessons()).decide(false, ids, self.optsWithGlobals()),
  );
}

function addEval(pawl: Command): void {
  const evals = addCommand(pawl, 'eval', 'compare two configurations by replaying past runs')
    .addHelpText('after', '\nExample:\n  pawl eval save k3f9 b2x7\n  pawl eval run --agent codex')
    .action(async (options: CommandOptions) => (await load.evalTune()).list(options));

  addCommand(evals, 'save <ids...>', 'save runs as cases')
    .option('--set <name>', SET_HELP)
    .action(async (ids: string[], _, self: Command) => (await load.evalTune()).save(ids, self.optsWithGlobals()));

  addCommand(evals, 'list', 'list the cases of this repository (the default)')
    .option('--set <name>', 'only this set')
    .action(async (_, self: Command) => (await load.evalTune()).list(self.optsWithGlobals()));

  addCommand(evals, 'remove <ids...>', 'remove cases from a set')
    .option('--set <name>', SET_HELP)
    .action(async (ids: string[], _, self: Command) => (await load.evalTune()).remove(ids, self.optsWithGlobals()));

  const run = addCommand(evals, 'run', 'replay a set under a baseline and a candidate', { drivesRuns: true })
    .option('--set <name>', SET_HELP)
    .action(async (_, self: Command) => (await load.evalTune()).run(self.optsWithGlobals()));
  addTrialFlags(run);
  run
    .option('--baseline <file>', 'the first configuration (default: each case as it ran)')
    .optionsGroup('The candidate:')
    .option('--candidate <file>', 'a YAML file with agent, repair, guidance, lessons, skills, context or budget')
    .option('--lessons [file]', 'with the current lessons, or the lessons in this file')
    .option('--no-lessons', 'with no lessons');
  addGoalFlags(run, ['agent', 'repair', 'guidance', 'skills', 'context', 'budget.turns', 'budget.patience'], {
    showDefaults: false,
  });
}

function addTune(pawl: Command): void {
  const tune = addCommand(pawl, 'tune [text]', 'have an agent propose settings, and test them', {
    personOnly: true,
    drivesRuns: true,
  })
    .option('--loop <name>', 'improve this loop (default: .pawl/config.yaml, using the runs outside loops)')
    .option('--agent <spec>', 'the proposer (default: the builder)')
    .option('--set <name>', 'test on these saved cases (default: on recent runs)')
    .option('--cases <n>', 'the most cases to test on (default: 8)')
    .option('--try <spec>', 'another agent that a ladder may have …', collect)
    .addHelpText('after', '\nThe change is offered only if it wins on cases that the proposer did not see.')
    .action(async (text: string | undefined, options: CommandOptions) => (await load.evalTune()).tune(text, options));
  addTrialFlags(tune);
}

function addTrialFlags(command: Command): void {
  command
    .option('--repeats <n>', 'trials of each case under each configuration (default: 3)')
    .option('--concurrency <n>', 'trials at once (default: 2)')
    .option('--sandbox', 'run every trial in the sandbox, and hide your checkout from it')
    .option('--max-cost <dollars>', `the cost of all trials (default: ${BUDGET_KEYS.cost.default})`)
    .option('--max-tokens <n>', `the tokens of all trials (default: ${BUDGET_KEYS.tokens.default})`)
    .option('--max-time <duration>', 'the time of the whole experiment (default: 24h)');
}
