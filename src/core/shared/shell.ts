// Tells which programs a shell command line starts. This is a best effort, and is never used to run a command.
import { type ShellToken, tokenize } from './shell-tokens.ts';

/** One program call in a shell command line. */
export interface SimpleCommand {
  /** The program and its arguments, without assignments, redirections and wrappers such as `env`. */
  words: string[];
  /** The operator after the command, if there is one on its line. */
  followedBy?: string;
  /** The command's output is piped, captured or saved to a file, so another command may be checking that output. */
  outputIsUsed: boolean;
}

/** A command substitution in double quotes or in backticks. A `cd` inside does not affect the commands after it. */
export interface Substitution {
  parts: ScriptPart[];
}

export type ScriptPart = SimpleCommand | Substitution;

/** Assignments, keywords and programs that only start the command that follows them. */
const WRAPPER =
  /^(\w+=.*|env|cross-env|exec|time|nice|command|if|then|else|do|while|!|\{|npx|bunx|timeout|c8|nyc|xvfb-run)$/s;
/** Package managers whose `exec` or `run` starts the command that follows. */
const PACKAGE_MANAGER = /^(uv|poetry|pdm|pipenv|bundle|pnpm|yarn)$/;
const OWN_FOLDER = /\$\(dirname "?\$(0|\{?BASH_SOURCE[^)]*)"?\)/g;

/** The commands of a script, in order. Variables are not expanded, and `$(dirname "$0")` becomes `$HERE`. */
export function parseScript(script: string): ScriptPart[] {
  const text = script.replaceAll('\r\n', '\n').replaceAll('\\\n', ' ').replace(OWN_FOLDER, '$HERE');
  return groupIntoCommands(tokenize(text), false);
}

/** Like `parseScript`, without the commands inside quoted substitutions. */
export function simpleCommands(line: string): SimpleCommand[] {
  return parseScript(line).filter((part) => 'words' in part);
}

/** `captured` says that the tokens are inside a substitution, which captures the output of every command. */
function groupIntoCommands(tokens: readonly ShellToken[], captured: boolean): ScriptPart[] {
  const parts: ScriptPart[] = [];
  let words: string[] = [];
  let outputIsUsed = captured;
  const endCommand = (operator: string): void => {
    const command = {
      words: withoutWrappers(words),
      followedBy: operator === '\n' ? undefined : operator,
      outputIsUsed: outputIsUsed || operator === '|' || operator === '|&',
    };
    if (command.words.length > 0) parts.push(command);
    words = [];
    outputIsUsed = captured || operator === '$(' || operator === '<(';
  };
  for (const token of tokens) {
    if (token.kind === 'word') words.push(token.text);
    else if (token.kind === 'output-file') outputIsUsed = true;
    else if (token.kind === 'operator') endCommand(token.text);
    else parts.push({ parts: groupIntoCommands(token.tokens, true) });
  }
  endCommand('\n');
  return parts;
}

function withoutWrappers(words: string[]): string[] {
  const [first = '', second] = words;
  // `pnpm run` and `yarn run` name a package script, and not a program.
  const startsProgram = second === 'exec' || (second === 'run' && !/pnpm|yarn/.test(first));
  if (PACKAGE_MANAGER.test(first) && startsProgram) return afterOptions(words.slice(2));
  return WRAPPER.test(first) ? afterOptions(words.slice(1)) : words;
}

function afterOptions(words: string[]): string[] {
  const program = words.findIndex((word) => !/^(-|\d+[smh]?$)/.test(word));
  return program === -1 ? [] : withoutWrappers(words.slice(program));
}

/** The package script that a command runs, as `npm test` and `pnpm -r lint` do. */
export function packageScript([program = '', ...rest]: readonly string[]): string | undefined {
  const args = rest.filter(
    (word, at) =>
      !word.startsWith('-') && !/^(-w|--workspace|--filter|-F|--prefix|-C|--dir|--cwd)$/.test(rest[at - 1] ?? ''),
  );
  if (program === 'node') return rest[0] === '--run' ? rest[1] : undefined;
  if (!/^(npm|pnpm|yarn|bun)$/.test(program)) return undefined;
  if (args[0] === 'run' || args[0] === 'run-script') return args[1];
  return args[0] === 't' ? 'test' : args[0];
}
