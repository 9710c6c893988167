// Inspects a goal's commands in this checkout: which files are check scripts, and which must be hidden from the agent.

import fs from 'node:fs';
import path from 'node:path';
import { type Check, type Goal, holdoutAsCheck } from '../../core/goal/goal.ts';
import { commandsOf } from '../../core/goal/services.ts';
import type { CheckScripts } from '../../core/journal/check-scripts.ts';
import type { RunState } from '../../core/journal/state.ts';
import { appScripts, stepsWithImports } from '../../core/protect/browser.ts';
import { continuesAfterTests, findCheckScripts, type ReadBase } from '../../core/protect/check-scripts.ts';
import { testKind } from '../../core/protect/patterns.ts';
import { findServiceScripts } from '../../core/protect/services.ts';
import { InputError } from '../../core/shared/errors.ts';
import { isInside } from '../../core/shared/paths.ts';
import { allCommands } from '../../core/shared/shell.ts';
import { formatList, shellQuote } from '../../core/shared/text.ts';
import { type Env, which } from '../../process/which.ts';
import { gitIn } from '../../workspace/git/git.ts';
import { readObjects } from '../../workspace/git/objects.ts';
import type { Repository } from '../../workspace/git/repository.ts';

const SCRIPT_BYTES = 1_000_000;
/** A full path that is the value of a flag or a variable, or the file of an input redirection. */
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

/**
 * `holdoutFiles` are the goal and configuration files that define holdouts, relative to the root. With `base`, the run
 * starts from that commit and not from the checkout's files.
 */
export async function inspectChecks(
  repository: Repository,
  goal: Goal,
  folder: string,
  holdoutFiles: string[],
  base?: string,
): Promise<CheckInspection> {
  const { checkout } = repository;
  const read = baseReader(repository, base);
  const packages = await workspacePackages(repository, read);
  const holdouts = goal.holdouts.map(holdoutAsCheck);
  const findScripts = async (checks: Check[]): Promise<CheckScripts> => {
    const { scripts, makeTargets } = await findCheckScripts(checkCommands(checks), folder, read, packages);
    return { scripts: [...scripts, ...(await findStepFiles(checks, checkout, folder, read))], makeTargets };
  };
  const [ofChecks, ofHoldouts] = await Promise.all([findScripts(goal.checks), findScripts(holdouts)]);
  const ofServices = await findServiceScripts(goal.services ?? [], folder, read, packages);
  const named = (checks: Check[]): string[] =>
    checkCommands(checks).flatMap((line) => testsNamedIn(line, checkout, folder));
  const shared = [...ofChecks.scripts, ...ofServices.scripts, ...named(goal.checks)];
  const secret = [...holdoutFiles, ...ofHoldouts.scripts, ...named(holdouts)];
  const hidden = [...new Set(secret)].filter((file) => !file.startsWith('..') && !shared.includes(file));
  const committed = await readObjects(
    repository,
    hidden.map((file) => `${base ?? 'HEAD'}:${file}`),
  );
  const inHistory = hidden.filter((_, at) => committed[at] !== undefined);

  return {
    judges: {
      scripts: [...ofChecks.scripts, ...ofHoldouts.scripts, ...ofServices.scripts],
      makeTargets: [...ofChecks.makeTargets, ...ofHoldouts.makeTargets, ...ofServices.makeTargets],
      appScripts: appScripts([...goal.checks, ...holdouts]),
    },
    hidden,
    holdoutPaths: [
      ...holdoutFiles.map((file) => path.resolve(checkout, file)),
      ...holdoutOnlyPaths(goal, repository.env),
    ],
    checks: await Promise.all(
      goal.checks.map(async (check) => ({
        ...check,
        continuesAfterTests: !check.browser && (await continuesAfterTests(check.run, folder, read)),
      })),
    ),
    warnings: checkWarnings(goal.checks, checkout, inHistory),
  };
}

/** Reads files from `base`, or else from the checkout. A file that is too large for a script reads as empty. */
function baseReader(repository: Repository, base: string | undefined): ReadBase {
  const read: ReadBase = async (file) => {
    const inside = path.posix.normalize(file);
    if (base && !/^(\.\.?(\/|$)|\/)/.test(inside)) {
      const [committed] = await readObjects(repository, [`${base}:${inside}`]);
      if (committed !== undefined) return committed.length > SCRIPT_BYTES ? '' : committed;
    }
    const full = path.join(repository.checkout, file);
    const stat = tryStat(full);
    if (!stat?.isFile()) return undefined;
    return stat.size > SCRIPT_BYTES ? '' : fs.readFileSync(full, 'utf8');
  };
  // The checks of a long plan ask for the same few manifests hundreds of times.
  const cache = new Map<string, Promise<string | undefined>>();
  return (file: string): Promise<string | undefined> => {
    const text = cache.get(file) ?? read(file);
    cache.set(file, text);
    return text;
  };
}

function checkWarnings(checks: readonly Check[], checkout: string, committedHoldouts: string[]): string[] {
  const warnings: string[] = [];
  const usingCheckout = checks.find(({ run }) => namesFolder(run, checkout));
  if (usingCheckout) {
    warnings.push(
      `The check \`${usingCheckout.run}\` names your checkout, so it may not be testing the worktree. Use relative paths.`,
    );
  }
  if (committedHoldouts.length > 0) {
    warnings.push(
      `${formatList(committedHoldouts)} is kept out of the worktree, but it is committed, so an agent could read it from git. Keep holdouts uncommitted or outside the repository.`,
    );
  }
  return warnings;
}

/** Whether a command contains the folder's path, and not only a longer name that starts the same way. */
function namesFolder(command: string, folder: string): boolean {
  const textsAfter = command.split(folder).slice(1);
  return textsAfter.some((text) => /^($|[/\s'";&|)])/.test(text));
}

/** The commands of the checks, without those of browser checks, which only start the app. */
function checkCommands(checks: readonly Check[]): string[] {
  return checks.filter(({ browser }) => !browser).map(({ run }) => run);
}

/**
 * The repository's files that make up the steps of browser checks. A missing steps file is an error, because an agent
 * could otherwise write its own steps.
 */
async function findStepFiles(
  checks: readonly Check[],
  checkout: string,
  folder: string,
  read: ReadBase,
): Promise<string[]> {
  const files: string[] = [];
  for (const steps of checks.flatMap(({ browser }) => browser?.steps ?? [])) {
    const file = path.relative(checkout, path.resolve(checkout, folder, steps));
    if ((await read(file)) === undefined)
      throw new InputError(`browser.steps: there is no file ${path.resolve(checkout, folder, steps)}.`);
    if (!file.startsWith('../')) files.push(...(await stepsWithImports(file, folder, read)));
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

/**
 * The full paths that only the holdouts need: a holdout names the path, no check names it, and it is not an installed
 * program.
 */
function holdoutOnlyPaths({ holdouts, checks, services = [], agent, repair }: Goal, env: Env): string[] {
  const pathsIn = (lines: string[]): string[] =>
    lines
      .flatMap((line) => [...allCommands(line).flatMap(({ words }) => words), ...(line.match(PATH_AFTER_SIGN) ?? [])])
      .map((word) => word.replace(/^(~|\$HOME)(?=\/)/, () => env.HOME ?? '~').replace(/::.*|\/[^/]*\*.*/, ''))
      .filter((word) => path.isAbsolute(word) && !/^\/(usr|s?bin|etc|dev|proc|sys)\//.test(word));
  const wordsOf = ({ run, browser }: Check): string => (browser ? shellQuote(browser.steps ?? '') : run);
  const shared = pathsIn([
    ...checks.map(({ run }) => run),
    ...checks.map(wordsOf),
    ...services.flatMap(commandsOf),
    ...[agent, repair].map((spec) => spec.replace(/^(cmd|acp):/, '')),
  ]);
  const installed = (file: string): boolean => which(path.basename(file), env) === file;
  // Folders such as JAVA_HOME and XDG_CACHE_HOME. A holdout may name them, but the checks use them too.
  const tools = Object.entries(env).flatMap(([name, value]) => (value && TOOL_FOLDER.test(name) ? [value] : []));
  const needed = [env.HOME ?? '/', '/tmp', ...(env.PATH ?? '').split(path.delimiter), ...tools, ...shared];
  const own = (file: string): boolean =>
    Boolean(tryStat(file)) && !needed.some((each) => isInside(each, path.resolve(file)));
  return pathsIn(holdouts.map(holdoutAsCheck).map(wordsOf)).filter((file) => own(file) && !installed(file));
}

/** Ignores errors, because every word of a command is tried as a path, and most words are not paths. */
function tryStat(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file);
  } catch {
    return undefined;
  }
}

/**
 * The test files that a command names. If the command names a file or folder whose name suggests a holdout, also that
 * file or the folder's files.
 */
function testsNamedIn(line: string, checkout: string, folder: string): string[] {
  const words = allCommands(line).flatMap((command) => command.words);
  return words
    .map((word) => path.relative(checkout, path.resolve(checkout, folder, word.replace(/::.*|\/[^/]*\*.*/, ''))))
    .flatMap((file) => {
      const stat = tryStat(path.join(checkout, file));
      const looksLikeHoldout = HOLDOUT_NAME.test(file) && !file.startsWith('..');
      if (stat?.isFile()) return looksLikeHoldout || testKind(file) === 'test' ? [file] : [];
      if (!stat?.isDirectory() || !looksLikeHoldout) return [];
      const below = fs.readdirSync(path.join(checkout, file), { recursive: true, encoding: 'utf8' });
      return below.map((name) => path.join(file, name)).filter((name) => tryStat(path.join(checkout, name))?.isFile());
    });
}

/** The check scripts and make targets of the features' checks, in the code of `commit`. */
export async function checkScriptsOfFeatures(
  repository: Repository,
  state: RunState,
  checks: Check[],
  commit: string,
): Promise<CheckScripts> {
  const goal = { ...state.spec.goal, checks, holdouts: [] };
  const inspection = await inspectChecks(repository, goal, state.spec.origin.folder, [], commit);
  return inspection.judges;
}
