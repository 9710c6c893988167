// The installs of uv, Poetry and Pipenv. Each goes on top of the environment that the worktree has borrowed, if any.

import fs from 'node:fs';
import path from 'node:path';
import type { Worktree } from '../worktrees/worktree.ts';
import { foldersWith, type Install, inCheckout, type Projects } from './projects.ts';
import { readPythonRecord, writePythonRecord } from './python-record.ts';
import { readToml, valueAt } from './toml.ts';

/** uv is told to copy. By default it hard-links from a cache that the checkout shares. */
const UV_SYNC = 'uv sync --frozen --all-packages --link-mode=copy';
const AFTER_EDIT = { 'poetry.lock': 'poetry install --no-interaction', 'Pipfile.lock': 'pipenv sync --dev' };

/** The uv projects that the checks are likely to use. */
export function uvProjects(worktree: Worktree, { files, above }: Projects): string[] {
  return foldersWith(files, ['uv.lock']).filter(
    (folder) => above.includes(folder) || inCheckout(worktree, folder, '.venv'),
  );
}

export function pythonInstalls(worktree: Worktree, projects: Projects, altered: readonly string[]): Install[] {
  const { installable } = readPythonRecord(worktree);
  const synced = uvProjects(worktree, projects).map((folder): Install => {
    const project = path.join(worktree.root, folder);
    const hasSubstitute = inCheckout(worktree, folder, '.venv');
    return {
      folder,
      command: uvSyncCommand(project),
      needed: altered.includes(path.join(folder, 'uv.lock')),
      hasSubstitute,
      finish: (failed) =>
        hasSubstitute ? finishBorrowedVenv(worktree, failed) : finishNewVenv(path.join(project, '.venv'), failed),
    };
  });
  const updated = Object.entries(AFTER_EDIT).flatMap(([lockfile, command]) =>
    foldersWith(altered, [lockfile])
      .filter((folder) => installable.includes(folder))
      .map((folder) => ({ folder, command, needed: false })),
  );
  return [...synced, ...updated];
}

/** Many projects keep their test tools in an extra, which `uv sync` leaves out unless asked. */
function uvSyncCommand(project: string): string {
  const extras = valueAt(readToml(path.join(project, 'pyproject.toml')), 'project', 'optional-dependencies');
  const forTests = Object.keys(extras ?? {}).filter((name) => /^(dev|tests?|testing)$/.test(name));
  return [UV_SYNC, ...forTests.map((name) => `--extra ${name}`)].join(' ');
}

/** uv does not see borrowed packages, so `uv run` would try the failed install again. */
function finishBorrowedVenv(worktree: Worktree, failed: boolean): void {
  if (!failed) return;
  const record = readPythonRecord(worktree);
  writePythonRecord(worktree, { ...record, variables: { ...record.variables, UV_NO_SYNC: '1' } });
}

/**
 * The checkout has no such environment, so the user may run the checks with their own Python. An environment that is
 * half made, or that lacks pytest, must not take that Python's packages away.
 */
function finishNewVenv(venv: string, failed: boolean): void {
  const settings = path.join(venv, 'pyvenv.cfg');
  if (failed) fs.rmSync(venv, { recursive: true, force: true });
  else if (fs.existsSync(settings) && !fs.existsSync(path.join(venv, 'bin', 'pytest')))
    fs.writeFileSync(settings, fs.readFileSync(settings, 'utf8').replace(/(?<=site-packages = )false/, 'true'));
}
