// What Go, Yarn, Corepack and pnpm download in the sandbox. A project runs this code from where it was downloaded to, so
// set-up, the agent and the checks of one worktree share one folder, as they share node_modules. It starts with links to
// what the user has downloaded already, so that private packages and offline checks work.
import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../../process/which.ts';
import type { Worktree } from '../../../workspace/worktrees/worktree.ts';
import { ownFolder } from '../builds/own-folder.ts';
import { corepackHome, findGoFolders, pnpmHome, yarnFolder } from './caches.ts';

export interface Downloads {
  env: Env;
  /** The user's folders that the links lead into. */
  sources: string[];
  /** The project has settings for Yarn 2 or later. */
  hasYarnSettings: boolean;
}

/** A part of the user's downloads, and its place among the worktree's. */
interface Seed {
  from: string;
  to: string;
  /** The entries at this depth become links, and the folders above them are real. Without it, the files are copied. */
  linksAt?: number;
}

/** Go changes these in place, or locks them. */
const NOT_LINKED = /^list$|\.(lock|partial|tmp)$/;

const PREPARED = new WeakMap<Worktree, Promise<Downloads>>();

export function downloadsOf(worktree: Worktree): Promise<Downloads> {
  const downloads = PREPARED.get(worktree) ?? prepareDownloads(worktree);
  PREPARED.set(worktree, downloads);
  return downloads;
}

async function prepareDownloads(worktree: Worktree): Promise<Downloads> {
  const files = await worktree.git.list(['ls-files', '-z', '--', '*go.mod', '*yarn.lock', '*.yarnrc.yml']);
  const has = (name: string): boolean => files.some((file) => path.basename(file) === name);
  const seeds = (await findSeeds(worktree, has)).filter(({ from }) => fs.existsSync(from));
  const folder = ownFolder(worktree, 'downloads', (draft) => {
    for (const { from, to, linksAt } of seeds) {
      const target = path.join(draft, to);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      if (linksAt === undefined) fs.cpSync(from, target, { recursive: true, dereference: true });
      else linkTree(from, target, linksAt);
    }
  });
  return {
    env: {
      // Go keeps what it knows of the checksum database in GOPATH.
      GOPATH: path.join(folder, 'go'),
      GOMODCACHE: path.join(folder, 'go/pkg/mod'),
      YARN_GLOBAL_FOLDER: path.join(folder, 'yarn'),
      COREPACK_HOME: path.join(folder, 'corepack'),
      PNPM_HOME: path.join(folder, 'pnpm'),
    },
    sources: seeds.map(({ from }) => from),
    hasYarnSettings: has('.yarnrc.yml'),
  };
}

async function findSeeds({ repository }: Worktree, has: (file: string) => boolean): Promise<Seed[]> {
  const { env } = repository;
  const seeds: Seed[] = [
    { from: path.join(corepackHome(env), 'v1'), to: 'corepack/v1', linksAt: 2 },
    { from: path.join(corepackHome(env), 'lastKnownGood.json'), to: 'corepack/lastKnownGood.json' },
    { from: path.join(pnpmHome(env), '.tools'), to: 'pnpm/.tools', linksAt: 2 },
  ];
  if (has('yarn.lock')) seeds.push({ from: path.join(yarnFolder(env), 'cache'), to: 'yarn/cache', linksAt: 1 });
  const go = await findGoFolders(repository);
  if (!go) return seeds;
  // Scripts look for their tools in `$(go env GOPATH)/bin`.
  seeds.push({ from: path.join(go.workspace, 'bin'), to: 'go/bin', linksAt: 0 });
  if (!has('go.mod')) return seeds;
  return [
    ...seeds,
    { from: path.join(go.workspace, 'pkg/sumdb'), to: 'go/pkg/sumdb' },
    { from: path.join(go.modules, 'cache/download'), to: 'go/pkg/mod/cache/download', linksAt: Infinity },
  ];
}

function linkTree(from: string, to: string, depth: number): void {
  if (depth === 0) {
    fs.symlinkSync(from, to);
    return;
  }
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    if (entry.isFile() && NOT_LINKED.test(entry.name)) continue;
    linkTree(path.join(from, entry.name), path.join(to, entry.name), entry.isDirectory() ? depth - 1 : 0);
  }
}
