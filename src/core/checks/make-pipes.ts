// Failures behind pipes in a Makefile's recipes. They are rewritten before make has expanded its variables, so a line is
// left alone if its variables could change how it reads.
import { splitMakefile } from '../protect/formats/makefile.ts';
import { applyEdits, findEditsInFile, isLastCode } from './pipes.ts';

/** A line of a recipe with its continuations, after the marks that make reads itself. */
const RECIPE_LINE = /(?<=^\t\s*[@+-]*)(?![\s@+-])(?:.*\\\r?\n)*.*/gm;
const FIRST_VARIABLE = /^\$[({]([\w.-]+)[)}]/;
const NAMES_PROGRAM = /^\$[({]((MAKE|CURDIR|PWD|HOME)[)}]|(shell|abspath|realpath) )/;

export function makefileWithPipeFailures(makefile: string, targets: readonly string[]): string {
  if (/pipefail|^\.ONESHELL[\s\S]*<</m.test(makefile)) return makefile;
  const rewriteRule = (rule: string): string =>
    rule.replace(RECIPE_LINE, (line, at: number) => rewriteLine(makefile, line, isLastCode(rule, at + line.length)));
  return splitMakefile(makefile, targets)
    .map((block) => (targets.includes(block.key ?? '') ? rewriteRule(block.text) : block.text))
    .join('');
}

function rewriteLine(makefile: string, line: string, isLast: boolean): string {
  const macros = [...makefile.matchAll(/^define +([\w.-]+)/gm)].map(([, name]) => name);
  const usesMacro = [...line.matchAll(/\$[({]([\w.-]+)/g)].some(([, name]) => name === 'call' || macros.includes(name));
  if (usesMacro) return line;
  const [variable, name] = FIRST_VARIABLE.exec(line) ?? [];
  const values = valuesOf(makefile, name ?? '');
  // As in `$(Q)pytest`, where Q is `@` or empty.
  if (variable && values.length > 0 && values.every((value) => /^[@+-]*$/.test(value)))
    return variable + rewriteLine(makefile, line.slice(variable.length), isLast);
  if (!startsWithCommand(makefile, line)) return line;

  // Make turns `$$` into `$`. The stand-in has the same length, so positions in it are positions in the line.
  const edits = findEditsInFile(line.replaceAll('$$', '_$'), isLast);
  return applyEdits(
    line,
    edits.map((edit) => ({ ...edit, text: edit.text.split('$').join('$$') })),
  );
}

/** Whether the text is known to expand to a shell command, with none of make's marks before it. */
function startsWithCommand(makefile: string, text: string, expanding: readonly string[] = []): boolean {
  if (/^([^$@+-]|\$\$)/.test(text) || NAMES_PROGRAM.test(text)) return true;
  const [variable, name] = FIRST_VARIABLE.exec(text) ?? [];
  if (!variable || !name) return false;
  // In `RUN := $(RUN) -v`, the variable's other values decide.
  if (expanding.includes(name)) return true;
  const values = valuesOf(makefile, name).map((value) => (value + text.slice(variable.length)).trimStart());
  return values.length > 0 && values.every((value) => startsWithCommand(makefile, value, [...expanding, name]));
}

function valuesOf(makefile: string, variable: string): string[] {
  const assignments = makefile.matchAll(/^[ \t]*(?:export +)?([\w.-]+)[ \t]*[:?]{0,2}=(.*)/gm);
  return [...assignments].flatMap(([, name, value = '']) => (name === variable ? value.trim() : []));
}
