// Finds the files that a command runs, and decides whether such a file is a check script or the program under test.
import { posix } from 'node:path';

const INTERPRETER = /^(sh|bash|zsh|dash|source|\.|node|tsx|ts-node|bun|deno|python[\d.]*|ruby|perl|php|lua|go)$/;
/** With one of these arguments, an interpreter does not run its file argument as a script. */
const NOT_RUNNING = /^(-[cenp]|--check|--eval|--print|--test|test|vet|build|fmt|lint|check)$/;
const TAKES_VALUE = /^(--env-file|--conditions|--max-old-space-size|--tsconfig|-[WXIo])$/;
const PRELOADS = /^(-r|--require|--import|--loader)$/;
const RUNNER =
  /^(_?mocha|jest|vitest|pytest|eslint|tsc|playwright|ava|jasmine|rspec|phpunit|ctest|tape?|ruff|mypy|bats)$/;
const CONFIGURES = /^(-[crp]|--(require|import|loader|config|project|file|setupFiles\w*|globalSetup|rootConfig))$/;
const SETUP_KEY =
  /\b(setupFiles\w*|global(?:Setup|Teardown)|testEnvironment|require|file)["']?\s*:\s*(\[[^\]]{0,2000}\]|[^\n,]{1,300})/g;

const MOST_WORDS = 50;

const CHECK_NAME =
  /test|spec|check|verif|valid|assert|lint|smoke|e2e|judge|grade|score|bench|measure|eval|(^|[^a-z])ci([^a-z]|$)/i;
export const PRODUCT = /(^|\/)(src|lib|app|cmd|pkg|dist)\//;
const ENTRY = /(^|\/)bin\/|(^|\/)(index|main|app|cli|server|solution)\.\w+$/;
const BUILDER = /^(build|bundle|gen|compile|make-)/;
export const TOOLING = /(^|\/)(scripts?|tools?|\.?ci|checks?|tests?)\//;
const RUNS_TESTS =
  /\bassert|\bexpect\(|\b(npm|pnpm|yarn|go|cargo|make) test\b|--test\b|pytest|vitest|jest|mocha|\bgrep -q|\bdiff\b/;
const CAN_FAIL = /\bexit(\(|Code| [1-9$])|\bthrow\b|\braise\b|(require\(|from |import )['"]\./;

export const SHELL = /^(\S*\/)?(ba|z|da)?sh$/;
const LAUNCHER = /^(make|npm|pnpm|yarn|turbo|lerna)$/;
const SCRIPT_NAME = /\.((ba|z)?sh|[cm]?[jt]s|py|rb|pl|php|lua|go)$|(^|\/)(scripts?|tools?|\.?ci)\/[\w-]+$/;
/** These programs, and runners and linters, take files as data. They never start another command. */
const READS_FILES =
  /^([ef]?grep|rg|cat|head|tail|diff|cmp|wc|test|\[+|ls|stat|echo|printf|sed|awk|jq|cp|mv|rm|chmod|touch|git|for|shellcheck|shfmt|prettier|biome|standard|xo|oxlint|black|isort|flake8|pylint|pyright|py_compile|gofmt|esbuild|sha\d+sum)$/;

/**
 * The commands that may be meant by these words. pawl cannot know every program's options, such as those of
 * `timeout -s KILL 60 bash -euo pipefail check.sh`. So any later word that names a program or a script is also taken as
 * the start of a command, up to a program that only reads its files. `next` is the command after this one.
 */
export function possibleCommands(words: string[], next: readonly string[] = []): string[][] {
  if (words[0] === 'cat' && SHELL.test(next[0] ?? '')) return words.slice(1).map((file) => ['sh', file]);
  const commands: string[][] = [];
  for (const [at, word] of words.slice(0, MOST_WORDS).entries()) {
    const name = posix.basename(word);
    const isProgram = [INTERPRETER, RUNNER, LAUNCHER].some((pattern) => pattern.test(name)) && word !== '.';
    if (at === 0 || isProgram || SCRIPT_NAME.test(word)) commands.push(words.slice(at));
    const onlyChecksSyntax =
      INTERPRETER.test(words[at - 1] ?? '') && /^(-[cn]|--check|--test|vet|build|fmt)$/.test(word);
    if (READS_FILES.test(word) || RUNNER.test(name) || onlyChecksSyntax) break;
  }
  return commands;
}

/** The script that a command runs, and the files that the command loads first. Some of these paths may not exist. */
export function filesRunBy([program = '', ...args]: readonly string[]): { script: string[]; loaded: string[] } {
  const words = args.flatMap((word) => (/^--[\w-]+=/.test(word) ? word.split(/=(.*)/s, 2) : word));
  const after = (flag: RegExp): string[] => words.filter((_, at) => flag.test(words[at - 1] ?? ''));
  const name = posix.basename(program) || program;
  if (RUNNER.test(name)) return { script: [], loaded: after(CONFIGURES) };
  if (!INTERPRETER.test(name)) return { script: /\/|\.\w+$/.test(program) ? [program] : [], loaded: [] };

  const isValue = (at: number): boolean => [PRELOADS, TAKES_VALUE].some((flag) => flag.test(words[at - 1] ?? ''));
  const at = words.findIndex((word, index) => !word.startsWith('-') && word !== 'run' && !isValue(index));
  const script = words[at] ?? '';
  if (words[at - 1] === '-m') {
    const module = script.replaceAll('.', '/');
    return RUNNER.test(script)
      ? filesRunBy(words.slice(at))
      : { script: [`${module}.py`, `${module}/__main__.py`], loaded: [] };
  }
  // To a shell, -e only means that a failure ends the script.
  const options = at === -1 ? words : words.slice(0, at + 1);
  const runs = !options.some((word) => NOT_RUNNING.test(word) && !(word === '-e' && name.endsWith('sh')));
  return { script: runs && script ? [script] : [], loaded: after(PRELOADS) };
}

/** `outputReader` is the program that may be checking the file's output, if there is one. */
export function isCheckScript(path: string, text: string, outputReader: string | undefined): boolean {
  const name = posix.basename(path);
  const named = CHECK_NAME.test(name);
  if (outputReader !== undefined) return named && !PRODUCT.test(path) && !/^(diff|cmp)$/.test(outputReader);
  if (PRODUCT.test(path)) return named && (/test|spec|check/i.test(name) || RUNS_TESTS.test(text));
  if (named || (/^run[-_]/.test(name) && isShell(path, text))) return true;
  if (BUILDER.test(name) || ENTRY.test(path)) return RUNS_TESTS.test(text);
  return TOOLING.test(path) || isShell(path, text) || RUNS_TESTS.test(text) || CAN_FAIL.test(text);
}

export function isShell(path: string, text: string): boolean {
  return /\.(ba)?sh$/.test(path) || /^#!.*\b(ba|z|da)?sh\b/.test(text);
}

/**
 * The files that a check script in a tools folder imports with `./`. What the script imports from elsewhere is under
 * test.
 */
export function importedTools(path: string, text: string): string[] {
  if (!TOOLING.test(path)) return [];
  const names = [...text.matchAll(/(?:require\(|from |import )['"](\.\/[^'"\n]+)['"]/g)].map(([, name = '']) => name);
  return names.map((name) => posix.join(posix.dirname(path), name));
}

/**
 * The setup files that a runner's configuration names, as written there. `require` and `file` count only in Mocha's
 * settings, because in package.json `require` is also a key of `exports`.
 */
export function setupFilesIn(path: string, config: string): string[] {
  const mochaFrom = path.includes('mocha') ? 0 : config.search(/"mocha"\s*:\s*\{/);
  const mochaTo = path.includes('mocha') ? config.length : config.indexOf('}', mochaFrom);
  const ofMocha = (at: number): boolean => mochaFrom !== -1 && at >= mochaFrom && at < mochaTo;
  return [...config.matchAll(SETUP_KEY)]
    .filter(({ 1: key, index }) => (key !== 'require' && key !== 'file') || ofMocha(index))
    .flatMap(([, , value = '']) => value.replaceAll('<rootDir>/', '').match(/[\w@./-]+/g) ?? []);
}
