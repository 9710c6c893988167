// A virtual environment holds absolute paths, so a copy would still run the checkout's code. Instead, a worktree gets a
// small environment that borrows the original's packages, and whose editable installs point at the worktree.
import fs from 'node:fs';
import path from 'node:path';
import { removeTree } from '../files.ts';

const SCRIPT_BYTES = 64 * 1024;

export function isVenv(folder: string): boolean {
  return fs.existsSync(path.join(folder, 'pyvenv.cfg')) && fs.existsSync(path.join(folder, 'bin', 'python'));
}

export async function borrowVenv(source: string, target: string, checkout: string, root: string): Promise<void> {
  const escaped = [source, checkout].map((folder) => folder.replace(/[^\w/]/g, '\\$&'));
  // Either path, unless it is only the start of a longer name.
  const pattern = new RegExp(`(${escaped.join('|')})(?![\\w.-])`, 'g');
  const rewrite = (from: string, to: string): void => {
    const text = fs.readFileSync(from, 'utf8').replace(pattern, (found) => (found === source ? target : root));
    fs.writeFileSync(to, text, { mode: fs.statSync(from).mode });
  };
  await removeTree(target);
  fs.mkdirSync(path.join(target, 'bin'), { recursive: true });
  fs.copyFileSync(path.join(source, 'pyvenv.cfg'), path.join(target, 'pyvenv.cfg'));
  for (const entry of fs.readdirSync(path.join(source, 'bin'), { withFileTypes: true })) {
    const from = path.join(source, 'bin', entry.name);
    const to = path.join(target, 'bin', entry.name);
    if (entry.isFile() && isScript(from)) rewrite(from, to);
    else if (!entry.isDirectory() && fs.existsSync(from)) fs.symlinkSync(fs.realpathSync(from), to);
  }
  const lib = path.join(source, 'lib');
  const versions = fs.existsSync(lib) ? fs.readdirSync(lib) : [];
  for (const version of versions) {
    const from = path.join(lib, version, 'site-packages');
    const to = path.join(target, 'lib', version, 'site-packages');
    if (!fs.existsSync(from)) continue;
    fs.mkdirSync(to, { recursive: true });
    const hooks = fs.readdirSync(from).filter((name) => /\.pth$|^_+editable.*\.py$/.test(name));
    for (const name of hooks) rewrite(path.join(from, name), path.join(to, name));
    // Python reads .pth files in order of name. This one must be first, because the others may import borrowed
    // packages.
    fs.writeFileSync(path.join(to, '!borrowed.pth'), `${from}\n`);
  }
}

function isScript(file: string): boolean {
  return fs.statSync(file).size <= SCRIPT_BYTES && !fs.readFileSync(file).includes(0);
}
