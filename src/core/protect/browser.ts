// In a browser check, the steps are the check script. The command that starts the app is part of the product.
import { posix } from 'node:path';
import type { Check } from '../goal/goal.ts';
import { packageScript, simpleCommands } from '../shared/shell.ts';
import type { ReadBase } from './check-scripts.ts';
import { PRODUCT } from './script-files.ts';

const SIBLING = /(?:require\(|import\(|from |import )['"](\.\/[^'"\n]+)['"]/g;
/** The package scripts that serve an app. Any other script, such as `build`, may also be part of a check. */
const SERVES = /^(start|dev|serve|preview)(:|$)/;

/**
 * The steps file, and the files that it imports from its own folder. Imports are left out if that folder is the root,
 * the checks' `folder` or a source folder, because the files there are under test.
 */
export async function stepsWithImports(file: string, folder: string, read: ReadBase): Promise<string[]> {
  const files = new Set([file]);
  if (['.', folder].includes(posix.dirname(file)) || PRODUCT.test(file)) return [file];
  for (const importer of files) {
    for (const [, name = ''] of ((await read(importer)) ?? '').matchAll(SIBLING)) {
      for (const path of ['', '.js'].map((ending) => posix.join(posix.dirname(importer), name + ending))) {
        if ((await read(path)) !== undefined) files.add(path);
      }
    }
  }
  return [...files];
}

/** The package scripts that serve the app for a browser check, and that no other check names. */
export function appScripts(checks: readonly Check[]): string[] {
  const scriptsOf = (some: Check[]): string[] =>
    some.flatMap(({ run }) => simpleCommands(run)).flatMap(({ words }) => packageScript(words) ?? []);
  const usedByChecks = scriptsOf(checks.filter(({ browser }) => !browser));
  return scriptsOf(checks.filter(({ browser }) => browser)).filter(
    (name) => SERVES.test(name) && !usedByChecks.includes(name),
  );
}
