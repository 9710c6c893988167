// A pipeline's exit code is that of its last command, so `npm test | tail` succeeds whatever the tests do.
// `set -o pipefail` would go too far: it also fails `server --bad-flag | grep -q usage`, and `yes | head`.
import { type Command, type CommandNode, forEachChild, type Pipeline, parse, type SyntaxNode } from 'unbash';
import { splitMakefile } from '../protect/formats/makefile.ts';

/** These programs show or save their input, and do not check it. */
const PASS_THROUGH = /^(tail|head|tee|cat|less|more|sed|g?awk|cut|sort|uniq|tr|nl|ts|fold|column)$/;
const RUNS_CHECKS =
  /^(\w+=\S* +)*((npm|pnpm|yarn|bun) (run |test\b|t\b|lint\b|build\b)|make\b|(go|cargo|mvn|gradle|deno|dotnet) (test|build|check|vet|clippy)\b|node .*--test\b|(\S+ )*(pytest|unittest|jest|vitest|mocha|tape|ava|bats|rspec|jasmine|playwright|\S*phpunit|ctest|\S*gradlew|\S*mvnw|turbo|nx|lerna|tsc|eslint|mypy)( |$))/;
/** A command that searches, compares or counts. To such a pipeline, the exit code 1 may be the good news. */
const SEARCHES = /^((git )?([ef]?grep|diff)|rg|cmp|wc)\b/;
const ASSERTS_OR_COUNTS = /^(([ef]?grep|rg) (.* )?(-\w*[qc]|--quiet|--count)|wc\b)/;
const ENDLESS = /^(yes|while|until)\b|^tail .*-[fF]\b|\/dev\/(u?random|zero)/;

const NAMED_LIKE_CHECK = /test|check|lint|verify|spec\b/i;
const ONLY_PRINTS = /^(ls|find|git|echo|printf|which|du|ps|env)\b|--version\b/;
/** A line of a recipe with its continuations, after the marks that make reads itself. */
const RECIPE_LINE = /(?<=^\t\s*[@+-]*)(?![\s@+-])(?:.*\\\r?\n)*.*/gm;

/** Text to insert into a script. */
interface Edit {
  at: number;
  text: string;
}

interface Script {
  text: string;
  /** Whether the failure of this command counts. `end` is where its pipeline ends. */
  counts(producer: string, end: number): boolean;
}

/** Rewrites a command line so that a pipeline fails if the command that feeds its output filters fails. */
export function withPipeFailures(line: string): string {
  return applyEdits(line, findEdits({ text: line, counts: () => true }));
}

/** The same for a shell script. Its pipelines do many jobs, so only the last one counts, and those that run a check. */
export function scriptWithPipeFailures(text: string): string {
  return applyEdits(text, findEdits(asScriptFile(text, true)));
}

/** The same for the recipes of these targets. */
export function makefileWithPipeFailures(text: string, targets: readonly string[]): string {
  if (text.includes('pipefail')) return text;
  const rewriteRule = (rule: string): string =>
    rule.replace(RECIPE_LINE, (line, at: number) => {
      // Make turns `$$` into `$`. The stand-in has the same length, so positions in it are positions in the line.
      const script = asScriptFile(line.replaceAll('$$', '_$'), isLastCode(rule, at + line.length));
      const edits = findEdits(script).map((edit) => ({ ...edit, text: edit.text.split('$').join('$$') }));
      return applyEdits(line, edits);
    });
  return splitMakefile(text, targets)
    .map((block) => (targets.includes(block.key ?? '') ? rewriteRule(block.text) : block.text))
    .join('');
}

function asScriptFile(text: string, endsCheck: boolean): Script {
  const counts = (producer: string, end: number): boolean =>
    !ONLY_PRINTS.test(producer) &&
    (RUNS_CHECKS.test(producer) || NAMED_LIKE_CHECK.test(producer) || (endsCheck && isLastCode(text, end)));
  return { text, counts };
}

function isLastCode(text: string, end: number): boolean {
  return text
    .slice(end)
    .split('\n')
    .every((line) => /^[\s;]*(#|$)/.test(line));
}

function applyEdits(script: string, edits: readonly Edit[]): string {
  return edits.reduceRight((whole, { at, text }) => whole.slice(0, at) + text + whole.slice(at), script);
}

function findEdits(script: Script): Edit[] {
  // Such a script takes care of its exit codes itself.
  if (!script.text.includes('|') || /pipefail|PIPESTATUS/.test(script.text)) return [];
  const parsed = parse(script.text);
  return parsed.errors?.length ? [] : editsIn(parsed, script);
}

/** In the order of the script. Pipelines inside substitutions are left alone. */
function editsIn(node: SyntaxNode, script: Script): Edit[] {
  if (node.type === 'Command') return inlineScriptEdits(node, script);
  const producer = node.type === 'Pipeline' ? findProducer(node, script) : undefined;
  if (node.type === 'Pipeline' && producer !== undefined) return pipelineEdits(node, producer, script);
  const edits: Edit[] = [];
  forEachChild(node, (child) => void edits.push(...editsIn(child, script)));
  return edits;
}

/** The producer's exit code goes through a file, which works in every shell. Under `set -e`, the file keeps its 1. */
function pipelineEdits({ pos, end, commands }: Pipeline, producer: number, script: Script): Edit[] {
  const variable = `pawl_pipe_${pos}`;
  const file = `"$${variable}"`;
  const inner = commands.flatMap((command, at) => {
    const within = editsIn(command, script);
    const between = (before: string, after: string): Edit[] => [
      { at: command.pos, text: before },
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
    { at: end, text: `; (last=$?; read -r code < ${file}; rm -f ${file}; exit $((code ? code : last))); }` },
  ];
}

/** For `sh -c '…'`. A script that the outer shell expands is left alone. */
function inlineScriptEdits(command: Command, outer: Script): Edit[] {
  const [option, inline] = command.args;
  if (!/^(ba)?sh$/.test(programOf(command)) || !/^-\w*c$/.test(option?.text ?? '')) return [];
  if (inline?.type !== 'Word' || !/^('[^']*'|"[^"$`\\]*")$/.test(inline.text)) return [];
  const edits = findEdits({ text: inline.value, counts: (producer) => outer.counts(producer, command.end) });
  const quote = (text: string): string => (inline.text.startsWith('"') ? text.replace(/["$]/g, '\\$&') : text);
  return edits.map(({ at, text }) => ({ at: inline.pos + 1 + at, text: quote(text) }));
}

/** The index of the command whose exit code the pipeline loses, if there is one. */
function findProducer({ commands, prefixes, end }: Pipeline, script: Script): number | undefined {
  const texts = commands.map((command) => script.text.slice(command.pos, command.end));
  if (prefixes.some(({ type }) => type === 'Negation') || texts.some((text) => ENDLESS.test(text))) return undefined;
  const runner = texts.some((text) => ASSERTS_OR_COUNTS.test(text))
    ? -1
    : texts.findIndex((text) => RUNS_CHECKS.test(text));
  const producer = runner === -1 ? commands.findLastIndex((command) => !PASS_THROUGH.test(programOf(command))) : runner;
  const text = texts[producer] ?? '';
  // The rewritten pipeline would see another `$?`.
  const isLost = producer !== -1 && producer < commands.length - 1 && !SEARCHES.test(text) && !text.includes('$?');
  return isLost && script.counts(text, end) ? producer : undefined;
}

function programOf(command: CommandNode): string {
  return command.type === 'Command' ? (command.name?.value.split('/').at(-1) ?? '') : '';
}
