// The commands that learn from past runs.
import type { Command } from 'commander';
import { addFlags, type Flag, flagsFor, type Options } from './flags.ts';

type Declare = (usage: string, summary: string, parent?: Command) => Command;

const SET: Flag = ['--set <name>', '', 'the set of cases (default: default)'];
const TRIALS: Flag[] = [
  ['--repeats <n>', '', 'trials of each case under each configuration (default: 3)'],
  ['--concurrency <n>', '', 'trials at once (default: 2)'],
  ['--sandbox', '', 'confine every trial, and hide your checkout from it'],
  ['--max-cost <dollars>', '', 'the cost of all trials (default: 20)'],
  ['--max-tokens <n>', '', 'the tokens of all trials (default: 5M)'],
  ['--max-time <duration>', '', 'the time of the whole (default: 24h)'],
];

export function addLearningCommands(command: Declare): void {
  command('insights', 'what runs achieve and cost, and what goes wrong in them')
    .option('--since <when>', 'a duration such as 7d, or a date (default: all runs)')
    .option('--until <when>', 'the same, for the end; a date includes its day')
    .option('--period <day|week|month>', 'the steps of the table over time (default: to fit)')
    .option('--loop <name>', 'only the runs of this loop')
    .option('--here', 'only those of this checkout')
    .option('--markdown', 'the weekly review: the last 7 days, beside the 7 before')
    .action(async (options: Options) => (await import('./commands/learning/insights.ts')).insights(options));
  command('cost [name]', 'what a loop, or each, will likely spend in a day, and at worst').action(
    async (name: string | undefined, options: Options) =>
      (await import('./commands/loops/cost.ts')).cost(name, options),
  );
  addLessonCommands(command);
  addExperimentCommands(command);
  const audit = command('audit', 'judge how ready this repository is, by running its checks against planted faults')
    .option('--faults <n>', 'faults to plant (default: 8)')
    .option('--max-time <duration>', 'plant no more faults after this long (default: 10m)')
    .option('--live', 'also run the live checks, with no wait and no retry')
    .action(async (options: Options) => (await import('./commands/learning/audit.ts')).audit(options));
  addFlags(audit, [
    ['--check <command>', 'checks', 'judge this, and not the configured or usual checks …'],
    ['--check-timeout <duration>', 'checkTimeout', 'the longest check (default: 15m)'],
    ['--setup <command>', 'setup', 'prepares the worktree'],
    ['--sandbox', 'sandbox', 'confine every command'],
  ]);
}

// A parent reads --json wherever it stands, so its subcommands ask for the options of both.

function addLessonCommands(command: Declare): void {
  const load = (): Promise<typeof import('./commands/learning/lessons.ts')> => import('./commands/learning/lessons.ts');
  const lessons = command('lessons', 'list what agents are told from earlier runs, and what is proposed');
  command('list', 'the accepted lessons and the proposed ones (the default)', lessons).action(
    async (_, self: Command) => (await load()).list(self.optsWithGlobals()),
  );
  command('accept <ids...>', 'add proposed lessons to .pawl/lessons.md', lessons)
    .option('--text <text>', 'in your own words, with any [when: TEXT] and [loop: NAME] tags')
    .action(async (ids: string[], _, self: Command) => (await load()).decide(true, ids, self.optsWithGlobals()));
  command('dismiss <ids...>', 'never propose these again', lessons).action(async (ids: string[], _, self: Command) =>
    (await load()).decide(false, ids, self.optsWithGlobals()),
  );
  lessons.action(async (options: Options) => (await load()).list(options));
}

function addExperimentCommands(command: Declare): void {
  const load = (): Promise<typeof import('./commands/learning/eval-tune.ts')> =>
    import('./commands/learning/eval-tune.ts');
  const evals = command('eval', 'save past runs as cases, and replay them under two configurations')
    .addHelpText('after', '\nExample:\n  pawl eval save k3f9 b2x7\n  pawl eval run --agent codex')
    .action(async (options: Options) => (await load()).list(options));
  addFlags(command('save <ids...>', 'save runs as cases', evals), [SET]).action(
    async (ids: string[], _, self: Command) => (await load()).save(ids, self.optsWithGlobals()),
  );
  command('list', 'list the cases of this repository (the default)', evals)
    .option('--set <name>', 'only this set')
    .action(async (_, self: Command) => (await load()).list(self.optsWithGlobals()));
  addFlags(command('remove <ids...>', 'take cases out of a set', evals), [SET]).action(
    async (ids: string[], _, self: Command) => (await load()).remove(ids, self.optsWithGlobals()),
  );
  const run = addFlags(command('run', 'replay a set under a baseline and a candidate', evals), [SET, ...TRIALS])
    .option('--baseline <file>', 'the first configuration (default: each case as it ran)')
    .optionsGroup('The candidate:')
    .option('--candidate <file>', 'a YAML file with agent, repair, guidance, lessons, skills, context or budget')
    .option('--lessons [file]', 'with today’s lessons, or those of this file')
    .option('--no-lessons', 'with none')
    .action(async (_, self: Command) => (await load()).run(self.optsWithGlobals()));
  addFlags(
    run,
    flagsFor(/^(agent|repair|guidance|skills|context|budget\.(turns|patience))$/).map(([flag, key, help]) => [
      flag,
      key,
      help.replace(/ \(.*/, ''),
    ]),
  );

  const tune = command(
    'tune [text]',
    'let an agent propose a change, and offer it if it wins on cases that it did not see',
  )
    .option('--loop <name>', 'improve this loop (default: .pawl/config.yaml, by the runs of no loop)')
    .option('--agent <spec>', 'the proposer (default: the builder)')
    .option('--set <name>', 'judge by these saved cases (default: by recent runs)')
    .option('--cases <n>', 'the most cases to judge by (default: 8)')
    .action(async (text: string | undefined, options: Options) => (await load()).tune(text, options));
  addFlags(tune, [['--try <spec>', '', 'another agent that a ladder may have …'], ...TRIALS]);
}
