// Failures behind pipes in a Makefile's recipes. They are rewritten before make has expanded its variables, so a line is
// left alone if its variables could change how it reads.
import { splitMakefile } from '../protect/formats/makefile.ts';
import { applyEdits, findEditsInFile, isLastCode } from './pipes.ts';

/** A line of a recipe with its continuations, after the marks that make reads itself. */
const RECIPE_LINE = /(?<=^\t\s*[@+-]*)(?![\s@+-])(?:.*\\\r?\n)*.*/gm;
const FIRST_VARIABLE = /^\$[({]([\w.-]+)[)}]/;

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
  if (variable && name !== 'MAKE') {
    const values = valuesOf(makefile, name ?? '');
    // As in `$(Q)pytest`, where Q is `@` or empty.
    if (values.length > 0 && values.every((value) => /^[@+-]*$/.test(value)))
      return variable + rewriteLine(makefile, line.slice(variable.length), isLast);
    if (values.length === 0 || !values.every((value) => /^[\w./]/.test(value))) return line;
  } else if (/^\$(?![$]|\(MAKE\))/.test(line)) return line;

  // Make turns `$$` into `$`. The stand-in has the same length, so positions in it are positions in the line.
  const edits = findEditsInFile(line.replaceAll('$$', '_$'), isLast);
  return applyEdits(
    line,
    edits.map((edit) => ({ ...edit, text: edit.text.split('$').join('$$') })),
  );
}

function valuesOf(makefile: string, variable: string): string[] {
  const assignments = makefile.matchAll(/^[ \t]*(?:export +)?([\w.-]+)[ \t]*[:?]{0,2}=(.*)/gm);
  return [...assignments].flatMap(([, name, value = '']) => (name === variable ? value.trim() : []));
}
