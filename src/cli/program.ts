// The commands and their flags. Each command's code is loaded only when it runs, so that help is instant.
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addFlags, BUDGET_FLAGS, flagsFor, GOAL_FLAGS, type Options } from './flags.ts';
import { addLearningCommands } from './learning-commands.ts';

const EXAMPLE = `
Example:
  pawl goal "Make the parser tests pass" --check "npm test"`;

const EXIT_CODES = `
Exit codes: 0 met, 1 not met, 2 bad input, 3 needs a person, 130 stopped.`;

/** The keys of a goal that mean something to a run that only reports. */
const QUICK_KEYS =
  /^(checks|constraints|agent|skills|context|env|expose|unconfined|sandbox|setup|budget\.(time|tokens|cost)|turnTimeout)$/;

/** Commands that start or end work, or write outside a worktree. The others that decide for a person refuse by themselves. */
const FOR_A_PERSON = /^(goal|stop|apply|fire|tick|serve|every|cancel|pause|gc|demo|tune|worker)$/;

/** Commands that drive runs whose contract is not on their command line. */
const DRIVING = /^(resume|approve|fire|tick|serve|worker|demo|tune|audit|run)$/;

export function program(): Command {
  const pawl = new Command('pawl')
    .description('Drives a coding agent until checks that pawl runs itself say that a goal is met.')
    .version(manifest.version)
    .addHelpText('after', EXAMPLE)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, 'pawl: ')) })
    .hook('preAction', async (_, given: Command) => {
      // As a variable it also reaches the processes that this one starts for its runs.
      if (DRIVING.test(given.name()) && given.opts().unconfined) process.env.PAWL_UNCONFINED = '1';
      if (FOR_A_PERSON.test(given.name()))
        await (await import('./commands/require-user.ts')).requirePersonFor(given.name());
    })
    .exitOverride();
  const command = (usage: string, summary: string, parent = pawl): Command => {
    const added = parent
      .command(usage)
      .description(summary)
      .option('--json', 'print one JSON value on stdout')
      .showHelpAfterError(
        `For its flags: ${parent === pawl ? 'pawl' : `pawl ${parent.name()}`} ${usage.split(' ')[0]} --help`,
      );
    return DRIVING.test(added.name()) ? added.option('--unconfined', 'turn the default confinement off') : added;
  };
  const pursue = (): Promise<typeof import('./commands/runs/goal.ts')> => import('./commands/runs/goal.ts');
  const inspect = (): Promise<typeof import('./commands/runs/show.ts')> => import('./commands/runs/show.ts');

  const goal = command('goal [text]', 'pursue a goal, in a worktree and on a branch of its own')
    .option('--file <path>', 'a goal file: keys in front matter, the text below')
    .option('--issue <number>', 'take the goal from this issue on GitHub')
    .option('--open-pr', 'open a pull request for proven work')
    .option('--queue', 'only put it in To do; pawl resume starts it')
    .option('--fleet', 'hand it to the workers, and follow it')
    .option('--send-uncommitted', 'with --fleet: push your uncommitted work to origin too')
    .option('--detach', 'with --fleet: do not follow it')
    .option('-y, --yes', 'ask nothing after the baseline')
    .allowExcessArguments()
    .addHelpText('after', `${EXAMPLE}\n${EXIT_CODES}`)
    .action(async (_, options: Options, { args }: Command) => (await pursue()).goal(args, options));
  for (const [group, flags] of Object.entries(GOAL_FLAGS)) addFlags(goal.optionsGroup(group), flags);

  command('runs', 'list runs, newest first')
    .option('--here', 'only those of this checkout')
    .option('--loop <name>', 'only those of this loop')
    .option('--children', 'also candidates, features and children')
    .option('--limit <n>', 'at most this many (default: 20, or 200 with --json)')
    .option('--all', 'with no limit')
    .action(async (options: Options) => (await inspect()).runs(options));
  command('show <id>', 'show a run: its turns, its failures and its proof').action(
    async (id: string, options: Options) => (await inspect()).show(id, options),
  );
  command('logs <id>', 'print what the agents and the checks printed')
    .option('-f, --follow', 'go on until the run ends')
    .option('--turn <n>', 'only this turn')
    .option('--prompts', 'with the prompts')
    .action(async (id: string, options: Options) => (await inspect()).logs(id, options));
  command('diff <id>', 'print the change')
    .option('--turn <n>', 'as it stood after this turn (default: the best)')
    .option('--only', 'what that turn did, and not all the work up to it')
    .option('--stat', 'only the files and their line counts')
    .action(async (id: string, options: Options) => (await import('./commands/runs/diff-apply.ts')).diff(id, options));
  command('apply <id>', 'bring the change into your checkout, unstaged')
    .option('--turn <n>', 'as it stood after this turn (default: the best)')
    .action(async (id: string, options: Options) => (await import('./commands/runs/diff-apply.ts')).apply(id, options));
  command('stop <id>', 'stop a run and keep its work').action(async (id: string, options: Options) =>
    (await pursue()).stop(id, options),
  );
  const resume = command('resume <id>', 'go on with a run that ended unmet, was interrupted or is queued')
    .option('--note <text>', 'an answer or a hint for the next turns')
    .addHelpText('after', EXIT_CODES)
    .action(async (id: string, options: Options) => (await pursue()).resume(id, options));
  addFlags(resume, flagsFor(/^env$/));
  addFlags(
    resume.optionsGroup('Budget (new totals for the whole run):'),
    BUDGET_FLAGS.map(([flag, key, help]) => [flag, key, help.replace(/ \(.*/, '')]),
  );
  command('approve <id>', 'accept the work and the actions that a run waits on, or a loop’s result')
    .option('--seen <time>', 'only if the run’s updatedAt is still this')
    .action(async (id: string, options: Options) => (await pursue()).approve(id, options));
  command('reject <id>', 'turn down what a run waits on, or a result')
    .option('--reason <text>', 'why, for the record')
    .action(async (id: string, options: Options) => (await pursue()).reject(id, options));
  const steer = (): Promise<typeof import('./commands/runs/steer.ts')> => import('./commands/runs/steer.ts');
  command('note <id> <text>', 'send a note to every later turn of a run that is going on').action(
    async (id: string, text: string, options: Options) => (await steer()).note(id, text, options),
  );
  command('takeover <id>', 'pause a run and open its agent in its worktree; pawl resume goes on')
    .option('--shell', 'open a shell, and not the agent')
    .action(async (id: string, options: Options) => (await steer()).takeover(id, options));
  command('plan <id>', 'read or change a run’s plan')
    .option('--edit', 'open it in $EDITOR')
    .option('--set <file>', 'replace it with a YAML or JSON file, or - for stdin')
    .action(async (id: string, options: Options) => (await steer()).plan(id, options));
  addLoopCommands(command);
  addLearningCommands(command);
  addFleetCommands(command);
  command('mcp', 'serve pawl’s tools to a coding agent, on stdio').action(async () =>
    (await import('./commands/mcp.ts')).mcp(),
  );
  command('gc', 'free the space of idle worktrees and old logs')
    .option('--older-than <duration>', 'the age at which logs go, and in a fleet checkpoints on origin', '14d')
    .option('--results', 'in a fleet, also remove old results that are only on origin')
    .option('--dry-run', 'only say what would go')
    .action(async (options: Options) => (await import('./commands/gc.ts')).gc(options));
  command('doctor', 'check that everything pawl needs is in order').action(async (options: Options) =>
    (await import('./commands/doctor.ts')).doctor(options),
  );
  command('demo', 'watch a run on a small sample repository')
    .option('--board', 'the board, with scripted agents at work')
    .option('--babysitter', 'a loop takes a red pull request to green, on a simulated GitHub')
    .option('--agent <spec>', 'a real agent in place of the scripted one')
    .action(async (options: Options) => (await import('./commands/demo.ts')).demo(options));
  return pawl;
}

function addLoopCommands(command: (usage: string, summary: string) => Command): void {
  const loops = (): Promise<typeof import('./commands/loops/loops.ts')> => import('./commands/loops/loops.ts');
  const fire = (): Promise<typeof import('./commands/loops/fire.ts')> => import('./commands/loops/fire.ts');
  command('init [pattern]', 'add a ready-made loop, or the service that keeps loops going')
    .option('--pattern <name>', 'the same as the argument; --list names them (default: daily-triage)')
    .option('--check <command>', 'the test command (default: the project’s own)')
    .option('--agent <spec>', 'the agent (default: the first on PATH)')
    .option('--branch <name>', 'the main branch (default: that of origin)')
    .option('--url <address>', 'for deploy-verifier: the endpoint to check')
    .option('--contains <text>', 'for deploy-verifier: text that its answer must hold')
    .option('--slack <channel>', 'for feedback-clusters: the id of a channel to read too')
    .option('--no-sandbox', 'let a loop that edits on outside people’s text do without the sandbox')
    .option('-y, --yes', 'ask nothing')
    .option('--list', 'list the patterns')
    .option('--service <systemd|launchd|actions>', 'write a unit for Linux or macOS, or a workflow for GitHub Actions')
    .option('--print', 'print the file, and write nothing')
    .option('--force', 'write over a file that is there')
    .addHelpText('after', '\nExample:\n  pawl init pr-babysitter')
    .action(async (pattern: string | undefined, options: Options) =>
      (await import('./commands/loops/init.ts')).init(pattern, options),
    );
  command('loops [name]', 'list the loops with their records, or show one').action(
    async (name: string | undefined, options: Options) => (await loops()).loops(name, options),
  );
  command('fire <name>', 'fire a loop once, now').action(async (name: string, options: Options) =>
    (await fire()).fire(name, options),
  );
  command('tick', 'fire whatever is due, then exit').action(async (options: Options) => (await fire()).tick(options));
  command('serve', 'show the board, keep the loops going, and answer their webhooks')
    .option('--port <n>', 'the port, or 0 for any (default: 7295, or the next free)')
    .option('--host <address>', 'where to listen', '127.0.0.1')
    .option('--public-url <address>', 'where a proxy shows it, such as https://pawl.example.com')
    .option('--revoke', 'make the tokens of earlier starts worthless')
    .action(async (options: Options) => (await import('./commands/serve.ts')).serve(options));
  const every = command('every <interval> [text]', 'make a quick loop that reports, and expires after seven days')
    .option('--name <name>', 'its name (default: from the text)')
    .option('--source <command>', 'prints its items (default: each fire is one)')
    .option('--expires <when>', 'a duration or a date (default: 7d)')
    .option('--daily-tokens <n>', 'tokens a day (default: 1M)')
    .option('--daily-cost <dollars>', 'dollars a day (default: 20, and no cap under a subscription)')
    .allowExcessArguments()
    .addHelpText('after', '\nExample:\n  pawl every 30m "Tell me if the build is red"')
    .action(async (interval: string, _, options: Options, { args }: Command) =>
      (await loops()).every(interval, args.slice(1), options),
    );
  addFlags(every.optionsGroup('For each run:'), flagsFor(QUICK_KEYS));
  command('cancel <name>', 'end a quick loop').action(async (name: string, options: Options) =>
    (await loops()).cancel(name, options),
  );
  command('pause [name]', 'let a loop, or every loop, start nothing')
    .option('--stop', 'also stop the runs that are going on, until the pause ends')
    .action(async (name: string | undefined, options: Options) => (await loops()).pause(name, options));
  command('unpause [name]', 'end a pause, and give a loop back a level that it lost').action(
    async (name: string | undefined, options: Options) => (await loops()).unpause(name, options),
  );
  command('memory <name>', 'read or change what a loop remembers')
    .option('--add <text>', 'add a note that every run gets')
    .option('--edit', 'open it in $EDITOR')
    .option('--set <file>', 'replace it with a file, or - for stdin')
    .option('--clear', 'empty it')
    .action(async (name: string, options: Options) => (await loops()).memory(name, options));
}

function addFleetCommands(command: (usage: string, summary: string, parent?: Command) => Command): void {
  const load = (): Promise<typeof import('./commands/fleet.ts')> => import('./commands/fleet.ts');
  const worker = command('worker', 'join the fleet that PAWL_TEMPORAL_ADDRESS and PAWL_DATABASE_URL name')
    .option('--runs <n>', 'runs that it takes at once (default: 4)')
    .option('--name <name>', 'its name (default: the machine’s)')
    .option('--drain <duration>', 'after SIGTERM, how long the steps in hand may go on (default: 5m)')
    .action(async (options: Options) => (await load()).worker(options));
  addFlags(worker, [['--agent <cli>', '', 'offer only this CLI (default: all on PATH) …']]);
  const fleet = command('fleet', 'list the workers, and the repositories whose loops they keep going').action(
    async (options: Options) => (await load()).status(options),
  );
  command('add', 'have the fleet keep this repository’s loops going', fleet).action(async (_, self: Command) =>
    (await load()).register(true, self.optsWithGlobals()),
  );
  command('remove', 'have it fire them no more', fleet).action(async (_, self: Command) =>
    (await load()).register(false, self.optsWithGlobals()),
  );
}
