import path from 'node:path';
import { listFolder, type SourcePaths } from './source-paths.ts';

const MAX_FOLDERS = 100;

/**
 * The files that show which tools a check may start, found without a walk of the repository. They are in the root, in
 * the check's own folder, directly below that, and in the folders that the command names.
 */
export class ProjectFiles {
  readonly #paths: SourcePaths;
  readonly #files: { folder: string; name: string }[];

  constructor(paths: SourcePaths, home: string, command: string) {
    this.#paths = paths;
    const list = (folder: string): ReturnType<typeof listFolder> => listFolder(path.join(paths.root, folder));
    const named = (command.match(/[\w.@-]+(?:\/[\w.@-]+)+/g) ?? []).flatMap((word) => [word, path.dirname(word)]);
    const below = list(home).flatMap((entry) =>
      entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name) ? entry.name : [],
    );
    const others = [...named, ...below].flatMap((folder) => paths.inside(path.join(paths.root, home, folder)) ?? []);
    const folders = [...new Set([home, '', ...others])].slice(0, MAX_FOLDERS);
    this.#files = folders.flatMap((folder) => list(folder).map(({ name }) => ({ folder, name })));
  }

  has(name: RegExp): boolean {
    return this.#files.some((file) => name.test(file.name));
  }

  /** The folders that hold such a file, relative to the root. */
  foldersWith(name: RegExp): string[] {
    return [...new Set(this.#files.flatMap((file) => (name.test(file.name) ? file.folder : [])))];
  }

  texts(name: RegExp): string[] {
    return this.#files.flatMap((file) =>
      name.test(file.name) ? this.#paths.read(path.join(file.folder, file.name)) : [],
    );
  }
}
