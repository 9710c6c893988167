import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { piManifest } from '../../src/agents/pi/manifest.ts';
import { isOlderVersion } from '../../src/core/shared/version.ts';
import { which } from '../../src/process/which.ts';
import { loopbackOnly } from './offline.ts';
import { CONDA_TOOLS, type CondaTool, NEWER_NODE, NPM_TOOLS, SERVERS, SMOKE_NPM_TOOLS } from './table.ts';

const TOOLS = fileURLToPath(new URL('../../.tools', import.meta.url));
const CONDA = path.join(TOOLS, 'conda');

/** Installs what is missing, for all tests or for those tagged `smoke`, and returns a PATH with the tools first. */
export function installTools(smokeOnly = false): string {
  fs.mkdirSync(TOOLS, { recursive: true });
  installFromNpm(smokeOnly);
  if (!smokeOnly) installNewerNode();
  const wanted = CONDA_TOOLS.filter(({ only, smoke }) => (!only || only === process.platform) && (smoke || !smokeOnly));
  return [path.join(TOOLS, 'node_modules', '.bin'), installFromConda(wanted)].join(path.delimiter);
}

/** The same for Temporal and PostgreSQL alone. */
export function installServers(): string {
  return installFromConda(SERVERS);
}

/** Debian keeps the server's programs off PATH. */
function debiansPostgres(): string[] {
  const root = '/usr/lib/postgresql';
  return fs.existsSync(root) ? fs.readdirSync(root).map((version) => path.join(root, version, 'bin')) : [];
}

function installFromNpm(smokeOnly: boolean): void {
  const manifestOf = (dependencies: object): string => JSON.stringify({ private: true, dependencies }, null, 2);
  const whole = manifestOf(NPM_TOOLS);
  const few = manifestOf(Object.fromEntries(SMOKE_NPM_TOOLS.map((name) => [name, NPM_TOOLS[name]])));
  const manifest = smokeOnly ? few : whole;
  // Written last and inside node_modules, so an install that was cut short or deleted is done again.
  const receipt = path.join(TOOLS, 'node_modules', '.installed');
  if (fs.existsSync(receipt) && [manifest, whole].includes(fs.readFileSync(receipt, 'utf8'))) return;
  fs.writeFileSync(path.join(TOOLS, 'package.json'), manifest);
  run('npm', ['install', '--prefix', TOOLS, '--no-audit', '--no-fund', '--ignore-scripts']);
  // Its install script puts the native program in place, and newer versions of npm run no such script by themselves.
  run(process.execPath, [path.join(TOOLS, 'node_modules', '@anthropic-ai', 'claude-code', 'install.cjs')]);
  // So does this one, which also starts the program: with an empty home and no network, as the tests do.
  const script = [process.execPath, path.join(TOOLS, 'node_modules', 'opencode-ai', 'postinstall.mjs')];
  const [program = '', ...args] = [...(process.platform === 'linux' ? loopbackOnly() : []), ...script];
  run(program, args, bareEnv(process.env.PATH));
  if (!smokeOnly) finishBun();
  fs.writeFileSync(receipt, manifest);
}

/** Bun's install script moves the program into place, and so fails when it runs a second time. */
function finishBun(): void {
  const folder = path.join(TOOLS, 'node_modules', 'bun');
  const env = bareEnv(process.env.PATH);
  if (spawnSync(path.join(TOOLS, 'node_modules', '.bin', 'bun'), ['--version'], { env }).status === 0) return;
  run(process.execPath, [path.join(folder, 'install.js')], env, folder);
}

function installFromConda(wanted: readonly CondaTool[]): string {
  const searchPath = [path.join(CONDA, 'bin'), process.env.PATH, ...debiansPostgres(), '/usr/sbin'].join(
    path.delimiter,
  );
  const specs = wanted.filter((tool) => !works(tool, searchPath)).flatMap(({ spec }) => spec.split(' '));
  if (specs.length > 0) installWithMicromamba(CONDA, specs);
  return searchPath;
}

function installNewerNode(): void {
  const prefix = path.join(TOOLS, 'node');
  const needed = isOlderVersion(process.versions.node, piManifest.leastNode ?? '0');
  if (needed && !fs.existsSync(path.join(prefix, 'bin', 'node'))) installWithMicromamba(prefix, [NEWER_NODE]);
}

function installWithMicromamba(prefix: string, specs: string[]): void {
  if (!which('micromamba', process.env)) {
    throw new Error(
      `This needs ${specs.join(', ')}. Put those on PATH, or install micromamba so that they can be ` +
        'fetched: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html',
    );
  }
  const verb = fs.existsSync(path.join(prefix, 'conda-meta')) ? 'install' : 'create';
  run('micromamba', [verb, '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', ...specs]);
}

/** Tests have an empty home, where a version manager's shim finds no toolchain. So has the probe. */
function works({ probe: [program, ...args] }: CondaTool, searchPath: string): boolean {
  return spawnSync(program, args, { env: bareEnv(searchPath), timeout: 30_000 }).status === 0;
}

function bareEnv(searchPath: string | undefined): NodeJS.ProcessEnv {
  const home = path.join(TOOLS, 'home');
  fs.mkdirSync(home, { recursive: true });
  return { PATH: searchPath, HOME: home };
}

function run(program: string, args: string[], env: NodeJS.ProcessEnv = process.env, cwd?: string): void {
  const command = [program, ...args].join(' ');
  console.error(`$ ${command}`);
  if (spawnSync(program, args, { env, cwd, stdio: ['ignore', 2, 2] }).status !== 0)
    throw new Error(`Failed: ${command}`);
}
