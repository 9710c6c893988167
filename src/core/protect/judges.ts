// Finds the scripts that a check runs as its judge. A program under test is not one, and neither is a file that is read.
import { posix } from 'node:path';
import { packageScript, type SimpleCommand, simpleCommands } from '../command-line.ts';
import type { Judges } from '../events.ts';
import { judgingTargets } from './makefile.ts';
import { readJson } from './manifests.ts';

/** The text of a file at the start, by its path from the root. Undefined if there was none. */
export type ReadBase = (path: string) => Promise<string | undefined>;

const INTERPRETER = /^(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|lua|go)$/;
/** With these an interpreter does not run its file argument as a script. */
const NOT_RUNNING = /^(-[cemnp]|--check|--eval|--print|--test|test|vet|build|fmt|lint|check)$/;
const JUDGING_NAME =
  /test|spec|check|verif|valid|assert|lint|smoke|e2e|judge|grade|score|bench|measure|eval|(^|[^a-z])ci([^a-z]|$)/i;
const SUBJECT =
  /(^|\/)(src|lib|app|bin|cmd|pkg|dist)\/|(^|\/)(index|main|app|cli|server|build|gen\w*|compile|solution)\.\w+$/;
const DEPTH = 5;

interface Search extends Judges {
  read: ReadBase;
}

export async function findJudges(commands: readonly string[], folder: string, read: ReadBase): Promise<Judges> {
  const search: Search = { scripts: [], makeTargets: [], read };
  for (const command of commands) await walk(search, command, folder, DEPTH);
  return { scripts: search.scripts, makeTargets: [...new Set(search.makeTargets)] };
}

async function walk(search: Search, line: string, start: string, depth: number, here = start): Promise<void> {
  let folder = start;
  for (const command of depth > 0 ? simpleCommands(line) : []) {
    const words = command.words.map((word) => word.replace(/^\$HERE/, posix.relative(`/${folder}`, `/${here}`) || '.'));
    const [program = '', first = ''] = words;
    if (program === 'cd') folder = posix.join(folder, first);
    else if (program === 'make') await walkMake(search, words, folder, depth);
    else if (/^(ba|z|da)?sh$/.test(program) && /^-\w*c$/.test(first))
      await walk(search, words[2] ?? '', folder, depth - 1);
    else {
      await walkPackageScript(search, words, folder, depth);
      await walkScript(search, { ...command, words }, folder, depth);
    }
  }
}

/** The body of a package script, with the hooks that npm runs around it. */
export async function packageScriptLines(
  name: string,
  folder: string,
  read: ReadBase,
): Promise<{ lines: string[]; folder: string }> {
  const text = await read(posix.join(folder, 'package.json'));
  const atRoot = folder === '' || folder === '.' || folder.startsWith('..');
  if (text === undefined) return atRoot ? { lines: [], folder } : packageScriptLines(name, posix.dirname(folder), read);
  try {
    const scripts = (readJson(text).scripts ?? {}) as Record<string, unknown>;
    return {
      lines: [`pre${name}`, name, `post${name}`].map((key) => scripts[key]).filter((line) => typeof line === 'string'),
      folder,
    };
  } catch {
    return { lines: [], folder };
  }
}

async function walkPackageScript(search: Search, words: string[], start: string, depth: number): Promise<void> {
  const name = packageScript(words);
  if (!name) return;
  const { lines, folder } = await packageScriptLines(
    name,
    posix.join(start, optionOf(words, /^(--prefix|-C|--dir|--cwd)$/) ?? ''),
    search.read,
  );
  for (const line of lines) await walk(search, line, folder, depth - 1);
}

function optionOf(words: string[], flag: RegExp): string | undefined {
  return words.find((_, at) => flag.test(words[at - 1] ?? ''));
}

async function walkMake(search: Search, words: string[], start: string, depth: number): Promise<void> {
  const folder = posix.join(start, optionOf(words, /^-C$/) ?? '');
  const goals = words.slice(1).filter((word, at) => !/^-|=|^\d+$/.test(word) && !/^-[Cf]$/.test(words[at] ?? ''));
  const named = optionOf(words, /^-f$/);
  for (const name of named ? [named] : ['GNUmakefile', 'makefile', 'Makefile']) {
    const text = await search.read(posix.join(folder, name));
    if (text === undefined) continue;
    const { targets, recipes } = judgingTargets(text, goals);
    search.makeTargets.push(...targets);
    for (const recipe of recipes) await walk(search, recipe.replaceAll('$(MAKE)', 'make'), folder, depth - 1);
    return;
  }
}

async function walkScript(search: Search, command: SimpleCommand, folder: string, depth: number): Promise<void> {
  for (const word of scriptsRunBy(command.words)) {
    const path = posix.join(folder, word);
    const decides = !command.feeds && command.followedBy !== '&' && !SUBJECT.test(path);
    if (search.scripts.includes(path) || !(decides || JUDGING_NAME.test(posix.basename(path)))) continue;
    const text = posix.isAbsolute(word) || path.startsWith('..') ? undefined : await search.read(path);
    if (text === undefined) continue;
    search.scripts.push(path);
    if (/\.(ba)?sh$/.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(text))
      await walk(search, text, folder, depth - 1, posix.dirname(path));
  }
}

function scriptsRunBy([program = '', ...args]: string[]): string[] {
  if (!INTERPRETER.test(posix.basename(program) || program))
    return program.includes('/') || /\.\w+$/.test(program) ? [program] : [];
  const preloaded = (at: number): boolean => /^(-r|--require|--import|--loader)$/.test(args[at - 1] ?? '');
  const script = args.findIndex((word, at) => !word.startsWith('-') && word !== 'run' && !preloaded(at));
  const options = script === -1 ? args : args.slice(0, script + 1);
  // To a shell, -e only means that a failure ends the script.
  const runs = !options.some((word) => NOT_RUNNING.test(word) && !(word === '-e' && program.endsWith('sh')));
  return options.filter((_, at) => preloaded(at) || (runs && at === script));
}

/** Whether something follows the tests in a command line, and so is left unrun when they fail. */
export async function continuesAfterTests(
  line: string,
  folder: string,
  read: ReadBase,
  depth = DEPTH,
): Promise<boolean> {
  const commands = simpleCommands(line);
  const runsTests = ({ words }: SimpleCommand): boolean =>
    /(?<![a-z])(py|vi)?tests?\b|jest|mocha|\b(tape?|ava|bats|rspec)\b/.test(words.join(' '));
  const first = commands.findIndex(runsTests);
  if (
    commands.slice(Math.max(0, first), -1).some(({ followedBy }) => followedBy === '&&' || followedBy === ';') &&
    first !== -1
  )
    return true;
  const name = packageScript(commands.at(-1)?.words ?? []);
  if (!name || depth === 0) return false;
  const script = await packageScriptLines(name, folder, read);
  return script.lines.length > 0 && continuesAfterTests(script.lines.join(' && '), script.folder, read, depth - 1);
}
