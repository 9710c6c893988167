// Keeps a pipe from hiding a failure: in a check's own command line, and in the package scripts that it runs.
import fs from 'node:fs';
import path from 'node:path';
import { hidesExitCode, withPipeFailures } from '../core/checks/pipes.ts';
import { readJson } from '../core/protect/formats/manifests.ts';
import { shellQuote } from '../core/shared/text.ts';
import { shellArgv } from '../process/shell.ts';
import type { Env } from '../process/which.ts';
import type { CheckContext } from './read-check.ts';

const PACKAGE_MANAGER = /\b(npm|pnpm|yarn)\b/;

/** The command to run, and the variables to add. Only bash can tell the exit codes within a pipeline. */
export function exposePipeFailures(check: CheckContext): { command: string; env: Env } {
  const [shell = ''] = shellArgv('');
  if (!shell.endsWith('bash')) return { command: check.command, env: {} };
  const scripts = PACKAGE_MANAGER.test(check.command) ? readPackageScripts(check.cwd).filter(hidesExitCode) : [];
  return {
    command: withPipeFailures(check.command),
    env: scripts.length > 0 ? { npm_config_script_shell: writeScriptShell(shell, scripts, check) } : {},
  };
}

function readPackageScripts(folder: string): string[] {
  try {
    const { scripts = {} } = readJson(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    return Object.values(Object(scripts)).filter((script) => typeof script === 'string');
  } catch {
    // The package manager reports a missing or broken manifest itself.
    return [];
  }
}

/** A shell for the package manager, which calls it with `-c SCRIPT`. Other scripts than these run in their usual shell. */
function writeScriptShell(bash: string, scripts: readonly string[], check: CheckContext): string {
  const cases = scripts.map(
    (script) => `  ${shellQuote(script)}) exec ${shellQuote(bash)} --norc -c ${shellQuote(withPipeFailures(script))};;`,
  );
  const file = path.join(check.scratch, 'script-shell');
  fs.writeFileSync(
    file,
    ['#!/bin/sh', 'case $2 in', ...cases, 'esac', `exec ${shellQuote(usualShell(check))} "$@"\n`].join('\n'),
    { mode: 0o755 },
  );
  return file;
}

function usualShell({ cwd, root, env }: CheckContext): string {
  const files = [cwd, root, env.HOME ?? root].map((folder) => path.join(folder, '.npmrc')).filter(fs.existsSync);
  const configured = files.map((file) => /^script-shell *= *"?([^"\r\n]+)/m.exec(fs.readFileSync(file, 'utf8'))?.[1]);
  return configured.find(Boolean)?.trim() ?? 'sh';
}
