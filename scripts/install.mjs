// Installs the packages unless those in node_modules came from this very lockfile. Plain JavaScript, because it runs
// before anything that could run TypeScript is there.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

/** @type {(file: string) => Record<string, { version?: string, optional?: boolean }>} */
const packagesIn = (file) => (fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).packages : {});

const installed = packagesIn('node_modules/.package-lock.json');
const current = Object.entries(packagesIn('package-lock.json')).every(
  ([name, wanted]) => name === '' || wanted.optional || installed[name]?.version === wanted.version,
);

if (!current) {
  console.error('Installing the packages. This takes a minute or two, once.');
  // The flags undo what npm hands down to this script during `npm install --global` from a git URL.
  const flags = ['--ignore-scripts', '--include=dev', '--global=false', '--location=project', '--prefix=.'];
  process.exitCode = spawnSync('npm', ['ci', ...flags, '--dry-run=false'], { stdio: ['ignore', 2, 2] }).status ?? 1;
}
