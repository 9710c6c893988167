// Finds the check scripts that a check's command runs. A program under test is not a check script, and neither is a
// file that the command only reads.

import { posix } from 'node:path';
import { PASS_THROUGH } from '../checks/pipes.ts';
import type { CheckScripts } from '../journal/check-scripts.ts';
import { packageScript, parseScript, type ScriptPart, type SimpleCommand, simpleCommands } from '../shared/shell.ts';
import { findCheckTargets } from './formats/makefile.ts';
import { readJson } from './formats/manifests.ts';
import {
  filesRunBy,
  importedTools,
  isCheckScript,
  isShell,
  possibleCommands,
  SHELL,
  setupFilesIn,
} from './script-files.ts';

/** The text of a file in the base, by its path from the root. Undefined if the base has no such file. */
export type ReadBase = (path: string) => Promise<string | undefined>;

const DEPTH = 5;
const RUNNER_SETTINGS = [
  'package.json',
  '.mocharc.json',
  '.mocharc.yml',
  '.mocharc.yaml',
  '.mocharc.js',
  '.mocharc.cjs',
  'jest.config.json',
  ...['jest', 'vitest', 'vite'].flatMap((tool) =>
    ['js', 'cjs', 'mjs', 'ts', 'mts'].map((end) => `${tool}.config.${end}`),
  ),
];
const FAILS_FAST = /^(--bail(=[1-9]\d*)?|-x+[a-z]*|--exitfirst|--maxfail(=.*)?|--?failfast)$/;
const UNITTEST_FAILS_FAST = /^-[bcqv]*f[bcqv]*$/;

export interface FoundScripts extends CheckScripts {
  makefiles: string[];
  /** The folders in which a package manager runs a script. */
  packageFolders: string[];
  /** Every command that was met on the way, and the scripts and lines that hold them. */
  commands: SimpleCommand[];
  texts: string[];
}

/** Gives the part of a text that a search follows. */
interface Selection {
  script(text: string): string;
  makefile(text: string): string;
}

const EVERYTHING: Selection = { script: (text) => text, makefile: (text) => text };

interface Search extends FoundScripts {
  select: Selection;
  read: ReadBase;
  /** The folders of the workspace's packages. */
  packages: readonly string[];
}

export async function findCheckScripts(
  commands: readonly string[],
  folder: string,
  read: ReadBase,
  packages: readonly string[] = [],
  select: Selection = EVERYTHING,
): Promise<FoundScripts> {
  const search: Search = {
    scripts: [],
    makefiles: [],
    packageFolders: [],
    commands: [],
    texts: [],
    makeTargets: [],
    read,
    packages,
    select,
  };
  for (const command of commands) await walk(search, command, folder, DEPTH);
  return {
    scripts: search.scripts,
    makefiles: [...new Set(search.makefiles)],
    packageFolders: [...new Set(search.packageFolders)],
    commands: search.commands,
    texts: search.texts,
    makeTargets: [...new Set(search.makeTargets)],
  };
}

/** `start` is the working folder of the script, and `here` is the folder of the script's file. */
async function walk(search: Search, script: string, start: string, depth: number, here = start): Promise<void> {
  // `sh < script` runs the script as `sh script` does.
  const direct = script.replace(/(?<=\b(?:ba|z|da)?sh(?: -\w+){0,9} ?)<(?![<(])/g, ' ');
  search.texts.push(script);
  if (depth > 0) await walkParts(search, parseScript(search.select.script(direct)), start, depth, here);
}

async function walkParts(
  search: Search,
  parts: ScriptPart[],
  start: string,
  depth: number,
  here: string,
): Promise<void> {
  const commands = parts.filter((part) => 'words' in part);
  let folder = start;
  let next = 0;
  for (const part of parts) {
    if ('parts' in part) {
      await walkParts(search, part.parts, folder, depth, here);
      continue;
    }
    next++;
    search.commands.push(part);
    const words = part.words.map((word) => word.replace(/^\$HERE/, posix.relative(`/${folder}`, `/${here}`) || '.'));
    if (words[0] === 'cd') folder = posix.join(folder, words[1] ?? '');
    else {
      for (const command of possibleCommands(words, commands[next]?.words))
        await walkCommand(search, command, outputReader(part, commands[next]), folder, depth);
    }
  }
}

async function walkCommand(
  search: Search,
  words: string[],
  reader: string | undefined,
  folder: string,
  depth: number,
): Promise<void> {
  const [program = ''] = words;
  const inlineScript = SHELL.test(program) ? optionValue(words, /^-\w*c$/) : undefined;
  if (program === 'make') await walkMake(search, words, folder, depth);
  else if (inlineScript !== undefined) await walk(search, inlineScript, folder, depth - 1);
  else {
    await walkPackageScript(search, words, folder, depth);
    await walkScript(search, words, reader, folder, depth);
  }
}

/** The body of a package script, with the hooks that npm runs around it. */
async function packageScriptLines(
  name: string,
  folder: string,
  read: ReadBase,
): Promise<{ lines: string[]; folder: string }> {
  const text = await read(posix.join(folder, 'package.json'));
  const atRoot = ['', '.', '/'].includes(folder) || folder.startsWith('..');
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
  const [program = '', ...args] = words;
  const isMonorepoTool = /^(turbo|lerna)$/.test(program);
  const name = packageScript([isMonorepoTool ? 'npm' : program, ...args]);
  if (!name) return;
  const prefix = optionValue(words, /^(--prefix|-C|--dir|--cwd)$/) ?? '';
  const { lines, folder } = await packageScriptLines(name, posix.join(start, prefix), search.read);
  if (lines.length > 0) search.packageFolders.push(folder);
  const selectsWorkspaces = words.some((word) => /^(--workspaces?|-ws?|-r|--recursive|--filter|-F)(=|$)/.test(word));
  if (selectsWorkspaces || isMonorepoTool) {
    for (const each of search.packages) await walkPackageScript(search, ['npm', 'run', name], each, depth - 1);
  }
  for (const line of lines) await walk(search, line, folder, depth - 1);
}

function optionValue(words: string[], flag: RegExp): string | undefined {
  return words.find((_, at) => flag.test(words[at - 1] ?? ''));
}

async function walkMake(search: Search, words: string[], start: string, depth: number): Promise<void> {
  const folder = posix.join(start, optionValue(words, /^-C$/) ?? '');
  const goals = words.slice(1).filter((word, at) => !/^-|=|^\d+$/.test(word) && !/^-[Cf]$/.test(words[at] ?? ''));
  const named = optionValue(words, /^-f$/);
  for (const name of named ? [named] : ['GNUmakefile', 'makefile', 'Makefile']) {
    const text = await search.read(posix.join(folder, name));
    if (text === undefined) continue;
    const { targets, recipes } = findCheckTargets(search.select.makefile(text), goals);
    search.makefiles.push(posix.join(folder, name));
    search.makeTargets.push(...targets);
    for (const recipe of recipes) await walk(search, recipe.replaceAll('$(MAKE)', 'make'), folder, depth - 1);
    return;
  }
}

/**
 * The program that may be checking a command's output. A server in the background is checked by the command after it.
 */
function outputReader(
  { outputIsUsed, followedBy }: SimpleCommand,
  next: SimpleCommand | undefined,
): string | undefined {
  const reader = next?.words[0] ?? '';
  if (followedBy?.startsWith('|') && followedBy !== '||') return PASS_THROUGH.test(reader) ? undefined : reader;
  return outputIsUsed || followedBy === '&' ? reader : undefined;
}

async function walkScript(
  search: Search,
  words: string[],
  reader: string | undefined,
  folder: string,
  depth: number,
): Promise<void> {
  const { script, loaded } = filesRunBy(words);
  await protect(search, loaded, folder);
  if (/jest|vitest|mocha/.test(words[0] ?? '')) {
    for (const word of [...loaded, ...RUNNER_SETTINGS]) {
      const settings = await locate(search, word, folder);
      if (settings) await protect(search, setupFilesIn(settings.path, settings.text), folder);
    }
  }
  for (const word of script) {
    const found = await locate(search, word, folder);
    if (!found) continue;
    const { path, text } = found;
    const isPiped = SHELL.test(reader ?? '');
    if (search.scripts.includes(path) || !isCheckScript(path, text, isPiped ? undefined : reader)) continue;
    search.scripts.push(path);
    await protect(search, importedTools(path, text), '');
    if (isShell(path, text) || words[0]?.endsWith('sh'))
      await walk(search, text, folder, depth - 1, posix.dirname(path));
  }
}

async function protect(search: Search, words: string[], folder: string): Promise<void> {
  for (const word of words) {
    const found = await locate(search, word, folder);
    if (found && !search.scripts.includes(found.path)) search.scripts.push(found.path);
  }
}

/**
 * The repository's file that a word names. A variable at the start of the word is tried as `folder` and as the root.
 */
async function locate(
  { read }: Search,
  word: string,
  folder: string,
): Promise<{ path: string; text: string } | undefined> {
  const bare = word.replace(/^\$\w+\//, '');
  const paths = [folder, ...(bare === word ? [] : [''])].map((base) => posix.join(base, bare));
  for (const path of paths.flatMap((each) => ['', '.js', '.ts'].map((ending) => each + ending))) {
    const text = posix.isAbsolute(word) || path.startsWith('..') ? undefined : await read(path);
    if (text !== undefined) return { path, text };
  }
  return undefined;
}

/** Whether a failing test keeps part of a command line from running: a later command, or the remaining tests. */
export async function continuesAfterTests(
  line: string,
  folder: string,
  read: ReadBase,
  depth = DEPTH,
): Promise<boolean> {
  const commands = simpleCommands(line);
  const runsTests = ({ words }: SimpleCommand): boolean =>
    /(?<![a-z])(py|vi|unit)?tests?\b|jest|mocha|\b(tape?|ava|bats|rspec|jasmine|phpunit|ctest)\b/.test(words.join(' '));
  const failsFast = ({ words }: SimpleCommand): boolean =>
    (!words[0]?.endsWith('sh') && words.some((word) => FAILS_FAST.test(word))) ||
    (words.includes('unittest') && words.some((word) => UNITTEST_FAILS_FAST.test(word)));
  const first = commands.findIndex(runsTests);
  const goesOn =
    first !== -1 && commands.slice(first, -1).some(({ followedBy }) => followedBy === '&&' || followedBy === ';');
  if (goesOn || commands.filter(runsTests).some(failsFast)) return true;
  const name = packageScript(commands.at(-1)?.words ?? []);
  if (!name || depth === 0) return false;
  const script = await packageScriptLines(name, folder, read);
  return script.lines.length > 0 && continuesAfterTests(script.lines.join(' && '), script.folder, read, depth - 1);
}
