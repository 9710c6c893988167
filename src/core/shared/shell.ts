import { type ParseEntry, parse } from 'shell-quote';

/** One program call in a shell command line. */
export interface SimpleCommand {
  /** The program and its arguments, without assignments, redirections and wrappers such as `env`. */
  words: string[];
  /** The operator after it, if any. */
  followedBy?: string;
  /** Its output is piped, captured or saved, so what it says goes to something else to judge. */
  feeds: boolean;
}

const SEPARATORS = new Set(['&&', '||', ';', '|', '|&', '&', '(', ')', '<(']);
const WRAPPER =
  /^(\w+=.*|env|cross-env|exec|time|nice|command|if|then|else|do|while|!|\{|npx|bunx|timeout|c8|nyc|xvfb-run)$/s;
const RUNS_NEXT = /^(uv|poetry|pdm|pipenv|bundle|pnpm|yarn)$/;

/** A best effort: it tells what a command line starts, and is never used to run one. */
export function simpleCommands(line: string): SimpleCommand[] {
  const script = line.replace(/\\\r?\n/g, ' ').replace(/\$\(dirname "?\$(0|\{?BASH_SOURCE[^)]*)"?\)/g, '$HERE');
  return script.split(/\r?\n/).flatMap((text) => {
    try {
      return commandsIn(parse(text, (name) => (name ? `$${name}` : '$')));
    } catch {
      return [];
    }
  });
}

type Token = { word: string } | { op: string };

function tokensOf(entries: ParseEntry[]): Token[] {
  return entries.flatMap((entry): Token[] => {
    if (typeof entry === 'string') return [{ word: entry }];
    if ('comment' in entry) return [];
    return ['pattern' in entry ? { word: entry.pattern } : { op: entry.op }];
  });
}

function commandsIn(entries: ParseEntry[]): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let current: SimpleCommand = { words: [], feeds: false };
  let redirect: string | undefined;
  for (const token of tokensOf(entries)) {
    if ('word' in token) {
      if (redirect === undefined) current.words.push(token.word);
      else current.feeds ||= /^>>?$/.test(redirect) && !token.word.startsWith('/dev/');
      redirect = undefined;
    } else if (SEPARATORS.has(token.op)) {
      commands.push({ ...current, followedBy: token.op, feeds: current.feeds || /^\|&?$/.test(token.op) });
      current = { words: [], feeds: /[<$]\($/.test(`${current.words.at(-1)}${token.op}`) };
    } else redirect = token.op;
  }
  return [...commands, current]
    .map((command) => ({ ...command, words: unwrapped(command.words) }))
    .filter(({ words }) => words.length > 0);
}

function unwrapped(words: string[]): string[] {
  const [first = '', second] = words;
  if (RUNS_NEXT.test(first) && (second === 'exec' || (second === 'run' && !/pnpm|yarn/.test(first))))
    return afterOptions(words.slice(2));
  return WRAPPER.test(first) ? afterOptions(words.slice(1)) : words;
}

function afterOptions(words: string[]): string[] {
  const program = words.findIndex((word) => !/^(-|\d+[smh]?$)/.test(word));
  return program === -1 ? [] : unwrapped(words.slice(program));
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
