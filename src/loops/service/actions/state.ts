// Carries pawl's state from one job to the next, in one encrypted file.

import fs from 'node:fs';
import path from 'node:path';
import { findStateLoss, type StateLoss } from '../../../core/loops/workflow/state-loss.ts';
import { InputError, OutsideError } from '../../../core/shared/errors.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { runProgram } from '../../../process/program.ts';
import type { Env } from '../../../process/which.ts';
import { homeOf } from '../../../store/home.ts';
import { withTempFolder } from '../../../workspace/files.ts';
import { gitIn } from '../../../workspace/git/git.ts';
import { decryptFile, encryptFile } from './encrypted-file.ts';
import { readLatestJob, recordJob } from './latest-job.ts';

export const KEY_VARIABLE = 'PAWL_STATE_KEY';
export const MAKE_KEY = `openssl rand -hex 32 | gh secret set ${KEY_VARIABLE}`;
const LEAST_KEY_LENGTH = 32;
const TAR_TIMEOUT_MS = 10 * 60_000;

/** The file in pawl's home that holds the id of the job which is using the state. */
const JOB_FILE = 'workflow-job';
const CARRIED = [JOB_FILE, 'pawl.db', 'pawl.db-wal', 'work.bundle', 'runs'];

const LOSSES: Record<StateLoss, string> = {
  missing: 'The workflow has run before, but its state is not in the cache.',
  outdated: 'The state in the cache is not that of the latest job, whose own state was not saved or is gone.',
};

export interface RestoreOptions {
  ranBefore: boolean;
  /** A person has said that the loops may go on with an older state, or with none. */
  acceptLoss: boolean;
}

export interface Restored {
  found: boolean;
  acceptedLoss: StateLoss | null;
}

/** Unpacks `file` into pawl's home, if it exists, and records on `origin` that this job has taken over. */
export async function restoreState(file: string, cwd: string, env: Env, options: RestoreOptions): Promise<Restored> {
  const secret = requireKey(env);
  const home = homeOf(env);
  const found = fs.existsSync(file);
  if (found && fs.existsSync(path.join(home, 'pawl.db')))
    throw new InputError(`${home} holds a store already, and pawl does not write over it.`);
  const git = gitIn(cwd, env);
  return withTempFolder(async (folder) => {
    const archive = path.join(folder, 'state.tgz');
    if (found && !(await decryptFile(file, archive, secret)))
      throw new InputError(
        `The state cannot be decrypted: ${KEY_VARIABLE} is not the key that it was saved with, or the file is damaged. Put that key back. If it is lost, delete the caches whose names begin with pawl-state.`,
      );
    const savedBy = found ? await tar(['-xzOf', archive, JOB_FILE], folder, env) : undefined;
    const latestJob = await readLatestJob(git);
    const loss = findStateLoss({ savedBy, latestJob, ranBefore: options.ranBefore });
    if (loss && !options.acceptLoss)
      throw new OutsideError(
        `${LOSSES[loss]} The loops would forget what they have spent and handled, so nothing was run. To go on regardless, start the workflow by hand with accept-loss.`,
      );
    fs.mkdirSync(home, { recursive: true, mode: 0o700 });
    if (found) await tar(['-xzf', archive], home, env);
    fs.writeFileSync(path.join(home, JOB_FILE), await recordJob(git, latestJob));
    return { found, acceptedLoss: loss ?? null };
  });
}

export async function saveState(file: string, env: Env): Promise<void> {
  const secret = requireKey(env);
  const home = homeOf(env);
  const present = CARRIED.filter((name) => fs.existsSync(path.join(home, name)));
  if (!present.includes(JOB_FILE)) throw new InputError('This job has no state to save. Run pawl state restore first.');
  await withTempFolder(async (folder) => {
    const archive = path.join(folder, 'state.tgz');
    await tar(['-czf', archive, ...present], home, env);
    await encryptFile(archive, file, secret);
  });
}

function requireKey(env: Env): string {
  const secret = env[KEY_VARIABLE]?.trim() ?? '';
  if (secret.length >= LEAST_KEY_LENGTH) return secret;
  const problem = secret ? `has fewer than ${LEAST_KEY_LENGTH} characters` : 'is not set';
  throw new InputError(`The secret ${KEY_VARIABLE}, which encrypts pawl’s state, ${problem}. To make one: ${MAKE_KEY}`);
}

async function tar(args: readonly string[], cwd: string, env: Env): Promise<string> {
  const { code, stdout, stderr } = await runProgram({ program: 'tar', args, cwd, env, timeoutMs: TAR_TIMEOUT_MS });
  if (code !== 0) throw new OutsideError(`tar failed on pawl’s state: ${oneLine(stderr, 500)}`);
  return stdout.toString();
}
