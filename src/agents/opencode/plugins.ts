// opencode 1.19 imports a project's plugins even with `--pure` and with the project's configuration turned off. Plugins
// run inside opencode, with its login, in every role.
import fs from 'node:fs';
import path from 'node:path';
import { foldersFromRoot, readWithin } from '../shared/branch-files.ts';
import { parseJsonc } from '../shared/jsonc.ts';

const CONFIGS = ['opencode.json', 'opencode.jsonc'].flatMap((name) => [name, `.opencode/${name}`]);
const FOLDERS = ['.opencode/plugin', '.opencode/plugins'];

/** The branch's files that contain or name a plugin, relative to the worktree's root. */
export function branchPlugins(cwd: string): string[] {
  const folders = foldersFromRoot(cwd);
  const [root] = folders;
  const present = (names: string[]): string[] =>
    folders.flatMap((folder) => names.map((name) => path.join(folder, name))).filter((file) => fs.existsSync(file));
  const scripts = present(FOLDERS)
    .filter((folder) => fs.statSync(folder).isDirectory())
    .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
    .filter((file) => /\.[jt]s$/.test(file));
  const configs = present(CONFIGS).filter((file) => mayNamePlugins(parseJsonc(readWithin(root, file) ?? '')));
  return [...scripts, ...configs].map((file) => path.relative(root, file));
}

/** A configuration that pawl cannot parse also counts, because opencode might still parse it. */
function mayNamePlugins(config: unknown): boolean {
  const { plugin = [], plugins = [] } = Object(config);
  return config === undefined || [plugin, plugins].flat().length > 0;
}
