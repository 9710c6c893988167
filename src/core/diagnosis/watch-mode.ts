// A command in watch mode waits for changes after its first run, and never exits.

import { posix } from 'node:path';
import type { CheckResult } from '../checks/result.ts';
import { findCheckScripts, type ReadBase } from '../protect/check-scripts.ts';
import { shellQuote } from '../shared/text.ts';
import { unconditionalMakefile, unconditionalScript } from './unconditional.ts';

interface Watcher {
  /** Matches the program's name and its arguments. */
  command: RegExp;
  /** What makes it run once, if that can be added to the end of the line. */
  once?: string;
  /** It runs once where the variable CI is set. */
  followsCi?: true;
}

const WATCHERS: readonly Watcher[] = [
  { command: /^jest\b.* --watchAll(=true)?( |$)/, once: '--watchAll=false' },
  { command: /^jest\b.* --watch(=true)?( |$)/, once: '--watch=false' },
  { command: /^(react-scripts|craco|react-app-rewired) test\b/, once: '--watchAll=false', followsCi: true },
  { command: /^vitest (watch|dev)\b|^vitest\b(?! run\b).* (--watch(=true)?|-w)( |$)/, once: '--run' },
  { command: /^(_?mocha|ava|tsc)\b.* (--watch|-w)( |$)/ },
  { command: /^(node|tsx|bun|deno)( -\S+| test)* --watch( |$)/ },
  { command: /^(nodemon|ptw|pytest-watch(er)?|watchexec|cargo watch|tsx watch|dotnet watch)( |$)/ },
  { command: /^pytest\b.* --looponfail\b|^gradlew?\b.* --continuous\b/ },
];
const SWITCHED_OFF =
  /--(watch|watchAll)[= ]false\b|--no-watch|(?<!node )--run\b|--exitcrash|\bCI=(?!false)|\btimeout\b/;
const WITHOUT_OPTION = 'Give --check the same command without its watch option.';
const WAITS_FOR_CHANGES = /Watch Usage|(waiting|watching) for (file )?changes|press h to show help/i;

/** Looks at the commands that the command line `run` is sure to start in `folder`, through package scripts and the like. */
export async function whyInWatchMode(
  run: string,
  folder: string,
  read: ReadBase,
  inCi: boolean,
): Promise<string | undefined> {
  const { texts } = await findCheckScripts([run], folder, read);
  if (texts.some((text) => SWITCHED_OFF.test(text))) return undefined;
  const unconditional = { script: unconditionalScript, makefile: unconditionalMakefile };
  const { commands } = await findCheckScripts([run], folder, read, [], unconditional);
  // A watcher whose output is read may well be ended by what reads it.
  for (const { words } of commands.filter(({ outputIsUsed }) => !outputIsUsed)) {
    const line = [posix.basename(words[0] ?? ''), ...words.slice(1)].join(' ');
    const watcher = WATCHERS.find(({ command, followsCi }) => command.test(line) && !(followsCi && inCi));
    if (watcher) return `\`${line}\` is in watch mode, and never exits. ${describeRemedy(run, watcher)}`;
  }
  return undefined;
}

function describeRemedy(run: string, { once }: Watcher): string {
  if (!once || /[;&|\n]/.test(run) || !/^(npm|pnpm|yarn|bun|npx)\b/.test(run)) return WITHOUT_OPTION;
  const separator = run.startsWith('npm ') && !run.includes(' -- ') ? ' --' : '';
  return `Use --check ${shellQuote(`${run}${separator} ${once}`)}.`;
}

/** For a watcher that pawl does not know by its command, and that has run into the timeout. */
export function whyTimedOut(lastLines: string): Pick<CheckResult, 'broken'> {
  return WAITS_FOR_CHANGES.test(lastLines) ? { broken: `It is in watch mode, and never exits. ${WITHOUT_OPTION}` } : {};
}
