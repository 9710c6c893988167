// Poetry, Pipenv and Hatch keep their environments in a store outside the project, under a name with a hash of the
// project's path. In a worktree they would add an empty environment to the user's store. So a worktree gets a store of
// its own, in which the checkout's environments have the names that belong to the worktree.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { stringify as writeToml } from 'smol-toml';
import { type Env, which } from '../../process/which.ts';
import { realPath } from '../files.ts';
import type { Worktree } from '../worktrees/worktree.ts';
import { foldersWith, type Projects } from './projects.ts';
import { pythonFolder } from './python-record.ts';
import { readToml, type Table, textAt } from './toml.ts';
import { type Borrowing, isVenv } from './venv.ts';

interface Manager {
  program: string;
  markers: readonly string[];
  /** The text whose hash names the environments of the project in this folder. */
  hashed(project: string): string;
  /** The user's stores. `projects` are in the checkout. */
  stores(env: Env, projects: readonly string[]): string[];
  /** How many levels of folders a store has, with the environments. */
  depth: number;
  /** Makes the program use `store`, and returns the variables for that. */
  use(store: string, env: Env): Env;
}

export interface Stores {
  borrowings: (Borrowing & { project: string })[];
  variables: Env;
}

const MANAGERS: readonly Manager[] = [
  {
    program: 'poetry',
    markers: ['pyproject.toml'],
    hashed: (project) => project,
    stores: (env, projects) => projects.map((project) => poetryStore(env, project)),
    depth: 1,
    use: (store) => ({ POETRY_VIRTUALENVS_PATH: store }),
  },
  {
    program: 'pipenv',
    markers: ['Pipfile'],
    hashed: (project) => path.join(project, 'Pipfile'),
    stores: (env) => [expand(env.WORKON_HOME || path.join(env.XDG_DATA_HOME || '~/.local/share', 'virtualenvs'), env)],
    depth: 1,
    use: (store) => ({ WORKON_HOME: store }),
  },
  {
    program: 'hatch',
    markers: ['pyproject.toml', 'hatch.toml'],
    hashed: (project) => (process.platform === 'darwin' ? project.toLowerCase() : project),
    stores: (env) => [path.join(hatchData(env), 'env'), hatchChosenStore(env) ?? []].flat(),
    depth: 5,
    use: useHatchStore,
  },
];

/** Makes the worktree's stores. Returns the environments that they still have to borrow. */
export function createStores(worktree: Worktree, { files }: Projects): Stores {
  const { checkout, env } = worktree.repository;
  const root = realPath(worktree.root);
  const stores: Stores = { borrowings: [], variables: {} };
  for (const manager of MANAGERS) {
    const projects = foldersWith(files, manager.markers);
    if (projects.length === 0) continue;
    const hashOf = (parent: string, project: string): string =>
      createHash('sha256')
        .update(manager.hashed(path.join(parent, project)))
        .digest('base64url')
        .slice(0, 8);
    const renamings = projects.map((project) => ({
      project,
      from: hashOf(checkout, project),
      to: hashOf(root, project),
    }));
    const sources = manager.stores(
      env,
      projects.map((project) => path.join(checkout, project)),
    );
    const entries = [...new Set(sources)].flatMap((source) =>
      listStore(source, manager.depth).map((name) => ({ name, source: path.join(source, name) })),
    );
    const isUsed = entries.some(({ name }) => renamings.some(({ from }) => name.includes(from)));
    if (!isUsed && !which(manager.program, env)) continue;
    const store = path.join(pythonFolder(worktree), manager.program, 'env');
    stores.borrowings.push(...fillStore(store, entries, renamings));
    Object.assign(stores.variables, manager.use(store, env));
  }
  return stores;
}

/** The environments and the files in a store, relative to it. */
function listStore(store: string, depth: number): string[] {
  if (!fs.statSync(store, { throwIfNoEntry: false })?.isDirectory()) return [];
  return fs.readdirSync(store, { withFileTypes: true }).flatMap((entry) => {
    const folder = path.join(store, entry.name);
    if (depth === 1 || !entry.isDirectory() || fs.existsSync(path.join(folder, 'pyvenv.cfg'))) return [entry.name];
    return listStore(folder, depth - 1).map((name) => path.join(entry.name, name));
  });
}

/** The environments of other projects are linked, because a check may use a tool from one of them. */
function fillStore(
  store: string,
  entries: readonly { name: string; source: string }[],
  renamings: readonly { project: string; from: string; to: string }[],
): Stores['borrowings'] {
  const rename = (text: string): string => renamings.reduce((done, { from, to }) => done.replaceAll(from, to), text);
  const borrowings: Stores['borrowings'] = [];
  fs.mkdirSync(store, { recursive: true });
  for (const { name, source } of entries) {
    const target = path.join(store, rename(name));
    const project = renamings.find(({ from }) => name.includes(from))?.project;
    if (fs.lstatSync(target, { throwIfNoEntry: false })) continue;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    // These files say which Python a project uses, and what is installed for it.
    if (/\.(toml|json)$/.test(name)) fs.writeFileSync(target, rename(fs.readFileSync(source, 'utf8')));
    else if (project === undefined) fs.symlinkSync(source, target);
    else if (isVenv(source)) borrowings.push({ source, target, project });
  }
  return borrowings;
}

function expand(folder: string, env: Env): string {
  const filled = folder.replace(/\$\{?(\w+)\}?/g, (whole, name: string) => env[name] ?? whole);
  return filled.replace(/^~(?=\/|$)/, () => env.HOME || os.homedir());
}

const USER_FOLDERS = {
  cache: { variable: 'XDG_CACHE_HOME', linux: '~/.cache', mac: '~/Library/Caches' },
  config: { variable: 'XDG_CONFIG_HOME', linux: '~/.config', mac: '~/Library/Application Support' },
  data: { variable: 'XDG_DATA_HOME', linux: '~/.local/share', mac: '~/Library/Application Support' },
};

/** A program's folder by the rules of Python's platformdirs. On macOS, only its later versions obey XDG's variables. */
function userFolder(kind: keyof typeof USER_FOLDERS, program: string, env: Env): string {
  const { variable, linux, mac } = USER_FOLDERS[kind];
  const chosen = env[variable] && path.join(env[variable], program);
  if (process.platform !== 'darwin') return chosen || expand(path.join(linux, program), env);
  return chosen && fs.existsSync(chosen) ? chosen : expand(path.join(mac, program), env);
}

function poetryStore(env: Env, project: string): string {
  const configFolder = env.POETRY_CONFIG_DIR || userFolder('config', 'pypoetry', env);
  const local = readToml(path.join(project, 'poetry.toml'));
  const global = readToml(path.join(configFolder, 'config.toml'));
  const setting = (...keys: string[]): string | undefined => textAt(local, ...keys) ?? textAt(global, ...keys);
  const cache = env.POETRY_CACHE_DIR || setting('cache-dir') || userFolder('cache', 'pypoetry', env);
  const store = env.POETRY_VIRTUALENVS_PATH || setting('virtualenvs', 'path') || '{cache-dir}/virtualenvs';
  const filled = store.replace('{cache-dir}', () => cache);
  return path.resolve(project, expand(filled, env));
}

function hatchSettings(env: Env): Table {
  return readToml(env.HATCH_CONFIG || path.join(userFolder('config', 'hatch', env), 'config.toml'));
}

function hatchData(env: Env): string {
  const chosen = env.HATCH_DATA_DIR || textAt(hatchSettings(env), 'dirs', 'data');
  return chosen ? expand(chosen, env) : userFolder('data', 'hatch', env);
}

/** The store that `dirs.env.virtual` names. A relative one is in the project, and ~/.virtualenvs uses no hashes. */
function hatchChosenStore(env: Env): string | undefined {
  const chosen = expand(textAt(hatchSettings(env), 'dirs', 'env', 'virtual') ?? '', env);
  return path.isAbsolute(chosen) && chosen !== expand('~/.virtualenvs', env) ? chosen : undefined;
}

function useHatchStore(store: string, env: Env): Env {
  const data = path.dirname(store);
  const pythons = path.join(hatchData(env), 'pythons');
  if (fs.existsSync(pythons)) fs.symlinkSync(pythons, path.join(data, 'pythons'));
  if (!hatchChosenStore(env)) return { HATCH_DATA_DIR: data };
  // No variable overrides that setting. The copy leaves out `publish`, which may hold a login.
  const settings = hatchSettings(env);
  const dirs = { ...(settings.dirs as Table), env: { virtual: store } };
  const config = path.join(data, 'config.toml');
  fs.writeFileSync(config, writeToml({ ...settings, dirs, publish: {} }));
  return { HATCH_DATA_DIR: data, HATCH_CONFIG: config };
}
