// The parts of a script or a Makefile that run whatever its arguments and variables are.

import { forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';

const CONDITION = /^(\[|test |command -v |which )/;
const ENDS_SCRIPT = /^(exit|exec|return)$/;

/** A script without its branches, loops and functions, and without what follows a command that may end it. */
export function unconditionalScript(script: string): string {
  const { commands, errors } = parse(script);
  return errors?.length ? '' : ofStatements(commands, script);
}

/** A Makefile without its `ifdef` and `ifeq` sections. */
export function unconditionalMakefile(makefile: string): string {
  let depth = 0;
  const kept: string[] = [];
  for (const line of makefile.split('\n')) {
    if (/^ *ifn?(def|eq)\b/.test(line)) depth++;
    if (depth === 0) kept.push(line);
    if (/^ *endif\b/.test(line)) depth--;
  }
  return kept.join('\n');
}

function ofStatements(statements: readonly Statement[], script: string): string {
  const lines: string[] = [];
  for (const statement of statements) {
    if (!statement.background) lines.push(ofCommand(statement.command, script, statement === statements.at(-1)));
    if (mayEndScript(statement)) break;
  }
  return lines.join('\n');
}

function ofCommand(node: SyntaxNode, script: string, isLast: boolean): string {
  const textOf = ({ pos, end }: SyntaxNode): string => script.slice(pos, end);
  if (node.type === 'Subshell') return ofStatements(node.body.commands, script);
  if (node.type === 'AndOr') {
    // At the end of a script, `build && test` cannot succeed without running both.
    const needsAll =
      isLast && !node.operators.includes('||') && !node.commands.map(textOf).some((text) => CONDITION.test(text));
    const commands = needsAll ? node.commands : node.commands.slice(0, 1);
    return commands.map((command) => ofCommand(command, script, isLast)).join('\n');
  }
  const isSimple = (node.type === 'Pipeline' ? node.commands : [node]).every(({ type }) => type === 'Command');
  // A string of several lines and a here-document would be read as commands.
  return isSimple && !/(?<!\\)\n|<</.test(textOf(node)) ? textOf(node) : '';
}

function mayEndScript(node: SyntaxNode): boolean {
  let mayEnd = node.type === 'Command' && ENDS_SCRIPT.test(node.name?.value ?? '');
  forEachChild(node, (child) => {
    mayEnd ||= mayEndScript(child);
  });
  return mayEnd;
}
