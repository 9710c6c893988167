// opencode 1.19 imports a project's plugins even with `--pure` and its configuration turned off. They run inside it, with
// its login, whatever the role.
import fs from 'node:fs';
import path from 'node:path';
import { foldersDownTo, readWithin } from '../shared/branch-files.ts';
import { parseJsonc } from '../shared/jsonc.ts';

const CONFIGS = ['opencode.json', 'opencode.jsonc'].flatMap((name) => [name, `.opencode/${name}`]);
const FOLDERS = ['.opencode/plugin', '.opencode/plugins'];

/** The files of the branch that hold or name a plugin, from its root. */
export function branchPlugins(cwd: string): string[] {
  const folders = foldersDownTo(cwd);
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

/** What pawl cannot read, opencode still might. */
function mayNamePlugins(config: unknown): boolean {
  const { plugin = [], plugins = [] } = Object(config);
  return config === undefined || [plugin, plugins].flat().length > 0;
}
