// Throwaway repositories. Each has an empty home and a PATH of its own, so no setting of the user's is measured and
// no installed agent is ever found.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { programPath } from '../scripts/tools/path.ts';
import type { RunResult } from '../src/core/views/result.ts';
import type { Env } from '../src/process/which.ts';

export const ROOT: string = path.resolve(import.meta.dirname, '..');
export const PAWL: string = path.join(ROOT, 'dist', 'pawl.cjs');

export interface Project {
  /** Holds the repository, and whatever must stay outside it. */
  folder: string;
  repo: string;
  /** First on PATH. */
  bin: string;
  env: Env;
}

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
  ms: number;
}

/** Calls `work` with a temporary repository in which `files` are committed. */
export async function withProject<T>(
  files: Record<string, string>,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-bench-')));
  try {
    const project = emptyProject(folder);
    for (const [file, content] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(project.repo, file)), { recursive: true });
      fs.writeFileSync(path.join(project.repo, file), content);
    }
    await shell(project, 'git init -q -b main && git add -A && git -c gc.auto=0 commit -qm Start');
    return await work(project);
  } finally {
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

function emptyProject(folder: string): Project {
  const repo = path.join(folder, 'repo');
  const bin = path.join(folder, 'bin');
  const home = path.join(folder, 'home');
  for (const made of [repo, bin, home]) fs.mkdirSync(made);
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const name of ['bash', 'git']) fs.symlinkSync(programPath(name), path.join(bin, name));
  fs.writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.invalid\n');
  const env = { PATH: `${bin}:/usr/bin:/bin`, HOME: home, PAWL_HOME: path.join(home, 'pawl') };
  return { folder, repo, bin, env: { ...env, LC_ALL: 'C', GIT_CONFIG_NOSYSTEM: '1' } };
}

export async function run({ repo, env }: Project, [program = '', ...args]: readonly string[]): Promise<Finished> {
  const started = performance.now();
  const child = spawn(program, args, { cwd: repo, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code, stdout, stderr, ms: performance.now() - started };
}

/** Runs a command that must succeed. */
export async function succeed(project: Project, command: readonly string[]): Promise<Finished> {
  const finished = await run(project, command);
  if (finished.code !== 0) throw new Error(`${command.join(' ')} exited with ${finished.code}:\n${finished.stderr}`);
  return finished;
}

export function shell(project: Project, script: string): Promise<Finished> {
  return succeed(project, ['bash', '-c', script]);
}

/** Runs `pawl goal` to its end, whatever the outcome. `node` is the command that starts the built file. */
export async function pawlGoal(
  project: Project,
  flags: readonly string[],
  node: readonly string[] = ['node'],
): Promise<RunResult> {
  const { stdout, stderr } = await run(project, [...node, PAWL, 'goal', 'Make the check pass', '--json', ...flags]);
  const result: Partial<RunResult> = stdout.startsWith('{') ? JSON.parse(stdout) : {};
  if (!result.outcome) throw new Error(`pawl gave no result:\n${stdout}\n${stderr}`);
  if (result.unconfined)
    throw new Error(`pawl is measured with confinement on, and this machine cannot confine:\n${stderr}`);
  return result as RunResult;
}
