// direnv runs an `.envrc` only if the user has allowed it at that very path, and a worktree has another path.

import fs from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'smol-toml';
import { isInside } from '../core/shared/paths.ts';
import { runProgram } from '../process/program.ts';
import { type Env, which } from '../process/which.ts';
import { readIfExists } from './files.ts';
import { folderAndParents } from './packages/projects.ts';

const STATUS_TIMEOUT_MS = 60_000;

/** Whether direnv is installed, and the user has allowed the `.envrc` that applies in `folder`. */
export async function hasAllowedEnvrc(checkout: string, folder: string, env: Env): Promise<boolean> {
  const hasFile = folderAndParents(folder).some((each) => fs.existsSync(path.join(checkout, each, '.envrc')));
  const direnv = hasFile && which('direnv', env);
  if (!direnv) return false;
  const call = {
    program: direnv,
    args: ['status'],
    cwd: path.join(checkout, folder),
    env,
    timeoutMs: STATUS_TIMEOUT_MS,
  };
  const status = await runProgram(call).catch(() => undefined);
  // From version 2.33 on, 0 stands for "allowed".
  return /^Found RC allowed (true|0)$/m.test(status?.stdout.toString() ?? '');
}

/** Whether direnv has put the checkout's variables into `env`. */
export function isDirenvLoaded(checkout: string, env: Env): boolean {
  return isInside(env.DIRENV_DIR?.replace(/^-/, '') ?? '/', checkout);
}

/** The variables with which direnv has the user's settings, and trusts the worktree at `root`. */
export function trustWorktree(root: string, scratch: string, env: Env): Env {
  const users = env.DIRENV_CONFIG ?? path.join(env.XDG_CONFIG_HOME || path.join(env.HOME ?? '', '.config'), 'direnv');
  const own = fs.mkdtempSync(path.join(scratch, 'direnv-'));
  for (const name of ['direnvrc', 'lib']) fs.symlinkSync(path.join(users, name), path.join(own, name));
  const settings = parse(readIfExists(path.join(users, 'direnv.toml')) ?? '');
  fs.writeFileSync(path.join(own, 'direnv.toml'), stringify({ ...settings, whitelist: { prefix: [root] } }));
  return { DIRENV_CONFIG: own };
}
