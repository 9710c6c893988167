// Finds the checks of a project that has configured none for pawl.
import fs from 'node:fs';
import path from 'node:path';
import { suggestCheck } from '../../config/goal/suggest-check.ts';
import type { Check, Stage } from '../../core/goal/goal.ts';
import {
  findDeployCommand,
  readRecipe,
  STATIC_TASK,
  type TaskLookup,
  unittestCommand,
} from '../../core/learning/audit/commands.ts';
import { namedAsTest } from '../../core/protect/patterns.ts';
import { oneLine } from '../../core/shared/text.ts';
import { type Env, which } from '../../process/which.ts';
import { readIfExists } from '../../workspace/files.ts';
import { gitIn } from '../../workspace/git/git.ts';

type Read = (file: string) => string;

export interface Discovered {
  checks: Check[];
  /** Says which commands were left out, and why. */
  warnings: string[];
}

export async function discoverChecks(folder: string, checkout: string, env: Env): Promise<Discovered> {
  const read: Read = (file) => readIfExists(path.join(folder, file)) ?? '';
  const scripts = scriptsIn(read('package.json'));
  const makefile = read('Makefile');
  const tasks: TaskLookup = (runner, name) =>
    runner === 'make'
      ? readRecipe(makefile, name)
      : ['pre', '', 'post'].flatMap((hook) => scripts.get(hook + name) ?? []);
  const test = suggestCheck(folder, checkout, env) ?? (await bareTestCommand(folder, read, env));
  const manager = /^(pnpm|yarn|bun) /.exec(test ?? '')?.[1] ?? 'npm';
  const own = [
    ...[...scripts.keys()].filter((name) => STATIC_TASK.test(name)).map((name) => `${manager} run ${name}`),
    ...[...makefile.matchAll(/^([\w-]+)\s*:(?!=)/gm)].flatMap(([, name = '']) =>
      STATIC_TASK.test(name) ? `make ${name}` : [],
    ),
  ];
  const found: Discovered = { checks: [], warnings: [] };
  const add = (run: string, stage: Stage): void => {
    const ships = findDeployCommand(run, tasks);
    if (ships)
      found.warnings.push(
        `\`${run}\` was not run, because it leads to \`${oneLine(ships, 80)}\`. If that is safe, name it with --check.`,
      );
    else found.checks.push({ name: run, run, stage });
  };
  for (const run of new Set(own.length > 0 ? own : usualLinters(folder, read, test))) add(run, 'static');
  if (test) add(test, 'test');
  return found;
}

function scriptsIn(manifest: string): Map<string, string> {
  try {
    return new Map(Object.entries(JSON.parse(manifest).scripts ?? {}).map(([name, run]) => [name, String(run)]));
  } catch {
    return new Map();
  }
}

function usualLinters(folder: string, read: Read, test = ''): string[] {
  const has = (...files: string[]): boolean => files.some((file) => fs.existsSync(path.join(folder, file)));
  const python = /^(uv|poetry) run /.exec(test)?.[0] ?? '';
  const pyproject = read('pyproject.toml');
  const signs: [present: boolean, command: string][] = [
    [has('tsconfig.json') && read('package.json').includes('"typescript"'), 'npx --no-install tsc --noEmit'],
    [has('ruff.toml', '.ruff.toml') || pyproject.includes('[tool.ruff'), `${python}ruff check .`],
    [has('mypy.ini', '.mypy.ini') || pyproject.includes('[tool.mypy'), `${python}mypy .`],
    [has('.flake8'), `${python}flake8`],
    [has('go.mod'), 'go vet ./...'],
    [has('Cargo.toml'), 'cargo check'],
  ];
  return signs.filter(([present]) => present).map(([, command]) => command);
}

/** The test command for a project that has test files, but no file that says how to run them. */
async function bareTestCommand(folder: string, read: Read, env: Env): Promise<string | undefined> {
  const files = await gitIn(folder, env).list(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const tests = files.filter((file) => namedAsTest(file) && !/(^|\/)(node_modules|\.?venv)\//.test(file));
  if (tests.some((file) => /\.[cm]?js$/.test(file) && read(file).includes('node:test'))) return 'node --test';
  const python = tests.filter((file) => file.endsWith('.py'));
  if (python.length === 0) return undefined;
  const plain = which('pytest', env) ? [] : python.filter((file) => read(file).includes('unittest'));
  return plain.length > 0 ? unittestCommand(plain, files) : 'pytest';
}
