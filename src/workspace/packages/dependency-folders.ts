// What package managers write into a project, and git ignores. All of it holds only relative paths, so a copy works.

import fs from 'node:fs';
import path from 'node:path';
import { readJson } from '../../core/protect/formats/manifests.ts';
import { withoutCredentials } from '../../core/security/clean-settings.ts';
import { isInside } from '../../core/shared/paths.ts';
import type { Env } from '../../process/which.ts';
import { readIfExists, realPath } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { foldersWith, type Install, inCheckout, type Projects } from './projects.ts';

interface Manager {
  manifest: string;
  lockfile?: string;
  /** The folder with the packages, relative to `project`, which is in the checkout. */
  packages?: (project: string, env: Env) => string;
  /** What else the manager reads. */
  more?: readonly string[];
  /** Brings the packages up to date after an edit to the manifest or the lockfile. */
  install?: string;
}

const BUNDLER_SETTINGS = '.bundle/config';

const MANAGERS: readonly Manager[] = [
  {
    manifest: 'composer.json',
    lockfile: 'composer.lock',
    packages: composerFolder,
    install: 'composer install --no-interaction',
  },
  {
    manifest: 'Gemfile',
    lockfile: 'Gemfile.lock',
    packages: bundlerFolder,
    more: ['.bundle', 'vendor/cache'],
    install: 'bundle install',
  },
  { manifest: 'mix.exs', lockfile: 'mix.lock', packages: () => 'deps', install: 'mix deps.get' },
  { manifest: 'Cargo.toml', lockfile: 'Cargo.lock' },
  { manifest: 'Podfile', packages: () => 'Pods' },
  { manifest: 'bower.json', packages: () => 'bower_components' },
  { manifest: 'yarn.lock', packages: () => '.yarn/cache' },
];

/** An editable install of a Python package writes its metadata, and often its version, among the sources. */
const FROM_EDITABLE_INSTALL = /(\.egg-info|(^|\/)(_?version|__version__)\.py)$/;

/** The paths in the checkout that a package manager may have written, and that the worktree may lack. */
export function dependencyPaths(worktree: Worktree, { files }: Projects): string[] {
  const { checkout, env } = worktree.repository;
  const paths = MANAGERS.flatMap(({ manifest, lockfile, packages, more = [] }) =>
    // The checkout must have the manifest too, so that a change cannot ask for a folder of the user's.
    foldersWith(files, [manifest])
      .filter((folder) => inCheckout(worktree, folder, manifest))
      .flatMap((folder) => {
        const names = [packages?.(path.join(checkout, folder), env) ?? [], more].flat();
        const lacksLockfile = lockfile && !fs.existsSync(path.join(worktree.root, folder, lockfile));
        return [...names, ...(lacksLockfile ? [lockfile] : [])].map((name) => path.join(folder, name));
      }),
  );
  return paths.filter((file) => file !== '.' && inCheckout(worktree, file));
}

export function editableInstallFiles(ignored: readonly string[]): string[] {
  return ignored.filter((file) => FROM_EDITABLE_INSTALL.test(file));
}

/** Bundler's settings may hold the logins of private gem servers. They stay only if the user has `included` the file. */
export function removeLogins({ root }: Worktree, copied: readonly string[], included: readonly string[]): void {
  const files = copied.map((file) => (path.basename(file) === '.bundle' ? path.join(file, 'config') : file));
  for (const file of files.filter((each) => each.endsWith(BUNDLER_SETTINGS) && !included.includes(each))) {
    const settings = realPath(path.join(root, file));
    const text = isInside(settings, root) && readIfExists(settings);
    if (text) fs.writeFileSync(settings, withoutCredentials(text));
  }
}

/** Only packages that are kept in the worktree are installed again. Others are the user's. */
export function dependencyInstalls({ repository, root }: Worktree, altered: readonly string[]): Install[] {
  return MANAGERS.flatMap(({ manifest, lockfile, packages, install: command }) => {
    if (!command || !lockfile || !packages) return [];
    const keepsPackages = (folder: string): boolean =>
      fs.existsSync(path.join(root, folder, packages(path.join(repository.checkout, folder), repository.env)));
    return foldersWith(altered, [manifest, lockfile])
      .filter(keepsPackages)
      .map((folder) => ({ folder, command, needed: false }));
  });
}

function composerFolder(project: string, env: Env): string {
  try {
    const { config } = readJson(readIfExists(path.join(project, 'composer.json')) ?? '');
    return env.COMPOSER_VENDOR_DIR || String((config as Record<string, unknown>)?.['vendor-dir'] ?? 'vendor');
  } catch {
    return 'vendor';
  }
}

function bundlerFolder(project: string, env: Env): string {
  const settings = readIfExists(path.join(project, BUNDLER_SETTINGS)) ?? '';
  return /^BUNDLE_PATH: *["']?([^"'\r\n]+)/m.exec(settings)?.[1] ?? (env.BUNDLE_PATH || 'vendor/bundle');
}
