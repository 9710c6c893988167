// What the user's checkout has and a worktree lacks. Any of it may be why a check fails there.

import { posix } from 'node:path';
import type { Finding } from '../checks/findings.ts';
import { denyMatcher } from '../shared/globs.ts';

export interface Suspect {
  /**
   * - `ignored`: a file or folder that git ignores. Its name is its path from the root.
   * - `sibling`: a file or folder beside the checkout.
   * - `variable`: a variable that is withheld.
   * - `moved`: a variable that pawl takes for a build folder's, and points to an empty folder.
   * - `direnv`: the variables of an `.envrc` that pawl was started without.
   */
  kind: 'ignored' | 'sibling' | 'variable' | 'moved' | 'direnv';
  name: string;
  /** For `direnv`: the variables that the file is seen to set. */
  sets?: string[];
  /** For `moved`: the user's folder. */
  folder?: string;
  /** For `ignored`: the variables that name it, or something in it. */
  namedBy?: string[];
}

/** pawl provides these in its own way, or they belong to an editor or an agent. */
const NEVER_NEEDED = [
  'node_modules',
  '.venv',
  'venv',
  '__pycache__',
  '.direnv',
  '.pawl',
  '.claude',
  '.idea',
  '.vscode',
];
/** Tools make these again when they are missing. */
const RARELY_NEEDED = [
  '.*cache*',
  '{.turbo,.nx,.gradle,.tox,.nox,.hypothesis,.nyc_output,target,coverage,htmlcov,.coverage,.DS_Store}',
  '*.{log,pyc,o,swp,tsbuildinfo}',
];
/** How failures read when something is absent, rather than wrong. */
const ABSENCE =
  /ENOENT|ECONNREFUSED|no such file|not found|cannot (find|open|load|import)|(could not|failed to|unable to) (find|open|load|read|resolve|connect)|no module named|does not exist|no matching files|is (missing|required|not set)|must be set|missing |unbound variable|KeyError|unauthori[sz]ed|connection refused/i;
/** A worktree is in a folder named `tree`, so full paths beside it go through that folder. */
const BESIDE = /(?:\.\.|\/tree)\/([\w@][\w.@-]*|\.\w[\w.-]*)/g;

export function namesOf(kind: Suspect['kind'], suspects: readonly Suspect[]): string[] {
  return suspects.filter((suspect) => suspect.kind === kind).map(({ name }) => name);
}

/** Whether the check's variables differ from the user's because of it. */
export function changesVariables({ kind, namedBy }: Suspect): boolean {
  return kind === 'direnv' || kind === 'moved' || namedBy !== undefined;
}

export function isWorthTrying(ignored: string, text: string): boolean {
  if (denyMatcher(NEVER_NEEDED)(ignored)) return false;
  return !denyMatcher(RARELY_NEEDED)(ignored) || text.includes(`${ignored}/`);
}

/** The names that `text` may give to things beside the checkout. */
export function siblingsNamedIn(text: string): string[] {
  return [...new Set([...text.matchAll(BESIDE)].map(([, name = '']) => name.replace(/\.$/, '')))];
}

export function direnvSuspect(envrc: string): Suspect {
  return { kind: 'direnv', name: '.envrc', sets: envrc.match(/\b[A-Z]\w*(?==)/g) ?? [] };
}

/** Whether the text names the suspect: a variable as a word, and a file as part of a path or as a module. */
export function isNamedIn({ kind, name, sets }: Suspect, text: string): boolean {
  if (sets) return sets.some((variable) => isNamedIn({ kind: 'variable', name: variable }, text));
  if (kind === 'moved') return isNamedIn({ kind: 'variable', name }, text);
  const stem = posix.basename(name).replace(/(?<=\w)\.[\w.-]*$/, '');
  const word = (kind === 'variable' ? name : stem).replace(/[^\w]/g, '\\$&');
  const pattern = kind === 'variable' ? `\\b${word}\\b` : `(?<=[/'"\`.])${word}\\b|(?<![\\w-])${word}(/|\\.\\w|:)`;
  return new RegExp(pattern).test(text) || (kind === 'ignored' && name.includes('.') && text.includes(name));
}

export function textOf({ message, expected = '', actual = '' }: Finding): string {
  return [message, expected, actual].join('\n');
}

export function readsLikeAbsence(finding: Finding): boolean {
  return finding.kind === 'load' || finding.kind === 'diagnostic' || ABSENCE.test(finding.message);
}
