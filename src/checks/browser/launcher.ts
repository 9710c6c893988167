// Turns a browser check into a command, which pawl then runs, confines and ends like any other check.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { BrowserCheck } from '../../core/goal/browser.ts';
import { shellQuote } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import { findBrowser } from './find.ts';
import type { BrowserJob } from './job.ts';

export interface BrowserCommand {
  command: string;
  /**
   * Paths that the command reads and that a sandbox may hide. pawl itself is often installed in the user's checkout.
   */
  reads: string[];
}

/** `env` is pawl's own environment. If the check cannot run, returns the reason. */
export function prepareBrowserCommand(
  check: BrowserCheck,
  cwd: string,
  scratch: string,
  env: Env,
): BrowserCommand | { error: string } {
  const found = findBrowser(env);
  if ('missing' in found) return { error: found.missing };
  const { resolve } = createRequire(import.meta.url);
  const program = resolve('#dist/browser.main.js');
  const job: BrowserJob = {
    ...check,
    steps: check.steps && path.resolve(cwd, check.steps),
    folder: scratch,
    chromium: found.program,
    playwright: path.dirname(resolve('playwright-core/package.json')),
    inPage: resolve('#dist/in-page.js'),
  };
  const file = path.join(scratch, 'job.json');
  fs.writeFileSync(file, JSON.stringify(job));
  const installation = path.dirname(fs.realpathSync(found.program));
  return {
    command: [process.execPath, program, file].map(shellQuote).join(' '),
    reads: [
      path.dirname(program),
      path.join(program, '../../package.json'),
      job.playwright,
      found.program,
      ...(fs.existsSync(path.join(installation, 'icudtl.dat')) ? [installation] : []),
      ...(check.steps && path.isAbsolute(check.steps) ? [check.steps] : []),
    ],
  };
}
