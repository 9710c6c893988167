// Collects the user's secret values. pawl masks them wherever they appear, and searches every change for them.
import fs from 'node:fs';
import path from 'node:path';
import { parentsOf } from '../../core/git/apply/paths.ts';
import type { OverlayFile } from '../../core/goal/goal.ts';
import { secretValues } from '../../core/security/redact.ts';
import { isSecretFile, secretsInFile } from '../../core/security/secret-files.ts';
import { filesToCarry } from '../git/checkout.ts';
import { type Git, gitIn } from '../git/git.ts';
import { entryObjectId, readObjects } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { heldOverlay } from '../worktrees/overlay.ts';
import type { Worktree } from '../worktrees/worktree.ts';

/** A larger file is taken to be data and not settings, and is not read. */
const MAX_BYTES = 1_000_000;

/**
 * The secret values in the environment and in the checkout. `more` names other files of the checkout that a worktree
 * gets.
 */
export async function knownSecrets(repository: Repository, more: readonly string[] = []): Promise<string[]> {
  const { checkout, env, cryptFilters } = repository;
  if (!fs.existsSync(path.join(checkout, '.git'))) return secretValues(env);
  const git = gitIn(checkout, env);
  const byFilter = cryptFilters.map((name) => `:(attr:filter=${name})`);
  const [carried, ignored, encrypted] = await Promise.all([
    filesToCarry(repository),
    ignoredSecretFiles(git, checkout),
    byFilter.length > 0 ? git.list(['ls-files', '-z', '--', ...byFilter]) : [],
  ]);
  return [
    ...secretValues(env),
    ...secretsInFiles(checkout, [...carried, ...ignored, ...more]),
    ...secretsInFiles(checkout, encrypted, true),
  ];
}

/**
 * The secret values in the uncommitted files as they were when the run started. The checkout's files may have changed
 * since.
 */
export async function readOverlaySecrets(
  repository: Repository,
  files: readonly OverlayFile[] = [],
): Promise<string[]> {
  const held = heldOverlay(repository, files);
  if (held.length === 0) return [];
  const texts = await readObjects(
    repository,
    held.map(({ local }) => entryObjectId(local)),
  );
  return held.flatMap((file, at) => secretsInText(file.path, texts[at] ?? ''));
}

/**
 * The secret values in a worktree's copied files, which may be older than the checkout's, and in the files that set-up
 * created.
 */
export async function readWorktreeSecrets({ git, root }: Worktree, carried: readonly string[]): Promise<string[]> {
  return secretsInFiles(root, [...carried, ...(await ignoredSecretFiles(git, root))]);
}

/**
 * The ignored files whose names suggest secrets. In an ignored folder only the top level is listed, because such
 * folders can be huge.
 */
export async function ignoredSecretFiles(git: Git, root: string): Promise<string[]> {
  const entries = await git.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const inside = (folder: string): string[] =>
    emptyOnError(() => fs.readdirSync(path.join(root, folder))).map((name) => folder + name);
  return entries
    .flatMap((entry) => (entry.endsWith('/') ? inside(entry) : entry))
    .filter((file) => isSecretFile(file) && !isInEnvironment(root, file));
}

/** Whether the file is inside a Python environment. Some people name that folder `.env`. */
function isInEnvironment(root: string, file: string): boolean {
  const marks = parentsOf(file).flatMap((folder) =>
    ['pyvenv.cfg', 'conda-meta'].map((name) => path.join(root, folder, name)),
  );
  return marks.some(fs.existsSync);
}

function secretsInFiles(root: string, files: readonly string[], secretFiles?: true): string[] {
  return [...new Set(files)].flatMap((file) =>
    emptyOnError(() => {
      const stat = fs.statSync(path.join(root, file));
      const text = stat.isFile() && stat.size <= MAX_BYTES ? fs.readFileSync(path.join(root, file), 'utf8') : '';
      return secretsInText(file, text, secretFiles);
    }),
  );
}

function secretsInText(file: string, text: string, secretFile?: true): string[] {
  return text.length > MAX_BYTES || text.includes('\0') ? [] : secretsInFile(file, text, secretFile);
}

/** Errors are ignored: if pawl cannot read a file, the run's agents and checks cannot print it either. */
function emptyOnError(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
