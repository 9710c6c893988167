// Keeps a pipe from hiding a failure: in a check's command line, and in the package scripts, shell scripts and Makefiles
// that it runs.
import fs from 'node:fs';
import path from 'node:path';
import { makefileWithPipeFailures } from '../core/checks/make-pipes.ts';
import { FAILURE_MARK, scriptWithPipeFailures, withPipeFailures } from '../core/checks/pipes.ts';
import { mayComplainAbout } from '../core/checks/rewritten-files.ts';
import { type FoundScripts, findCheckScripts } from '../core/protect/check-scripts.ts';
import { readJson } from '../core/protect/formats/manifests.ts';
import { isShell } from '../core/protect/script-files.ts';
import { shellQuote } from '../core/shared/text.ts';
import type { Env } from '../process/which.ts';
import { readOwnText } from './own-files.ts';
import type { CheckContext } from './read-check.ts';

const PACKAGE_MANAGER = /\b(npm|pnpm|yarn)\b/;

export interface ExposedCheck {
  command: string;
  /** The variables to add. */
  env: Env;
  /** A line of the check's output. */
  line(text: string): void;
  /** Whether the rewriting may be why the check failed: its output names a rewritten file, and no pipe in one has failed. */
  suspectsRewrites(): boolean;
  /** Puts back the files that were rewritten. */
  restore(): void;
}

interface Rewrite {
  file: string;
  before: string;
  after: string;
}

/** Scripts and Makefiles are rewritten in place while the check runs, because they find their neighbours by their path. */
export async function exposePipeFailures(check: CheckContext): Promise<ExposedCheck> {
  const { command, root, cwd } = check;
  const read = async (file: string): Promise<string | undefined> => readOwnText(root, file);
  const found = await findCheckScripts([command], path.relative(root, cwd), read);
  const reached = found.packageFolders.map((folder) => path.join(root, folder));
  const folders = [...new Set([...(PACKAGE_MANAGER.test(command) ? [cwd] : []), ...reached])];
  // One script may start any other, as with npm-run-all.
  const packageScripts = folders.flatMap((folder) => Object.values(readPackageScripts(folder)));
  const piped = packageScripts.filter((script) => withPipeFailures(script) !== script);
  const env = piped.length > 0 ? { npm_config_script_shell: writeScriptShell(piped, folders, check) } : {};
  const rewrites = check.withoutRewrites ? [] : findRewrites(root, found);
  const files = rewrites.map(({ file }) => file);
  const mark = path.join(check.scratch, 'pipe-failure');
  let isFileNamed = false;
  for (const { file, before, after } of rewrites) replaceText(root, file, before, after);
  return {
    command: hideFromGit(
      withPipeFailures(command),
      files.map((file) => path.join(root, file)),
    ),
    env: files.length > 0 ? { ...env, [FAILURE_MARK]: mark } : env,
    line(text: string): void {
      isFileNamed ||= mayComplainAbout(files, text);
    },
    suspectsRewrites: (): boolean => isFileNamed && !fs.existsSync(mark),
    restore(): void {
      for (const { file, before, after } of rewrites) replaceText(root, file, after, before);
    },
  };
}

function findRewrites(root: string, { scripts, makefiles, makeTargets }: FoundScripts): Rewrite[] {
  return [...scripts, ...makefiles].flatMap((file) => {
    const before = readOwnText(root, file);
    if (before === undefined || !(makefiles.includes(file) || isShell(file, before))) return [];
    const after = makefiles.includes(file)
      ? makefileWithPipeFailures(before, makeTargets)
      : scriptWithPipeFailures(before);
    return after === before ? [] : { file, before, after };
  });
}

/** Keeps the file's times, so that make rebuilds nothing because of it. A file that the check has changed is left alone. */
function replaceText(root: string, file: string, from: string, to: string): void {
  if (readOwnText(root, file) !== from) return;
  const full = path.join(root, file);
  const { atime, mtime } = fs.statSync(full);
  fs.writeFileSync(full, to);
  fs.utimesSync(full, atime, mtime);
}

/** A check may ask git whether the files are clean, as `git diff --exit-code` does. */
function hideFromGit(command: string, files: readonly string[]): string {
  if (files.length === 0) return command;
  const mark = (flag: string): string => `git update-index ${flag} ${files.map(shellQuote).join(' ')} 2> /dev/null`;
  const unmark = `trap ${shellQuote(mark('--no-assume-unchanged'))} EXIT`;
  return `${mark('--assume-unchanged')}; ${unmark}; (eval ${shellQuote(command)})`;
}

export function readPackageScripts(folder: string): Record<string, string> {
  try {
    const { scripts = {} } = readJson(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const entries = Object.entries(Object(scripts));
    return Object.fromEntries(entries.flatMap(([name, line]) => (typeof line === 'string' ? [[name, line]] : [])));
  } catch {
    // The package manager reports a missing or broken manifest itself.
    return {};
  }
}

/** A shell for the package manager, which calls it with `-c SCRIPT`. */
function writeScriptShell(scripts: readonly string[], folders: readonly string[], check: CheckContext): string {
  const cases = scripts.map((script) => `  ${shellQuote(script)}) set -- -c ${shellQuote(withPipeFailures(script))};;`);
  const file = path.join(check.scratch, 'script-shell');
  fs.writeFileSync(
    file,
    ['#!/bin/sh', 'case $2 in', ...cases, 'esac', `exec ${shellQuote(usualShell(folders, check))} "$@"\n`].join('\n'),
    { mode: 0o755 },
  );
  return file;
}

function usualShell(folders: readonly string[], { root, env }: CheckContext): string {
  const files = [...folders, root, env.HOME ?? root].map((folder) => path.join(folder, '.npmrc')).filter(fs.existsSync);
  const configured = files.map((file) => /^script-shell *= *"?([^"\r\n]+)/m.exec(fs.readFileSync(file, 'utf8'))?.[1]);
  return configured.find(Boolean)?.trim() ?? 'sh';
}
