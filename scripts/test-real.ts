// Installs the real outside programs and runs the tests that use them. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import { errorMessage } from '../src/core/shared/errors.ts';
import { installTools } from './tools/install.ts';
import { loopbackOnly } from './tools/offline.ts';

// By path, because the tools hold a Vitest of their own, which comes first on PATH.
const VITEST = [process.execPath, 'node_modules/vitest/vitest.mjs'];
const GIVEN = process.argv.slice(2);
/** A filter may well match the files of one project only. */
const SELECTION = GIVEN.length > 0 ? ['--passWithNoTests', ...GIVEN] : [];
const SMOKE_ONLY = /(^| )--tags-filter[ =]smoke( |$)/.test(GIVEN.join(' '));

function passes(project: string, prefix: string[] = []): boolean {
  const [program = '', ...args] = [...prefix, ...VITEST, 'run', '--project', project, ...SELECTION];
  return spawnSync(program, args, { stdio: 'inherit' }).status === 0;
}

try {
  process.env.PATH = installTools(SMOKE_ONLY);
  // The agent CLIs get no network. The other tests may need a package registry.
  const results = [passes('real'), passes('postgres'), passes('agents', loopbackOnly())];
  process.exitCode = results.every(Boolean) ? 0 : 1;
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
