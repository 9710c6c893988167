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

/** Commands inside a word, such as a substitution in double quotes or in backticks. A `cd` inside does not affect the commands after it. */
export interface Substitution {
  /** A `second-reading` has the commands that may hide in the words of the next command, as in a long `sh -c '…'`. */
  kind: 'substitution' | 'second-reading';
  parts: ScriptPart[];
}

export type ScriptPart = SimpleCommand | Substitution;

/** Assignments, keywords and programs that only start the command that follows them. */
const WRAPPER =
  /^(\w+=.*|env|cross-env|exec|time|nice|command|if|then|else|do|while|!|\{|npx|bunx|timeout|c8|nyc|xvfb-run)$/s;
/** A flag, or a duration such as that of `timeout`. */
const WRAPPER_OPTION = /^(-|\d+[smh]?$)/;
/** Package managers whose `exec` or `run` starts the command that follows. */
const PACKAGE_MANAGER = /^(uv|poetry|pdm|pipenv|bundle|pnpm|yarn)$/;
const OWN_FOLDER = /\$\(dirname "?\$(0|\{?BASH_SOURCE[^)]*)"?\)/g;

/** The commands of a script, in order. Variables are not expanded, and `$(dirname "$0")` becomes `$HERE`. */
export function parseScript(script: string): ScriptPart[] {
  const text = script
    .replaceAll('\r\n', '\n')
    .replace(/\\\n|[\r\uFEFF]/g, ' ')
    .replace(OWN_FOLDER, '$HERE');
  return groupIntoCommands(tokenize(text), false);
}

/** Like `parseScript`, without the commands inside quoted substitutions. */
export function simpleCommands(line: string): SimpleCommand[] {
  const commands: SimpleCommand[][] = [];
  let hidden: SimpleCommand[] = [];
  for (const part of parseScript(line)) {
    if ('words' in part) {
      commands.push([part], hidden);
      hidden = [];
    } else if (part.kind === 'second-reading') hidden = hidden.concat(part.parts.filter((each) => 'words' in each));
  }
  return [...commands, hidden].flat();
}

/** Like `simpleCommands`, with the commands inside substitutions. For callers that must not miss a program or a path. */
export function allCommands(line: string): SimpleCommand[] {
  const flatten = (parts: ScriptPart[]): SimpleCommand[] =>
    parts.flatMap((part) => ('words' in part ? part : flatten(part.parts)));
  return flatten(parseScript(line));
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
    else
      parts.push({
        kind: token.kind,
        parts: groupIntoCommands(token.tokens, captured || token.kind === 'substitution'),
      });
  }
  endCommand('\n');
  return parts;
}

function withoutWrappers(words: string[]): string[] {
  let at = 0;
  for (let length = wrapperLength(words, at); length > 0; length = wrapperLength(words, at)) {
    at += length;
    while (WRAPPER_OPTION.test(words[at] ?? '')) at++;
  }
  return words.slice(at);
}

/** How many words the wrapper at this index has, without its options. Zero if there is no wrapper. */
function wrapperLength(words: readonly string[], at: number): number {
  const [first = '', second] = words.slice(at, at + 2);
  // `pnpm run` and `yarn run` name a package script, and not a program.
  const startsProgram = second === 'exec' || (second === 'run' && !/pnpm|yarn/.test(first));
  if (PACKAGE_MANAGER.test(first) && startsProgram) return 2;
  return WRAPPER.test(first) ? 1 : 0;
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
