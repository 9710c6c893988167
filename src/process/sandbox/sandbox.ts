import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ConfinementPolicy } from '../../core/security/path-rules.ts';
import { errorMessage, InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { readProcFile } from '../cleanup/mark.ts';
import { runProgram } from '../program.ts';
import { type Env, which } from '../which.ts';
import { bubblewrapFlags } from './bubblewrap.ts';
import { seatbeltFlags } from './seatbelt.ts';

/** The system's program that confines a command: bubblewrap, or sandbox-exec on macOS. */
export interface Sandbox {
  /**
   * The program's full path. It is looked up once, so that a change in a worktree cannot put another program first on
   * PATH.
   */
  program: string;
  /** The program and arguments to put before a command. */
  prefix(confinement: ConfinementPolicy): string[];
}

const SYSTEM =
  process.platform === 'darwin'
    ? {
        name: 'sandbox-exec',
        flags: seatbeltFlags,
        install: 'It comes with macOS, in /usr/bin.',
        remedy: (): string => 'It cannot start inside another sandbox, so start pawl from a terminal of its own.',
      }
    : {
        name: 'bwrap',
        flags: bubblewrapFlags,
        install: 'Install the package bubblewrap, as with: sudo apt install bubblewrap',
        remedy: linuxRemedy,
      };

/** Kernel settings that can forbid user namespaces. */
const NAMESPACE_SETTINGS = [
  { name: 'kernel.apparmor_restrict_unprivileged_userns', forbids: '1', allows: '0' },
  { name: 'kernel.unprivileged_userns_clone', forbids: '0', allows: '1' },
  { name: 'user.max_user_namespaces', forbids: '0', allows: '15000' },
];

function linuxRemedy(): string {
  const setting = NAMESPACE_SETTINGS.find(
    ({ name, forbids }) => readProcFile('sys', name.replace('.', '/')).trim() === forbids,
  );
  return setting
    ? `It needs user namespaces. To allow them: sudo sysctl -w ${setting.name}=${setting.allows}\nTo keep that after a restart, put the setting in a file in /etc/sysctl.d.`
    : 'It needs user namespaces. In Docker, start the container with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined';
}

/** What to do when a sandbox, pawl's or a CLI's own, cannot start on this machine. */
export function sandboxRemedy(): string {
  return SYSTEM.remedy();
}

/** How long a successful probe is remembered, so that a run and its children share one probe. */
const PROBE_VALID_MS = 60_000;
const WORKED_AT = new Map<string, number>();

/**
 * Returns the sandbox if a probe shows that it works. Otherwise says why it does not work here, and how to fix that.
 */
export async function trySandbox(env: Env, strict: boolean): Promise<Sandbox | { error: string }> {
  const program = which(SYSTEM.name, env);
  if (!program) return { error: `It needs ${SYSTEM.name}, which is not on PATH. ${SYSTEM.install}` };
  const sandbox = {
    program,
    prefix: (confinement: ConfinementPolicy): string[] => [program, ...SYSTEM.flags(confinement)],
  };
  const key = `${strict} ${program}`;
  if (Date.now() - (WORKED_AT.get(key) ?? 0) < PROBE_VALID_MS) return sandbox;
  const problem = await probeSandbox(sandbox, strict);
  if (problem) return { error: `${SYSTEM.name} does not work here: ${oneLine(problem, 300)}. ${SYSTEM.remedy()}` };
  WORKED_AT.set(key, Date.now());
  return sandbox;
}

/** For `--sandbox`. Throws if the sandbox does not work, because pawl never falls back to running without it. */
export async function requireSandbox(env: Env): Promise<Sandbox> {
  const tried = await trySandbox(env, true);
  if ('error' in tried) throw new InputError(`The sandbox cannot be used. ${tried.error}`);
  return tried;
}

/** Tries a write that must succeed, and a write and a read that must fail. Returns what went wrong, if anything. */
async function probeSandbox({ prefix }: Sandbox, strict: boolean): Promise<string | undefined> {
  const outside = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-')));
  const hidden = path.join(outside, 'hidden');
  const inside = path.join(hidden, 'inside');
  fs.mkdirSync(inside, { recursive: true });
  fs.writeFileSync(path.join(hidden, 'secret'), 'read\n');
  const [program = '', ...args] = prefix({
    strict,
    rules: [
      { path: outside, access: 'read' },
      { path: hidden, access: 'hidden' },
      { path: inside, access: 'write' },
    ],
    network: !strict,
    keychain: false,
  });
  const script = 'exec 2>/dev/null; (read -r line < ../secret; echo "$line") > allowed; (echo > ../../forbidden); true';
  try {
    const trial = { program, args: [...args, '/bin/sh', '-c', script], cwd: inside, env: {}, timeoutMs: 20_000 };
    const failure = await runProgram(trial).then(
      ({ code, stderr }) => (code === 0 ? undefined : stderr || `a trial command exited with ${code}`),
      errorMessage,
    );
    const allowed = path.join(inside, 'allowed');
    const confined =
      fs.existsSync(allowed) &&
      fs.readFileSync(allowed, 'utf8') === '\n' &&
      !fs.existsSync(path.join(outside, 'forbidden'));
    return failure ?? (confined ? undefined : 'it did not confine a trial command');
  } finally {
    fs.rmSync(outside, { recursive: true, force: true });
  }
}
