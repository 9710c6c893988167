// A pipeline's exit code is that of its last command, so `npm test | tail` succeeds whatever the tests do.
// `set -o pipefail` would go too far: it also fails `server --bad-flag | grep -q usage`, and `yes | head`.
import { type Command, type CommandNode, forEachChild, type Pipeline, parse, type SyntaxNode } from 'unbash';

/** These programs show or save their input, and do not check it. */
export const PASS_THROUGH = /^(tail|head|tee|cat|less|more|sed|g?awk|cut|sort|uniq|tr|nl|ts|fold|column)$/;
const RUNS_CHECKS =
  /^(\w+=\S* +)*((npm|pnpm|yarn|bun) (run |test\b|t\b|lint\b|build\b)|make\b|(go|cargo|mvn|gradle|deno|dotnet) (test|build|check|vet|clippy)\b|node .*--test\b|(\S+ )*(pytest|unittest|jest|vitest|mocha|tape|ava|bats|rspec|jasmine|playwright|\S*phpunit|ctest|\S*gradlew|\S*mvnw|turbo|nx|lerna|tsc|eslint|mypy)( |$))/;
/** A command that searches, compares or counts. To such a pipeline, the exit code 1 may be the good news. */
const SEARCHES = /^(\w+=\S* +|xargs (-\S+ )*)*((git )?([ef]?grep|diff)|rg|cmp|wc)\b/;
const ASSERTS_OR_COUNTS = /^(([ef]?grep|rg) (.* )?(-\w*[qc]|--quiet|--count)|wc\b)/;
const ENDLESS = /^(yes|while|until)\b|^tail .*-[fF]\b|\/dev\/(u?random|zero)/;

const NAMED_LIKE_CHECK = /test|check|lint|verify|spec\b/i;
const INTERPRETER = /^((ba|z|da)?sh|node|tsx|python[\d.]*|ruby|perl|php)$/;
const ONLY_PRINTS = /^(ls|find|git|echo|printf|which|du|ps|env)\b|--version\b/;

/** Names a file that a rewritten script or Makefile creates when a command before one of its pipes fails. */
export const FAILURE_MARK = 'PAWL_PIPE_FAILURE';

/** Text to insert into a script. */
export interface Edit {
  at: number;
  text: string;
}

interface Script {
  text: string;
  /** The script is in a file, and so sets the `FAILURE_MARK`. */
  isInFile?: boolean;
  /** Whether the failure of this command counts. */
  counts(producer: CommandNode, pipeline: Pipeline): boolean;
}

/** Rewrites a command line so that a pipeline fails if the command that feeds its output filters fails. */
export function withPipeFailures(line: string): string {
  return applyEdits(line, findEdits({ text: line, counts: () => true }));
}

/** The same for a shell script. */
export function scriptWithPipeFailures(text: string): string {
  return applyEdits(text, findEditsInFile(text, true));
}

/** A file's pipelines do many jobs. Only those that run a check count, and the last one if `endsCheck`. */
export function findEditsInFile(text: string, endsCheck: boolean): Edit[] {
  const counts = (producer: CommandNode, { commands, end }: Pipeline): boolean => {
    const line = text.slice(producer.pos, producer.end);
    if (producer.type !== 'Command' || ONLY_PRINTS.test(line)) return false;
    if (RUNS_CHECKS.test(line)) return true;
    // An unknown program may rely on `head` to end it.
    if (commands.some((command) => programOf(command) === 'head')) return false;
    const script = INTERPRETER.test(programOf(producer)) ? producer.args.at(0)?.text : undefined;
    return NAMED_LIKE_CHECK.test(script ?? producer.name?.text ?? '') || (endsCheck && isLastCode(text, end));
  };
  return findEdits({ text, counts, isInFile: true });
}

export function isLastCode(text: string, end: number): boolean {
  return text
    .slice(end)
    .split('\n')
    .every((line) => /^[\s;]*(#|$)/.test(line));
}

export function applyEdits(script: string, edits: readonly Edit[]): string {
  return edits.reduceRight((whole, { at, text }) => whole.slice(0, at) + text + whole.slice(at), script);
}

function findEdits(script: Script): Edit[] {
  // Such a script takes care of its exit codes itself.
  if (!script.text.includes('|') || /pipefail|PIPESTATUS/.test(script.text)) return [];
  const parsed = parse(script.text);
  return parsed.errors?.length ? [] : editsIn(parsed, script);
}

/**
 * In the order of the script. Pipelines inside substitutions and in the background are left alone. `isCondition` says
 * that the node's exit code chooses what runs next.
 */
function editsIn(node: SyntaxNode, script: Script, isCondition = false): Edit[] {
  if (node.type === 'Command') return inlineScriptEdits(node, script);
  if (node.type === 'Statement' && node.background) return [];
  const producer = node.type === 'Pipeline' ? findProducer(node, script, isCondition) : undefined;
  if (node.type === 'Pipeline' && producer !== undefined) return pipelineEdits(node, producer, script);
  const edits: Edit[] = [];
  forEachChild(node, (child) => void edits.push(...editsIn(child, script, isCondition || isConditionOf(node, child))));
  return edits;
}

function isConditionOf(node: SyntaxNode, child: SyntaxNode): boolean {
  if (node.type === 'AndOr') return child !== node.commands.at(-1);
  if (node.type === 'Pipeline') return node.prefixes.some(({ type }) => type === 'Negation');
  return 'clause' in node && node.clause === child;
}

/** The producer's exit code goes through a file, which works in every shell. Under `set -e`, the file keeps its 1. */
function pipelineEdits({ pos, end, commands }: Pipeline, producer: number, script: Script): Edit[] {
  const variable = `pawl_pipe_${pos}`;
  const file = `"$${variable}"`;
  const mark = script.isInFile ? `[ $code = 0 ] || echo >> "\${${FAILURE_MARK}:-/dev/null}"; ` : '';
  const inner = commands.flatMap((command, at) => {
    const within = editsIn(command, script);
    const between = (before: string, after: string): Edit[] => [
      // In sh, `time` is a program, and so belongs to the first command.
      { at: at === 0 ? pos : command.pos, text: before },
      ...within,
      { at: command.end, text: after },
    ];
    if (at === producer) return between(`( echo 1 >| ${file}; ( `, ` ); echo $? >| ${file} )`);
    // `head` stops reading, which would end the producer before it has an exit code of its own.
    return at > producer && programOf(command) === 'head' ? between('{ ', '; cat > /dev/null; }') : within;
  });
  return [
    { at: pos, text: `{ ${variable}=$(mktemp "\${TMPDIR:-/tmp}/pipe.XXXXXX"); ` },
    ...inner,
    { at: end, text: `; (last=$?; read -r code < ${file}; rm -f ${file}; ${mark}exit $((code ? code : last))); }` },
  ];
}

/** For `sh -c '…'`. A script that the outer shell expands is left alone. */
function inlineScriptEdits(command: Command, { isInFile }: Script): Edit[] {
  const [option, inline] = command.args;
  if (!/^(ba)?sh$/.test(programOf(command)) || !/^-\w*c$/.test(option?.text ?? '')) return [];
  if (inline?.type !== 'Word' || !/^('[^']*'|"[^"$`\\]*")$/.test(inline.text)) return [];
  const edits = findEdits({ text: inline.value, counts: () => true, isInFile });
  const quote = (text: string): string => (inline.text.startsWith('"') ? text.replace(/["$]/g, '\\$&') : text);
  return edits.map(({ at, text }) => ({ at: inline.pos + 1 + at, text: quote(text) }));
}

/** The index of the command whose exit code the pipeline loses, if there is one. */
function findProducer(pipeline: Pipeline, script: Script, isCondition: boolean): number | undefined {
  const { commands, prefixes } = pipeline;
  const texts = commands.map((command) => script.text.slice(command.pos, command.end));
  if (prefixes.some(({ type }) => type === 'Negation') || texts.some((text) => ENDLESS.test(text))) return undefined;
  // In `if tsc | grep src/; then exit 1; fi`, the search decides, and the runner is expected to fail.
  const searchDecides = texts.some((text) => ASSERTS_OR_COUNTS.test(text) || (isCondition && SEARCHES.test(text)));
  const runner = searchDecides ? -1 : texts.findIndex((text) => RUNS_CHECKS.test(text));
  const producer = runner === -1 ? commands.findLastIndex((command) => !PASS_THROUGH.test(programOf(command))) : runner;
  const text = texts[producer] ?? '';
  // The rewritten pipeline would see another `$?`.
  const isLost = producer !== -1 && producer < commands.length - 1 && !SEARCHES.test(text) && !text.includes('$?');
  return isLost && script.counts(commands[producer] as CommandNode, pipeline) ? producer : undefined;
}

function programOf(command: CommandNode): string {
  return command.type === 'Command' ? (command.name?.value.split('/').at(-1) ?? '') : '';
}
