import fs from 'node:fs';
import path from 'node:path';
import { userHome } from '../../../agents/shared/login-status.ts';
import type { Finding } from '../../../core/checks/findings.ts';
import { type DeniedPath, findDeniedPaths } from '../../../core/diagnosis/denied-paths.ts';
import { isInside } from '../../../core/shared/paths.ts';
import { shellQuote } from '../../../core/shared/text.ts';
import { realPath } from '../../../workspace/files.ts';
import type { StepContext } from '../../context.ts';
import { runCommand } from '../../exec/command.ts';
import { agentWorktree } from '../../exec/worktrees.ts';

const MOST_PATHS = 10;

/** The first path in `failure` that the user can use, and a check cannot. */
export async function findConfinedPath(step: StepContext, failure: Finding): Promise<DeniedPath | undefined> {
  const { host, store, journal } = step.context;
  const { origin } = journal.state.spec;
  // These are hidden whatever the user asks for.
  const neverShown = [realPath(store.home), ...(origin.holdoutPaths ?? [])];
  const usable = findDeniedPaths(failure, userHome(host.env)).filter(
    (denied) => !neverShown.some((folder) => isInside(realPath(denied.path), folder)) && userCanUse(denied),
  );
  for (const denied of usable.slice(0, MOST_PATHS)) {
    const command = {
      kind: 'check',
      command: probeOf(denied),
      folder: '',
      log: 'baseline-trials',
      shared: true,
    } as const;
    if ((await runCommand(step, agentWorktree(step.context), command)).exit === 1) return denied;
  }
  return undefined;
}

function userCanUse({ path: file, access }: DeniedPath): boolean {
  try {
    fs.accessSync(access === 'read' ? file : nearestExisting(file), fs.constants[access === 'read' ? 'R_OK' : 'W_OK']);
    return (
      access === 'write' || (fs.statSync(file).isDirectory() ? fs.readdirSync(file).length : fs.statSync(file).size) > 0
    );
  } catch {
    return false;
  }
}

/** A hidden file or folder may look empty rather than absent. */
function probeOf({ path: file, access }: DeniedPath): string {
  if (access === 'write') return `test -w ${shellQuote(nearestExisting(file))}`;
  const quoted = shellQuote(file);
  return fs.statSync(file).isDirectory() ? `test -n "$(ls -A ${quoted})"` : `test -r ${quoted} -a -s ${quoted}`;
}

function nearestExisting(file: string): string {
  return fs.existsSync(file) ? file : nearestExisting(path.dirname(file));
}
