// Checkouts with a change to apply, and exact snapshots of their files.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { applyChange } from '../../src/workspace/apply/apply.ts';
import { fromBytes, toBytes } from '../../src/workspace/git/path-bytes.ts';
import { openRepository } from '../../src/workspace/git/repository.ts';
import { project, ROOT, tempFolder } from './project.ts';

export const LINES = 'a\nb\nc\nd\ne\nf\ng\nh\n';

/** `setUp` and `change` are shell scripts. Each is committed, and the checkout is left at the first commit. */
export function withChange(setUp, change) {
  const p = project({}, { sample: {}, commit: false });
  const env = { ...p.env, LINES };
  const sh = (script) => execFileSync('bash', ['-ec', script], { cwd: p.repo, env, encoding: 'utf8', stdio: 'pipe' });
  const save = 'git add -A; git commit -q --allow-empty -m sample; git rev-parse HEAD';
  sh('git config --global user.name Sample; git config --global user.email sample@example.invalid');
  const lastLine = (script) => sh(script).trim().split('\n').at(-1);
  const base = lastLine(`${setUp}\n${save}`);
  const commit = lastLine(`${change}\n${save}`);
  sh(`git reset -q --hard ${base}`);
  const place = { checkout: p.repo, gitDir: path.join(p.repo, '.git') };
  return {
    ...p,
    sh,
    job: { ...place, base, commit },
    picture: () => pictureOf(p.repo),
    async apply({ checkout = p.repo, git = undefined, to = commit } = {}) {
      return applyChange({ ...(await openRepository(place, p.env)), checkout }, base, to, git);
    },
  };
}

/** Every path but the git folder, with its kind, permissions and bytes. */
export function pictureOf(root, folder = '') {
  const picture = {};
  for (const name of fs.readdirSync(toBytes(path.join(root, folder)), 'buffer').map(fromBytes)) {
    const file = path.join(folder, name);
    if (file === '.git') continue;
    const full = toBytes(path.join(root, file));
    const stat = fs.lstatSync(full);
    const mode = (stat.mode & 0o7777).toString(8);
    if (stat.isSymbolicLink()) picture[file] = `link ${fs.readlinkSync(full)}`;
    else if (stat.isFile()) picture[file] = `${mode} ${fs.readFileSync(full, 'latin1')}`;
    else if (stat.isDirectory()) Object.assign(picture, { [file]: `folder ${mode}` }, pictureOf(root, file));
    else picture[file] = 'special';
  }
  return picture;
}

export function workFoldersIn(gitDir) {
  return fs.readdirSync(gitDir).filter((name) => name.startsWith('pawl-apply'));
}

/** Returns a function that runs apply-child.ts, and waits until its output has ended. */
export function childApplier() {
  const folder = tempFolder();
  const outfile = path.join(folder, 'child.mjs');
  const entryPoints = [path.join(import.meta.dirname, 'apply-child.ts')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
  fs.symlinkSync(path.join(ROOT, 'dist'), path.join(folder, 'dist'));
  fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify({ imports: { '#dist/*': './dist/*' } }));
  return (job, env) => {
    const child = spawn(process.execPath, [outfile, JSON.stringify(job)], { env, detached: true });
    let stdout = '';
    child.stdout.on('data', (text) => (stdout += text));
    child.stderr.resume();
    return new Promise((resolve) =>
      child.on('close', (_, signal) => resolve(signal ? { signal } : JSON.parse(stdout))),
    );
  };
}
