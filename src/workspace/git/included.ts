// The files of the user's checkout that are in no commit, and that a worktree may need.

import fs from 'node:fs';
import path from 'node:path';
import { legacyHookDecode as decode } from '@exodus/bytes/encoding-lite.js';
import { parentsOf } from '../../core/git/apply/paths.ts';
import { withTempFolder } from '../files.ts';
import { gitIn } from './git.ts';
import type { Repository } from './repository.ts';

/** What matches `.worktreeinclude`. With `folders`, a folder that matches is listed in place of its files. */
export async function listIncluded(repository: Repository, detail: 'files' | 'folders'): Promise<string[]> {
  const list = readList(repository);
  if (list === '') return [];
  return withTempFolder(async (folder) => {
    const patterns = path.join(folder, 'patterns');
    fs.writeFileSync(patterns, list);
    const flags = [`--exclude-from=${patterns}`, ...(detail === 'folders' ? ['--directory'] : [])];
    const found = await listMatches(repository, flags);
    return detail === 'folders' ? innermost(found) : found;
  });
}

/** The names in lines such as `../lib`. */
export function listIncludedSiblings(repository: Repository): string[] {
  const names = [...readList(repository).matchAll(/^ *\.\.\/([^/\n]+?)\/? *$/gm)].map(([, name = '']) => name);
  return names.filter((name) => name !== '.' && name !== '..');
}

/** Git reads neither UTF-16, which PowerShell writes, nor lines that end in a lone CR. */
function readList({ checkout }: Repository): string {
  const list = path.join(checkout, '.worktreeinclude');
  if (!fs.statSync(list, { throwIfNoEntry: false })?.isFile()) return '';
  return decode(fs.readFileSync(list)).replace(/\r\n?/g, '\n');
}

/** The ignored files and folders. What lies in an ignored folder is not listed. */
export async function listIgnored(repository: Repository): Promise<string[]> {
  if (!fs.existsSync(path.join(repository.checkout, '.git'))) return [];
  return listMatches(repository, ['--exclude-standard', '--exclude=.venv', '--exclude=*.egg-info', '--directory']);
}

/** Git also lists a folder that matches no pattern, if all that it holds does. This drops such folders. */
export function innermost(entries: readonly string[]): string[] {
  const parents = new Set(entries.flatMap(parentsOf));
  return entries.filter((entry) => !parents.has(entry));
}

async function listMatches({ checkout, env }: Repository, flags: readonly string[]): Promise<string[]> {
  const found = await gitIn(checkout, env).list(['ls-files', '-z', '--others', '--ignored', ...flags]);
  return found.map((entry) => entry.replace(/\/$/, ''));
}
