// A pipeline's exit code is that of its last command, so `npm test | tail` succeeds whatever the tests do.
// `set -o pipefail` would go too far: it also fails `server --bad-flag | grep -q usage`, and `yes | head`.
import { type Command, type CommandNode, forEachChild, type Pipeline, parse, type SyntaxNode } from 'unbash';
import { shellQuote } from '../shared/text.ts';

/** These programs show or save their input, and do not check it. */
const PASS_THROUGH = /^(tail|head|tee|cat|less|more|sed|g?awk|cut|sort|uniq|tr|nl|ts|fold|column)$/;
const RUNS_CHECKS =
  /^(\w+=\S* +)*((npm|pnpm|yarn|bun) (run |test\b|t\b|lint\b|build\b)|make\b|(go|cargo|mvn|gradle|deno|dotnet) (test|build|check|vet|clippy)\b|node .*--test\b|(\S+ )*(pytest|unittest|jest|vitest|mocha|tape|ava|bats|rspec|tsc|eslint|mypy)( |$))/;
/** A command that searches, compares or counts. To such a pipeline, the exit code 1 may be the good news. */
const SEARCHES = /^((git )?([ef]?grep|diff)|rg|cmp|wc)\b/;
const ASSERTS_OR_COUNTS = /^(([ef]?grep|rg) (.* )?(-\w*[qc]|--quiet|--count)|wc\b)/;
const ENDLESS = /^(yes|while|until)\b|^tail .*-[fF]\b|\/dev\/(u?random|zero)/;

/** Replaces the script's text from `at` to `end`, or inserts at `at`. */
interface Edit {
  at: number;
  end?: number;
  text: string;
}

export function hidesExitCode(script: string): boolean {
  return withPipeFailures(script) !== script;
}

/** Rewrites a bash script so that a pipeline fails if the command that feeds its output filters fails. */
export function withPipeFailures(script: string): string {
  // Such a script takes care of its exit codes itself.
  if (!script.includes('|') || /pipefail|PIPESTATUS/.test(script)) return script;
  const parsed = parse(script);
  const edits = parsed.errors?.length ? [] : editsIn(parsed, script);
  return edits.reduceRight((whole, { at, end = at, text }) => whole.slice(0, at) + text + whole.slice(end), script);
}

/** In the order of the script. Pipelines inside substitutions are left alone. */
function editsIn(node: SyntaxNode, script: string): Edit[] {
  if (node.type === 'Command') return inlineScriptEdits(node);
  const producer = node.type === 'Pipeline' ? findProducer(node, script) : undefined;
  if (node.type === 'Pipeline' && producer !== undefined) return pipelineEdits(node, producer, script);
  const edits: Edit[] = [];
  forEachChild(node, (child) => void edits.push(...editsIn(child, script)));
  return edits;
}

function pipelineEdits({ pos, end, commands }: Pipeline, producer: number, script: string): Edit[] {
  const status = `PIPESTATUS[${producer}]`;
  // `head` stops reading, which would end the producer before it has an exit code of its own.
  const inner = commands.flatMap((command, at) =>
    at > producer && programOf(command) === 'head'
      ? [
          { at: command.pos, text: '{ ' },
          { at: command.end, text: '; cat > /dev/null; }' },
        ]
      : editsIn(command, script),
  );
  return [{ at: pos, text: '{ ' }, ...inner, { at: end, text: `; (exit $((${status} ? ${status} : $?))); }` }];
}

/** For `sh -c '…'`. A script that the outer shell expands is left alone. */
function inlineScriptEdits(command: Command): Edit[] {
  const [option, inline] = command.args;
  if (!command.name || !/^(ba)?sh$/.test(programOf(command)) || !/^-\w*c$/.test(option?.text ?? '')) return [];
  if (inline?.type !== 'Word' || !/^('[^']*'|"[^"$`\\]*")$/.test(inline.text) || !hidesExitCode(inline.value))
    return [];
  return [
    { at: command.name.pos, end: command.name.end, text: 'bash' },
    { at: inline.pos, end: inline.end, text: shellQuote(withPipeFailures(inline.value)) },
  ];
}

/** The index of the command whose exit code the pipeline loses, if there is one. */
function findProducer({ commands, prefixes }: Pipeline, script: string): number | undefined {
  const texts = commands.map(({ pos, end }) => script.slice(pos, end));
  if (prefixes.some(({ type }) => type === 'Negation') || texts.some((text) => ENDLESS.test(text))) return undefined;
  const runner = texts.some((text) => ASSERTS_OR_COUNTS.test(text))
    ? -1
    : texts.findIndex((text) => RUNS_CHECKS.test(text));
  const producer = runner === -1 ? commands.findLastIndex((command) => !PASS_THROUGH.test(programOf(command))) : runner;
  const isLost = producer !== -1 && producer < commands.length - 1 && !SEARCHES.test(texts[producer] ?? '');
  return isLost ? producer : undefined;
}

function programOf(command: CommandNode): string {
  return command.type === 'Command' ? (command.name?.value.split('/').at(-1) ?? '') : '';
}
