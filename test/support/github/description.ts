// GitHub's OpenAPI description. Its package unpacks to 400 MB, so one file is taken from it on first use.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ROOT } from '../project.ts';

const VERSION = '24.0.0';
const MEMBER = 'package/generated/api.github.com.json';
const CACHE = path.join(ROOT, '.tools', `github-openapi-${VERSION}.json`);

function download() {
  fs.mkdirSync(path.dirname(CACHE), { recursive: true });
  const cwd = fs.mkdtempSync(`${CACHE}-`);
  try {
    const run = (program, ...args) => execFileSync(program, args, { cwd, stdio: 'pipe' });
    run('npm', 'pack', `@octokit/openapi@${VERSION}`, '--loglevel=error', '--pack-destination', cwd);
    run('tar', '-xzf', `octokit-openapi-${VERSION}.tgz`, MEMBER);
    const { paths, components } = JSON.parse(fs.readFileSync(path.join(cwd, MEMBER), 'utf8'));
    const kept = { paths, components: { ...components, examples: undefined } };
    const withoutProse = (key, value) => (key === 'description' && typeof value === 'string' ? undefined : value);
    fs.writeFileSync(path.join(cwd, 'pruned'), JSON.stringify(kept, withoutProse));
    // A rename is atomic, so workers that download at once never read half a file.
    fs.renameSync(path.join(cwd, 'pruned'), CACHE);
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

let loaded = null;

export function description() {
  if (!loaded && !fs.existsSync(CACHE)) download();
  loaded ??= JSON.parse(fs.readFileSync(CACHE, 'utf8'));
  return loaded;
}

/** Follows `$ref`, if there is one. */
export function resolve(node) {
  if (!node?.$ref) return node;
  const [, ...keys] = node.$ref.split('/');
  return resolve(keys.reduce((parent, key) => parent[key], description()));
}
