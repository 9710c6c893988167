import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { expectOutcome, project } from '../../support/project.ts';
import { toolsPath } from './tools.ts';

export const MODES = [[[]], [['--sandbox']]];

const IGNORED = 'node_modules\n.venv\n__pycache__\n.pnp.*\n.yarn\nvendor\n.bundle\nbuild\n';

/** A project in which the user has run `install`, and committed its lockfile. `programs` are added to PATH. */
export function installed(files, install, programs = {}) {
  const p = project(files, { sample: { '.gitignore': IGNORED }, commit: false });
  const bin = fs.mkdtempSync(path.join(p.root, 'programs-'));
  for (const [name, program] of Object.entries(programs)) {
    if (!program || !fs.existsSync(program as string))
      throw new Error(`${name} is missing. Use \`npm run test:real\`.`);
    fs.symlinkSync(program as string, path.join(bin, name));
  }
  p.env.PATH = `${bin}:${toolsPath(p.root)}`;
  p.env.YARN_ENABLE_TELEMETRY = '0';
  const shell = (line) =>
    execFileSync('bash', ['-ec', line], { cwd: p.repo, env: p.env, encoding: 'utf8', stdio: 'pipe' });
  shell(install);
  p.commit();
  return { p, shell };
}

/** The checkout's code fails `check`. So a run in which `fix` meets it has tested the worktree's code. */
export async function testsWorktree(p, fix, check, flags = []) {
  const run = await p.goal(p.agent(fix), '--check', check, '--max-turns', '1', ...flags);
  expectOutcome(run, 'met');
  expect(run.files).toHaveLength(1);
  expect(run.stderr).not.toContain('Set-up');
  expect(p.git('status', '--porcelain')).toBe('');
}
