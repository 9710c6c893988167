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
  const moves = [
    [source, target],
    [checkout, root],
  ] as const;
  const pattern = new RegExp(`(${moves.map(([from]) => from.replace(/[^\w/]/g, '\\$&')).join('|')})(?![\\w.-])`, 'g');
  const rewrite = (from: string, to: string): void => {
    const text = fs.readFileSync(from, 'utf8').replace(pattern, (found) => (found === source ? target : root));
    fs.writeFileSync(to, text, { mode: fs.statSync(from).mode });
  };
  await removeTree(target);
  fs.mkdirSync(path.join(target, 'bin'), { recursive: true });
  fs.copyFileSync(path.join(source, 'pyvenv.cfg'), path.join(target, 'pyvenv.cfg'));
  for (const entry of fs.readdirSync(path.join(source, 'bin'), { withFileTypes: true })) {
    const [from, to] = [source, target].map((venv) => path.join(venv, 'bin', entry.name)) as [string, string];
    if (entry.isFile() && isScript(from)) rewrite(from, to);
    else if (!entry.isDirectory() && fs.existsSync(from)) fs.symlinkSync(fs.realpathSync(from), to);
  }
  for (const version of fs.existsSync(path.join(source, 'lib')) ? fs.readdirSync(path.join(source, 'lib')) : []) {
    const [from, to] = [source, target].map((venv) => path.join(venv, 'lib', version, 'site-packages')) as [
      string,
      string,
    ];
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
