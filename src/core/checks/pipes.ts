// A pipeline's exit code is that of its last command, so `npm test | tail` succeeds whatever the tests do.
// `set -o pipefail` would go too far: it also fails `server --bad-flag | grep -q usage`, and `yes | head`.
import { type CommandNode, forEachChild, type Pipeline, parse, type SyntaxNode } from 'unbash';

/** These programs show or save their input, and do not check it. */
const PASS_THROUGH = /^(tail|head|tee|cat|less|more|sed|g?awk|cut|sort|uniq|tr|nl|ts|fold|column)$/;
const RUNS_CHECKS =
  /^(\w+=\S* +)*((npm|pnpm|yarn|bun|go|cargo|make|mvn|gradle|deno|dotnet) (run )?(test|t|lint|build|check|vet|clippy)\b|node .*--test\b|(\S+ )*(pytest|unittest|jest|vitest|mocha|tape|ava|bats|rspec|tsc|eslint|mypy)( |$))/;
const ENDLESS = /^(yes\b|tail .*-[fF]\b|cat \/dev\/)/;

interface HidingPipe {
  pipeline: Pipeline;
  /** The index of the command whose exit code is lost. */
  producer: number;
}

export function hidesExitCode(script: string): boolean {
  return findHidingPipes(script).length > 0;
}

/** Rewrites a bash script so that a pipeline fails if the command that feeds its output filters fails. */
export function withPipeFailures(script: string): string {
  const insertions = findHidingPipes(script).flatMap(({ pipeline, producer }) => {
    const status = `PIPESTATUS[${producer}]`;
    // `head` stops reading, which would end the producer before it has an exit code of its own.
    const drained = pipeline.commands
      .slice(producer + 1)
      .filter((command) => programOf(command) === 'head')
      .flatMap(({ pos, end }) => [
        { at: pos, text: '{ ' },
        { at: end, text: '; cat > /dev/null; }' },
      ]);
    return [
      { at: pipeline.pos, text: '{ ' },
      ...drained,
      { at: pipeline.end, text: `; (exit $((${status} ? ${status} : $?))); }` },
    ];
  });
  return insertions.reduceRight((text, insertion) => {
    return text.slice(0, insertion.at) + insertion.text + text.slice(insertion.at);
  }, script);
}

/** In the order of the script. Pipelines inside substitutions and inside other pipelines are left out. */
function findHidingPipes(script: string): HidingPipe[] {
  if (!script.includes('|') || script.includes('pipefail')) return [];
  const found: HidingPipe[] = [];
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Pipeline' && node.commands.length > 1) {
      const producer = findProducer(node, script);
      if (producer !== undefined) found.push({ pipeline: node, producer });
    } else if (node.type !== 'Command') forEachChild(node, visit);
  };
  const parsed = parse(script);
  if (!parsed.errors?.length) visit(parsed);
  return found;
}

function findProducer({ commands, prefixes }: Pipeline, script: string): number | undefined {
  const texts = commands.map(({ pos, end }) => script.slice(pos, end));
  const expectsFailure = prefixes.some(({ type }) => type === 'Negation');
  const isAssertion = texts.some((text) => /^([ef]?grep|rg) (.* )?(-\w*q|--quiet)/.test(text));
  const runner = isAssertion ? -1 : texts.findIndex((text) => RUNS_CHECKS.test(text));
  const producer = runner === -1 ? commands.findLastIndex((command) => !PASS_THROUGH.test(programOf(command))) : runner;
  if (expectsFailure || producer === -1 || producer === commands.length - 1) return undefined;
  return texts.some((text) => ENDLESS.test(text)) ? undefined : producer;
}

function programOf(command: CommandNode): string {
  return command.type === 'Command' ? (command.name?.value.split('/').at(-1) ?? '') : '';
}
