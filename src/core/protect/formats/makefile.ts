import type { TextBlock } from './blocks.ts';

interface Statement {
  text: string;
  /** The targets of a rule, or the variable of an assignment as `$NAME`. */
  defines: string[];
  prerequisites: string[];
  recipe: string[];
}

/** These targets and variables change what every recipe does, or whether a recipe's failure counts. */
const GLOBAL = [
  '.IGNORE',
  '.ONESHELL',
  '.DEFAULT_GOAL',
  '$.DEFAULT_GOAL',
  '$SHELL',
  '$.SHELLFLAGS',
  '$MAKEFLAGS',
  'include',
];

function parseStatements(text: string): Statement[] {
  const pieces = text.match(/(?:.*\\\r?\n)*.*\r?\n?(?:(?:[ \r]*\n|#.*\r?\n)*\t(?:.*\\\r?\n)*.*\r?\n?)*/g) ?? [];
  return pieces.map((piece) => {
    const [head = '', ...body] = piece.replace(/\\\r?\n/g, ' ').split(/\r?\n/);
    const variable = /^(?:(?:export|override)\s+)*([\w.-]+)\s*[:?+!]{0,2}=/.exec(head)?.[1];
    if (variable) return { text: piece, defines: [`$${variable}`], prerequisites: [], recipe: [] };
    if (/^-?s?include\s/.test(head)) return { text: piece, defines: ['include'], prerequisites: [], recipe: [] };
    const [, targets = '', needs = '', inline = ''] = /^([^#:\t]+)::?([^;#]*);?([^#]*)/.exec(head) ?? [];
    const recipe = [inline, ...body.filter((line) => line.startsWith('\t'))].map((line) =>
      line.trim().replace(/^[@+-]+/, ''),
    );
    return {
      text: piece,
      defines: splitWords(targets),
      prerequisites: splitWords(needs),
      recipe: recipe.filter(Boolean),
    };
  });
}

function splitWords(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/**
 * The parts of a Makefile that are check scripts when make is run for `goals` (or for the first target, if there are
 * none): those targets, their prerequisites that are tasks and not files to build, and the variables that their recipes
 * use. Also returns those recipes.
 */
export function findCheckTargets(text: string, goals: readonly string[]): { targets: string[]; recipes: string[] } {
  const statements = parseStatements(text);
  const rulesFor = (target: string): Statement[] => statements.filter(({ defines }) => defines.includes(target));
  const phony = rulesFor('.PHONY').flatMap(({ prerequisites }) => prerequisites);
  const first = statements.flatMap(({ defines }) => defines).find((name) => /^(?!include$)[^.$]/.test(name));
  const targets = new Set((goals.length > 0 ? goals : [first ?? '']).filter((goal) => rulesFor(goal).length > 0));
  for (const target of targets) {
    const needed = rulesFor(target).flatMap(({ prerequisites }) => prerequisites);
    for (const name of needed.filter((name) => phony.includes(name) || /test|check|lint|verify/.test(name)))
      targets.add(name);
  }
  const recipes = [...targets].flatMap(rulesFor).flatMap(({ recipe }) => recipe);
  const variables = recipes.flatMap((line) => [...line.matchAll(/\$[({]([\w.-]+)[)}]/g)].map(([, name]) => `$${name}`));
  return { targets: [...new Set([...targets, ...variables])], recipes };
}

export function splitMakefile(text: string, targets: readonly string[]): TextBlock[] {
  return parseStatements(text).map(({ text: piece, defines }) => {
    const key = defines.find((name) => targets.includes(name) || GLOBAL.includes(name));
    return { text: piece, key: key?.replace(/^\$/, '') };
  });
}
