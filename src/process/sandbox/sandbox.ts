import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Confinement } from '../../core/confinement.ts';
import { InputError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { type Env, which } from '../which.ts';
import { bubblewrapFlags } from './bubblewrap.ts';
import { seatbeltFlags } from './seatbelt.ts';

export interface Sandbox {
  /** The program's full path. It is found once, so that no change to a worktree can put another first on PATH. */
  program: string;
  /** What to put before a command. */
  prefix(confinement: Confinement): string[];
}

const SYSTEM =
  process.platform === 'darwin'
    ? { name: 'sandbox-exec', flags: seatbeltFlags, install: 'It comes with macOS, in /usr/bin.', mend: '' }
    : {
        name: 'bwrap',
        flags: bubblewrapFlags,
        install: 'Install the package bubblewrap, as with: sudo apt install bubblewrap',
        mend: ' It needs user namespaces, which containers and Ubuntu 24.04 may forbid.',
      };

export function findSandbox(env: Env): Sandbox {
  const program = which(SYSTEM.name, env);
  if (!program) throw new InputError(`The sandbox needs ${SYSTEM.name}, which is not on PATH. ${SYSTEM.install}`);
  return { program, prefix: (confinement: Confinement): string[] => [program, ...SYSTEM.flags(confinement)] };
}

/** The system's sandbox, once it has been seen to work. pawl never runs unconfined in its place. */
export async function requireSandbox(env: Env): Promise<Sandbox> {
  const sandbox = findSandbox(env);
  const fault = await faultOf(sandbox);
  if (fault) throw new InputError(`The sandbox does not work here: ${oneLine(fault, 300)}.${SYSTEM.mend}`);
  return sandbox;
}

/** Tries one write that must work and one that must not. */
async function faultOf({ prefix }: Sandbox): Promise<string | undefined> {
  const outside = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-')));
  const inside = fs.mkdtempSync(outside + path.sep);
  const [program = '', ...args] = prefix({
    rules: [{ path: inside, access: 'write' }],
    network: false,
    keychain: false,
  });
  const trial = ['/bin/sh', '-c', 'echo > allowed; (echo > ../forbidden) 2>/dev/null; true'];
  try {
    const complaint = await new Promise<string | undefined>((resolve) => {
      execFile(program, [...args, ...trial], { cwd: inside, env: {}, timeout: 20_000 }, (error, _, stderr) =>
        resolve(error ? stderr || error.message : undefined),
      );
    });
    const holds = fs.existsSync(path.join(inside, 'allowed')) && !fs.existsSync(path.join(outside, 'forbidden'));
    return complaint ?? (holds ? undefined : 'it did not confine a trial command');
  } finally {
    fs.rmSync(outside, { recursive: true, force: true });
  }
}
