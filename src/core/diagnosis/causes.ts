// Why pawl's own set-up makes a check fail, and the line that mends it.

import type { Finding } from '../checks/findings.ts';
import type { Cause } from '../journal/cause.ts';
import { formatList, oneLine, shellQuote } from '../shared/text.ts';
import type { DeniedPath } from './denied-paths.ts';
import { namesOf, type Suspect } from './suspects.ts';

const GENERATORS = ['generate', 'codegen', 'gen', 'build'];

export interface FailingCheck {
  name: string;
  run: string;
  failure: Finding;
}

/** `generator` is the project's command that most likely makes its ignored files. */
export function causeOfSuspects(check: FailingCheck, suspects: readonly Suspect[], generator?: string): Cause {
  const ignored = namesOf('ignored', suspects);
  const withDirenv = shellQuote(`direnv exec . ${asOneCommand(check.run)}`);
  const remedies = [
    ignored.length > 0 && describeIgnored(ignored, generator),
    describeLeftOut(suspects),
    namesOf('direnv', suspects).length > 0 &&
      `It needs the variables of .envrc, and pawl was started without them. Use --check ${withDirenv}.`,
  ];
  const key = suspects.map(({ kind, name }) => `${kind} ${name}`).join('\n');
  return describeCause(check, key, remedies.filter(Boolean).join(' '));
}

export function causeOfDeniedPath(check: FailingCheck, { path, access }: DeniedPath): Cause {
  const remedy =
    access === 'read'
      ? `It reads ${path}, which the confinement hides. Add --expose ${shellQuote(path)}.`
      : `It writes to ${path}, which the confinement keeps read-only. Have it write to a relative path or to $TMPDIR, or add --unconfined.`;
  return describeCause(check, `${access} ${path}`, remedy);
}

export function causeOfSudo(check: FailingCheck): Cause {
  return describeCause(check, 'sudo', 'It uses sudo, which does not work in the confinement. Add --unconfined.');
}

export function causeOfMissingPackages(check: FailingCheck, why: string): Cause {
  return describeCause(
    check,
    'packages',
    `The worktree has no packages. ${oneLine(why, 400)} Add --setup with an install that works.`,
  );
}

/** The remedies for the siblings and all kinds of variables among the suspects. */
export function describeLeftOut(suspects: readonly Suspect[]): string {
  const siblings = namesOf('sibling', suspects);
  const variables = namesOf('variable', suspects);
  const moved = namesOf('moved', suspects);
  const redirected = [...new Set(suspects.flatMap(({ namedBy = [] }) => namedBy))];
  return [
    redirected.length > 0 && describeRedirected(redirected),
    moved.length > 0 && describeMoved(moved),
    siblings.length > 0 && describeSiblings(siblings),
    variables.length > 0 && describeVariables(variables),
  ]
    .filter(Boolean)
    .join(' ');
}

function describeCause({ name, failure }: FailingCheck, key: string, remedy: string): Cause {
  const output = oneLine(failure.test ? `${failure.test}: ${failure.message}` : failure.message, 200);
  return { key, reason: `The check "${name}" fails because of the way pawl runs it. ${remedy} It said: ${output}` };
}

export function describeIgnored(paths: readonly string[], generator = 'COMMAND'): string {
  const lines = formatList(paths.map((path) => `"/${path}"`));
  const lacks = `It needs ${formatList(paths)}, which git ignores, so a worktree lacks it.`;
  return paths.every(isWrittenByHand)
    ? `${lacks} Add ${lines} to .worktreeinclude.`
    : `${lacks} If that is built from the sources, add --setup ${shellQuote(generator)}. Otherwise add ${lines} to .worktreeinclude.`;
}

function describeSiblings(names: readonly string[]): string {
  const lines = formatList(names.map((name) => `"../${name}"`));
  return `It needs ${formatList(names)} from beside your checkout. Add ${lines} to .worktreeinclude.`;
}

function describeVariables(names: readonly string[]): string {
  return `It reads ${formatList(names)}, which pawl withholds as a possible secret. Add ${envFlags(names)}.`;
}

function describeRedirected(names: readonly string[]): string {
  return `pawl points ${formatList(names)} into the worktree. To use what is in your checkout, which no edit changes, add ${envFlags(names)}.`;
}

function describeMoved(names: readonly string[]): string {
  return `pawl takes ${formatList(names)} for a build folder, and gives each worktree an empty one. If the checks only read it, add ${envFlags(names)}.`;
}

function envFlags(names: readonly string[]): string {
  return names.map((name) => `--env ${name}`).join(' ');
}

export function asOneCommand(line: string): string {
  return /^[\w@%+:,./-]+( [\w@%+=:,./-]+)*$/.test(line) ? line : `bash -c ${shellQuote(line)}`;
}

/** The package script that most likely makes a project's ignored files. */
export function guessGenerator(scripts: readonly string[]): string | undefined {
  const name = GENERATORS.find((each) => scripts.includes(each));
  return name && `npm run ${name}`;
}

/**
 * The project's commands that may build all of the `suspects`. An install would have run the first two. They are
 * added only to a `setup` that consists of such scripts.
 */
export function possibleBuilds(suspects: readonly Suspect[], scripts: readonly string[], setup?: string): string[] {
  const inUse = setup?.split(' && ') ?? [];
  if (!inUse.every((command) => /^npm run \w+$/.test(command))) return [];
  if (suspects.some(({ kind, name }) => kind !== 'ignored' || isWrittenByHand(name))) return [];
  return ['postinstall', 'prepare', ...GENERATORS]
    .filter((name) => scripts.includes(name))
    .map((name) => `npm run ${name}`)
    .filter((command) => !inUse.includes(command));
}

function isWrittenByHand(path: string): boolean {
  return /(^|\/)\.env|\.local\b/.test(path);
}
