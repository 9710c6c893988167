// A virtual environment holds absolute paths, so a copy would still run the checkout's code. Instead, a worktree gets a
// small environment that borrows the original's packages, and whose editable installs point at the worktree.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { matchInWorktree } from '../environment.ts';
import { readIfExists, realPath, removeTree } from '../files.ts';
import { copyTree } from '../worktrees/copy-tree.ts';
import type { Worktree } from '../worktrees/worktree.ts';

const SCRIPT_BYTES = 64 * 1024;
/** Packages keep data here, and find it by the environment's path. */
const DATA_FOLDERS = ['etc', 'share'];
/** setuptools' strict mode makes this folder of links, which git ignores. The start-up module corrects the links. */
const LINK_FOLDER = '/build/__editable__.';

/** One of the user's environments, and the path of the worktree's counterpart. */
export interface Borrowing {
  source: string;
  target: string;
}

export function isVenv(folder: string): boolean {
  return fs.existsSync(path.join(folder, 'pyvenv.cfg')) && fs.existsSync(path.join(folder, 'bin', 'python'));
}

/** Whether the folder is a virtual environment, or one of conda's. */
export function isPythonEnvironment(folder: string): boolean {
  return isVenv(folder) || fs.existsSync(path.join(folder, 'conda-meta'));
}

export async function borrowEnvironment(worktree: Worktree, borrowing: Borrowing): Promise<void> {
  const { source, target } = borrowing;
  await removeTree(target);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  // Even the binaries of a conda environment hold its path, so it works only where it is.
  if (isVenv(source)) await createThinVenv(worktree, borrowing);
  else fs.symlinkSync(source, target);
}

async function createThinVenv(worktree: Worktree, { source, target }: Borrowing): Promise<void> {
  const { checkout } = worktree.repository;
  const escaped = [source, realPath(source), checkout].map((folder) => folder.replace(/[^\w/]/g, '\\$&'));
  // One of the paths, unless it is only the start of a longer name.
  const pattern = new RegExp(`(${escaped.join('|')})(?![\\w.-])`, 'g');
  const move = (found: string): string => (found === checkout ? worktree.root : target);
  const rewrite = (from: string, to: string): void => {
    const text = fs.readFileSync(from, 'utf8');
    fs.writeFileSync(to, text.includes(LINK_FOLDER) ? text : text.replace(pattern, move), {
      mode: fs.statSync(from).mode,
    });
  };
  fs.mkdirSync(path.join(target, 'bin'), { recursive: true });
  fs.copyFileSync(path.join(source, 'pyvenv.cfg'), path.join(target, 'pyvenv.cfg'));
  for (const entry of fs.readdirSync(path.join(source, 'bin'), { withFileTypes: true })) {
    const from = path.join(source, 'bin', entry.name);
    const to = path.join(target, 'bin', entry.name);
    if (entry.isFile() && isScript(from)) rewrite(from, to);
    else if (!entry.isDirectory() && fs.existsSync(from)) fs.symlinkSync(fs.realpathSync(from), to);
  }
  for (const folder of sitePackages(source)) {
    const from = path.join(source, folder);
    const to = path.join(target, folder);
    fs.mkdirSync(to, { recursive: true });
    for (const name of fs.readdirSync(from)) {
      if (/\.pth$|^_+editable.*\.py$/.test(name)) rewrite(path.join(from, name), path.join(to, name));
      else if (name.endsWith('.dist-info')) await moveMetadata(worktree, path.join(from, name), path.join(to, name));
    }
    // Python reads .pth files in order of name. This one must be first, because the others may import borrowed
    // packages.
    fs.writeFileSync(path.join(to, '!borrowed.pth'), `${from}\n`);
  }
  // pip clones the editable installs of other repositories into src.
  if (fs.existsSync(path.join(source, 'src'))) fs.symlinkSync(path.join(source, 'src'), path.join(target, 'src'));
  if (isLink(path.join(source, 'lib64'))) fs.symlinkSync('lib', path.join(target, 'lib64'));
  for (const name of DATA_FOLDERS)
    await copyTree(worktree, { from: path.join(source, name), to: path.join(target, name) });
}

/**
 * The metadata of an editable install says which folder was installed. If it named the checkout, Hatch would install
 * the project again, which needs the network.
 */
async function moveMetadata(worktree: Worktree, from: string, to: string): Promise<void> {
  const origin = readIfExists(path.join(from, 'direct_url.json')) ?? '';
  const url = /"editable": *true/.test(origin) && /"(file:\/\/\/[^"]*)"/.exec(origin)?.[1];
  const project = url && matchInWorktree(fileURLToPath(url), worktree.repository.checkout, realPath(worktree.root));
  if (!project) return;
  await copyTree(worktree, { from, to });
  fs.writeFileSync(
    path.join(to, 'direct_url.json'),
    origin.replace(url, () => pathToFileURL(project).href),
  );
}

/** The folders with an environment's packages, relative to it. */
function sitePackages(venv: string): string[] {
  return ['lib', 'lib64']
    .filter((lib) => fs.existsSync(path.join(venv, lib)) && !isLink(path.join(venv, lib)))
    .flatMap((lib) => fs.readdirSync(path.join(venv, lib)).map((version) => path.join(lib, version, 'site-packages')))
    .filter((folder) => fs.existsSync(path.join(venv, folder)));
}

function isLink(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

function isScript(file: string): boolean {
  return fs.statSync(file).size <= SCRIPT_BYTES && !fs.readFileSync(file).includes(0);
}
