// What a goal's commands mean in this checkout: which files judge, and which must be kept from the agent.

import fs from 'node:fs';
import path from 'node:path';
import { type Check, type Goal, holdoutAsCheck } from '../../core/goal/goal.ts';
import type { CheckScripts } from '../../core/journal/events.ts';
import type { RunState } from '../../core/journal/state.ts';
import { appScripts, filesOfSteps } from '../../core/protect/browser.ts';
import { continuesAfterTests, findCheckScripts, type ReadBase } from '../../core/protect/check-scripts.ts';
import { testKind } from '../../core/protect/patterns.ts';
import { InputError } from '../../core/shared/errors.ts';
import { isInside } from '../../core/shared/paths.ts';
import { simpleCommands } from '../../core/shared/shell.ts';
import { listOf, shellQuote } from '../../core/shared/text.ts';
import { type Env, which } from '../../process/which.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { readObjects } from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';

const SCRIPT_BYTES = 1_000_000;
/** The value of a flag or a variable, or the file of a redirection for input. */
const PATH_AFTER_SIGN = /(?<=(?:=|<\s?)["']?)(?:\/|~\/|\$HOME\/)[^\s"';&|)]+/g;
const TOOL_FOLDER = /(HOME|ROOT|PREFIX|CACHE|CACHE_DIR)$|^(GOPATH|VIRTUAL_ENV)$/;
const HOLDOUT_NAME = /hold-?out|hidden|held/i;

export interface CheckInspection {
  judges: CheckScripts;
  hidden: string[];
  holdoutPaths: string[];
  checks: Check[];
  warnings: string[];
}

/** `holdoutFiles` are the goal and configuration files that define holdouts, relative to the root. With `base`, the run starts from that commit and not from the checkout's files. */
export async function inspectChecks(
  repository: Repository,
  goal: Goal,
  folder: string,
  holdoutFiles: string[],
  base?: string,
): Promise<CheckInspection> {
  const { checkout } = repository;
  const texts = new Map<string, Promise<string | undefined>>();
  // The checks of a long plan ask for the same few manifests hundreds of times.
  const read: ReadBase = (file) =>
    texts.get(file) ?? (texts.set(file, readOnce(file)).get(file) as ReturnType<ReadBase>);
  const readOnce: ReadBase = async (file) => {
    const inside = path.posix.normalize(file);
    const [committed] =
      base && !/^(\.\.?(\/|$)|\/)/.test(inside) ? await readObjects(repository, [`${base}:${inside}`]) : [];
    if (committed !== undefined) return committed.length > SCRIPT_BYTES ? '' : committed;
    const stat = statOf(path.join(checkout, file));
    if (!stat?.isFile()) return undefined;
    return stat.size > SCRIPT_BYTES ? '' : fs.readFileSync(path.join(checkout, file), 'utf8');
  };
  const commands = goal.checks.map(({ run }) => run);
  const packages = await workspacePackages(repository, read);
  const holdouts = goal.holdouts.map(holdoutAsCheck);
  const judgesOf = async (checks: Check[]): Promise<CheckScripts> => {
    const { scripts, makeTargets } = await findCheckScripts(judgingCommands(checks), folder, read, packages);
    return { scripts: [...scripts, ...(await stepsOf(checks, checkout, folder, read))], makeTargets };
  };
  const [ofChecks, ofHoldouts] = await Promise.all([judgesOf(goal.checks), judgesOf(holdouts)]);
  const named = (checks: Check[]): string[] =>
    judgingCommands(checks).flatMap((line) => testsNamedIn(line, checkout, folder));
  const shared = [...ofChecks.scripts, ...named(goal.checks)];
  const secret = [...holdoutFiles, ...ofHoldouts.scripts, ...named(holdouts)];
  const hidden = [...new Set(secret)].filter((file) => !file.startsWith('..') && !shared.includes(file));
  const committed = await readObjects(
    repository,
    hidden.map((file) => `${base ?? 'HEAD'}:${file}`),
  );
  const inHistory = hidden.filter((_, at) => committed[at] !== undefined);

  const reachingBack = commands.filter((command) =>
    command
      .split(checkout)
      .slice(1)
      .some((after) => /^($|[/\s'";&|)])/.test(after)),
  );
  const piped = judgingCommands(goal.checks).find(
    (command) => /[^|]\|&? *(tail|head|tee|cat)\b[^|;&]*$/.test(command) && !command.includes('pipefail'),
  );
  const warnings = [
    piped !== undefined &&
      `The check \`${piped}\` ends in a pipe, which hides its exit code. Drop that end: pawl cuts long output down by itself.`,
    reachingBack.length > 0 &&
      `The check \`${reachingBack[0]}\` names your checkout, so it may not be testing the worktree. Use relative paths.`,
    inHistory.length > 0 &&
      `${listOf(inHistory)} is kept out of the worktree, but it is committed, so an agent could read it from git. Keep holdouts uncommitted or outside the repository.`,
  ];
  return {
    judges: {
      scripts: [...ofChecks.scripts, ...ofHoldouts.scripts],
      makeTargets: [...ofChecks.makeTargets, ...ofHoldouts.makeTargets],
      appScripts: appScripts([...goal.checks, ...holdouts]),
    },
    hidden,
    holdoutPaths: [
      ...holdoutFiles.map((file) => path.resolve(checkout, file)),
      ...ownPathsOfHoldouts(goal, repository.env),
    ],
    checks: await Promise.all(
      goal.checks.map(async (check) => ({
        ...check,
        continuesAfterTests: !check.browser && (await continuesAfterTests(check.run, folder, read)),
      })),
    ),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

/** The command of a browser check only starts the app. */
function judgingCommands(checks: readonly Check[]): string[] {
  return checks.filter(({ browser }) => !browser).map(({ run }) => run);
}

/** The repository's files that the steps of browser checks consist of. Steps that are not there would be an agent's to write. */
async function stepsOf(checks: readonly Check[], checkout: string, folder: string, read: ReadBase): Promise<string[]> {
  const files: string[] = [];
  for (const steps of checks.flatMap(({ browser }) => browser?.steps ?? [])) {
    const file = path.relative(checkout, path.resolve(checkout, folder, steps));
    if ((await read(file)) === undefined)
      throw new InputError(`browser.steps: there is no file ${path.resolve(checkout, folder, steps)}.`);
    if (!file.startsWith('../')) files.push(...(await filesOfSteps(file, folder, read)));
    else if (!path.isAbsolute(steps))
      throw new InputError(`browser.steps: ${steps} is outside the repository, so give its full path.`);
  }
  return files;
}

async function workspacePackages({ checkout, env }: Repository, read: ReadBase): Promise<string[]> {
  const isWorkspace =
    (await read('pnpm-workspace.yaml')) !== undefined || (await read('package.json'))?.includes('"workspaces"');
  const manifests = isWorkspace ? await gitIn(checkout, env).list(['ls-files', '-z', '--', '*/package.json']) : [];
  return manifests.map((file) => path.dirname(file));
}

/** What the holdouts name by its full path, and nothing else needs: no check names it, and it is no installed program. */
function ownPathsOfHoldouts({ holdouts, checks, agent, repair }: Goal, env: Env): string[] {
  const pathsIn = (lines: string[]): string[] =>
    lines
      .flatMap((line) => [
        ...simpleCommands(line).flatMap(({ words }) => words),
        ...(line.match(PATH_AFTER_SIGN) ?? []),
      ])
      .map((word) => word.replace(/^(~|\$HOME)(?=\/)/, () => env.HOME ?? '~').replace(/::.*|\/[^/]*\*.*/, ''))
      .filter((word) => path.isAbsolute(word) && !/^\/(usr|s?bin|etc|dev|proc|sys)\//.test(word));
  const wordsOf = ({ run, browser }: Check): string => (browser ? shellQuote(browser.steps ?? '') : run);
  const shared = pathsIn([
    ...checks.map(({ run }) => run),
    ...checks.map(wordsOf),
    ...[agent, repair].map((spec) => spec.replace(/^(cmd|acp):/, '')),
  ]);
  const installed = (file: string): boolean => which(path.basename(file), env) === file;
  // Such as JAVA_HOME and XDG_CACHE_HOME, which a holdout may set to what the checks use too.
  const tools = Object.entries(env).flatMap(([name, value]) => (TOOL_FOLDER.test(name) && value) || []);
  const needed = [env.HOME ?? '/', '/tmp', ...(env.PATH ?? '').split(path.delimiter), ...tools, ...shared];
  const own = (file: string): boolean =>
    Boolean(statOf(file)) && !needed.some((each) => isInside(each, path.resolve(file)));
  return pathsIn(holdouts.map(holdoutAsCheck).map(wordsOf)).filter((file) => own(file) && !installed(file));
}

/** Any word of a command may be tried as a path, and most are none. */
function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

/** The test files that a command names, and the files of a folder that it names and that is called a holdout's. */
function testsNamedIn(line: string, checkout: string, folder: string): string[] {
  const words = simpleCommands(line).flatMap((command) => command.words);
  return words
    .map((word) => path.relative(checkout, path.resolve(checkout, folder, word.replace(/::.*|\/[^/]*\*.*/, ''))))
    .flatMap((file) => {
      const stat = statOf(path.join(checkout, file));
      const calledSo = HOLDOUT_NAME.test(file) && !file.startsWith('..');
      if (stat?.isFile()) return calledSo || testKind(file) === 'test' ? [file] : [];
      const below =
        stat?.isDirectory() && calledSo
          ? fs.readdirSync(path.join(checkout, file), { recursive: true, encoding: 'utf8' })
          : [];
      return below.map((name) => path.join(file, name)).filter((name) => statOf(path.join(checkout, name))?.isFile());
    });
}

/** The scripts and make targets that features' checks run as their judges, in the code of `commit`. */
export async function checkScriptsOfFeatures(
  repository: Repository,
  state: RunState,
  checks: Check[],
  commit: string,
): Promise<CheckScripts> {
  return (
    await inspectChecks(repository, { ...state.spec.goal, checks, holdouts: [] }, state.spec.origin.folder, [], commit)
  ).judges;
}
