// Finds a command's stage, and whether an audit may run the command without being asked to.

import { posix } from 'node:path';
import type { Check, Stage } from '../../goal/goal.ts';
import { allCommands, packageScript, simpleCommands } from '../../shared/shell.ts';
import { shellQuote } from '../../shared/text.ts';

/** The names of package scripts and make targets that are static checks. */
export const STATIC_TASK = /^(lint|type-?check|check[-:]types|types|tsc|vet|(format|fmt)[-:]check)$/;
const STATIC_PROGRAM =
  /^(python[\d.]* -m )?(eslint|tsc|biome|oxlint|prettier|ruff|mypy|pyright|flake8|pylint|pyflakes|black|compileall|py_compile|shellcheck|rubocop|golangci-lint|staticcheck|go (vet|build)|cargo (check|clippy|fmt)|node (--check|-c)|(ba)?sh -n)( |$)/;

const DEPLOY_WORD = /(^|[-:_.])(deploy|publish|release|upload|push)([-:_.]|$)/;
const REMOTE_PROGRAM =
  /^(ssh|scp|rsync|kubectl|helm|terraform|pulumi|ansible-playbook|aws|gcloud|az|vercel|netlify|fly|flyctl|heroku|wrangler|serverless|sls|firebase|twine|gh)$/;

/** Looks up the commands that a package script or make target runs. */
export type TaskLookup = (runner: 'script' | 'make', name: string) => string[];

/** `test` is only the default stage, so a linter that was given none still counts as static. */
export function inferStage({ stage, run, browser, waitMs, retry }: Check): Stage {
  if (stage !== 'test') return stage;
  if (browser || waitMs || retry) return 'live';
  const isStatic = (words: string[]): boolean =>
    STATIC_PROGRAM.test([posix.basename(words[0] ?? ''), ...words.slice(1)].join(' ')) ||
    STATIC_TASK.test((words[0] === 'make' ? words[1] : packageScript(words)) ?? '');
  const commands = simpleCommands(run);
  return commands.length > 0 && commands.every(({ words }) => isStatic(words)) ? 'static' : 'test';
}

/**
 * Why an audit skips a configured check, or undefined if it runs. A browser check that starts its own app is not live.
 */
export function whyNotRun(check: Check, live: boolean): string | undefined {
  if (check.judgement) return 'It is a matter of judgement, and may call a model.';
  const local = check.browser?.start && check.stage !== 'live';
  return inferStage(check) === 'live' && !local && !live
    ? 'It may reach a real system. To run it: pawl audit --live'
    : undefined;
}

/**
 * The part of a command that seems to deploy or publish something. Package scripts and make targets are followed, but
 * script files are not read.
 */
export function findDeployCommand(
  command: string,
  tasks: TaskLookup,
  seen: Set<string> = new Set(),
): string | undefined {
  if (seen.has(command)) return undefined;
  seen.add(command);
  for (const { words } of allCommands(command)) {
    const [program = '', ...args] = words.map((word) => posix.basename(word));
    const script = packageScript(words);
    let names: string[] = [];
    if (script) names = [script];
    else if (/^(make|run-[sp]|npm-run-all)$/.test(program)) names = args;
    const subjects = [program, ...names, ...args.slice(0, 1).filter((word) => !/^-|test|spec/.test(word))];
    if (REMOTE_PROGRAM.test(program) || subjects.some((word) => DEPLOY_WORD.test(word))) return words.join(' ');
    const behind = names.flatMap((name) => tasks(program === 'make' ? 'make' : 'script', name));
    const found = behind.map((inner) => findDeployCommand(inner, tasks, seen)).find(Boolean);
    if (found) return found;
  }
  return undefined;
}

/**
 * The command that runs these test files. By default unittest looks only in packages, and passes if it finds no test.
 */
export function unittestCommand(tests: readonly string[], files: readonly string[]): string {
  const [first = ''] = tests.toSorted((a, b) => a.split('/').length - b.split('/').length);
  const parts = first.split('/').slice(0, -1);
  const folders = parts.map((_, at) => parts.slice(0, at + 1).join('/'));
  const start = folders.findLast((folder) => !files.includes(`${folder}/__init__.py`));
  const flags = [start && `-s ${shellQuote(start)}`, first.endsWith('_test.py') && `-p '*test*.py'`].filter(Boolean);
  return ['python3 -m unittest', ...(flags.length > 0 ? ['discover', ...flags] : [])].join(' ');
}

/** A target's prerequisites, as calls of make, and the lines of its recipe. */
export function readRecipe(makefile: string, target: string): string[] {
  const rules = [...makefile.matchAll(/^([^\s:=#][^:=\n]*):(?!=)(.*)((?:\n(?:\t.*|#.*|(?=\n)))*)/gm)];
  return rules
    .filter(([, targets = '']) => targets.split(/\s+/).includes(target))
    .flatMap(([, , needs, lines = '']) => [`make ${needs}`, ...lines.split('\n')])
    .map((line) => line.replace(/^\s*[@+-]*/, '').replace(/\$[({]MAKE[)}]/g, 'make'));
}
