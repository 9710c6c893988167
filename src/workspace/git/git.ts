import { errorCode, OutsideError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { type ProgramOutput, runProgram } from '../../process/program.ts';
import { type Env, which } from '../../process/which.ts';
import { fromBytes, toBytes } from './path-bytes.ts';

const TIMEOUT_MS = 10 * 60_000;

/**
 * pawl's own git calls run no hook, start no daemon and never prompt. These are flags, so the user's configuration is
 * not changed.
 */
const SETTINGS = configFlags([
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.quotePath=false',
  'commit.gpgSign=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
]);

/** Git sets these variables for its hooks. If pawl passed them on, every git call would act on the user's checkout. */
const LOCATION_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE|QUARANTINE_PATH)$/;

export interface GitCall {
  input?: string | Buffer;
  env?: Env;
  /** Exit codes other than 0 that are returned to the caller. Any other code throws. */
  allow?: readonly number[];
  timeoutMs?: number;
}

export interface Git {
  run(args: readonly string[], call?: GitCall): Promise<ProgramOutput>;
  /** Stdout without its last newline. */
  text(args: readonly string[], call?: GitCall): Promise<string>;
  /** Stdout split at NUL, for commands given `-z`. */
  list(args: readonly string[], call?: GitCall): Promise<string[]>;
}

/** Git's options for settings that are each written as `key=value`. */
export function configFlags(settings: readonly string[]): string[] {
  return settings.flatMap((setting) => ['-c', setting]);
}

/** The user's own value of one of the settings that pawl overrides. pawl's value comes last. */
export async function readOverriddenSetting(git: Git, key: string, type: 'bool' | 'path'): Promise<string | undefined> {
  return (await git.list(['config', '-z', `--type=${type}`, '--get-all', key])).at(-2);
}

/** The path in a line from `ls-tree` or `ls-files --stage`, which comes after the first tab. */
export function pathInListing(line: string): string {
  return line.slice(line.indexOf('\t') + 1);
}

export function withoutGitLocation(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION_VARIABLES.test(name)));
}

/** Runs git in `cwd`. `options` go before each subcommand, and `extraEnv` is added to the environment. */
export function gitIn(cwd: string, env: Env, options: readonly string[] = [], extraEnv: Env = {}): Git {
  const base = {
    ...withoutGitLocation(env),
    LC_ALL: 'C',
    GIT_TERMINAL_PROMPT: '0',
    GIT_OPTIONAL_LOCKS: '0',
    ...extraEnv,
  };
  const program = which('git', env) ?? 'git';
  const run = async (args: readonly string[], call: GitCall = {}): Promise<ProgramOutput> => {
    const output = await spawnGit(program, [...SETTINGS, ...options, ...args], cwd, { ...base, ...call.env }, call);
    if (output.code === 0 || call.allow?.includes(output.code)) return output;
    throw gitError(args, output.stderr);
  };
  const text = async (args: readonly string[], call?: GitCall): Promise<string> =>
    fromBytes((await run(args, call)).stdout).replace(/\n$/, '');
  return { run, text, list: async (args, call) => (await text(args, call)).split('\0').filter(Boolean) };
}

function spawnGit(
  program: string,
  args: string[],
  cwd: string,
  env: Env,
  { input: given, timeoutMs = TIMEOUT_MS }: GitCall,
): Promise<ProgramOutput> {
  const input = typeof given === 'string' ? toBytes(given) : given;
  return runProgram({ program, args, cwd, env, input, timeoutMs }).catch((error) => {
    const cause = program === 'git' ? 'git is not installed, or not on PATH.' : `The folder ${cwd} is gone.`;
    throw errorCode(error) === 'ENOENT' ? new OutsideError(cause) : error;
  });
}

/** How shells, git and the hooks of Git LFS say that its program is missing. */
const LFS_IS_MISSING = /lfs'?(: (command )?not found|: No such file| is not a git command| was not found)/;
/** A long-running filter that cannot start is named only by its command. */
const FILTER_FAILED = /(?:smudge|clean) filter '?([\w.-]+)'? failed|initialization for subprocess '([^']+)' failed/;

function filterRemedy(stderr: string): string {
  if (LFS_IS_MISSING.test(stderr)) {
    return ' This repository uses Git LFS, and git-lfs is not on PATH. Install it (`brew install git-lfs` or `apt install git-lfs`), and try again.';
  }
  const filter = FILTER_FAILED.exec(stderr)?.slice(1).find(Boolean);
  return filter
    ? ` The "${filter}" filter needs a program that is missing or failing. Install it or repair it, so that git can check these files out.`
    : '';
}

export function gitError(args: readonly string[], stderr: string): OutsideError {
  const error = new OutsideError(`git ${args[0]} failed: ${oneLine(stderr, 600)}${filterRemedy(stderr)}`);
  // Git has no exit code for a full disk.
  if (/No space left on device|Disk quota exceeded|Out of diskspace/i.test(stderr))
    Object.assign(error, { code: 'ENOSPC' });
  return error;
}
