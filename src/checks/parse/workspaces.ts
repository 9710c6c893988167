import path from 'node:path';
import type { SourcePaths } from './source-paths.ts';

export interface Package {
  /** Relative to the repository's root. */
  folder: string;
  name: string;
}

/** Finds the repository's npm packages by the names and folders that package managers print. */
export class Workspaces {
  readonly #paths: SourcePaths;
  readonly #home: string;
  #own: Package | undefined;
  #all: Package[] | undefined;

  /** `home` is the folder that the check starts in. */
  constructor(paths: SourcePaths, home: string) {
    this.#paths = paths;
    this.#home = home;
  }

  at(folder: string): Package {
    try {
      const { name } = JSON.parse(this.#paths.read(path.join(folder, 'package.json')));
      return { folder, name: typeof name === 'string' ? name : folder };
    } catch {
      return { folder, name: folder };
    }
  }

  named(name: string): Package | undefined {
    this.#own ??= this.at(this.#home);
    return this.#own.name === name ? this.#own : this.#list().find((found) => found.name === name);
  }

  /** pnpm prints a folder relative to where pnpm started, and replaces the start of a long path with `...`. */
  printedAs(label: string): Package | undefined {
    const cut = label.startsWith('...') ? label.slice(3) : undefined;
    const exact = path.join(this.#home, label).replace(/^\.$/, '');
    const all = this.#list();
    return (
      all.find(({ folder }) => folder === exact) ?? all.find(({ folder }) => `/${folder}`.endsWith(cut ?? `/${label}`))
    );
  }

  #list(): Package[] {
    this.#all ??= this.#paths.endingIn('package.json').map((file) => this.at(path.dirname(file).replace(/^\.$/, '')));
    return this.#all;
  }
}
