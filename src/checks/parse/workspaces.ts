import path from 'node:path';
import type { ProjectFiles } from './project-files.ts';
import type { SourcePaths } from './source-paths.ts';

export interface Package {
  /** Relative to the repository's root. */
  folder: string;
  name: string;
}

export const WORKSPACE_FILES = /^(?:pnpm-workspace\.yaml|(?:turbo|nx|lerna)\.jsonc?)$/;

/** Finds the repository's npm packages by the names and folders that package managers print. */
export class Workspaces {
  readonly #paths: SourcePaths;
  readonly #home: string;
  readonly #project: ProjectFiles;
  #own: Package | undefined;
  #all: Package[] | undefined;
  #members: Map<string, Package> | undefined;

  /** `home` is the folder that the check starts in. */
  constructor(paths: SourcePaths, home: string, project: ProjectFiles) {
    this.#paths = paths;
    this.#home = home;
    this.#project = project;
  }

  at(folder: string): Package {
    return { folder, name: this.#nameIn(path.join(folder, 'package.json')) ?? folder };
  }

  named(name: string): Package | undefined {
    this.#own ??= this.at(this.#home);
    return this.#own.name === name ? this.#own : this.#list().find((found) => found.name === name);
  }

  /** The package that a task runner calls `name`. Outside a workspace there is none, and nothing is searched. */
  member(name: string): Package | undefined {
    this.#members ??= new Map(this.#isWorkspace() ? this.#listMembers() : []);
    return this.#members.get(name);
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

  #isWorkspace(): boolean {
    return (
      this.#project.has(WORKSPACE_FILES) ||
      this.#project.texts(/^package\.json$/).some((text) => text.includes('"workspaces"'))
    );
  }

  /** To Nx, a project may have another name than its package, or no package at all. */
  #listMembers(): [string, Package][] {
    const projects = this.#paths.endingIn('project.json').map((file): [string, Package] => {
      const folder = folderOf(file);
      return [this.#nameIn(file) ?? path.basename(folder), this.at(folder)];
    });
    return [
      ...this.#list()
        .map((found): [string, Package] => [found.name, found])
        .reverse(),
      ...projects,
    ];
  }

  #nameIn(file: string): string | undefined {
    try {
      const { name } = JSON.parse(this.#paths.read(file));
      return typeof name === 'string' ? name : undefined;
    } catch {
      return undefined;
    }
  }

  #list(): Package[] {
    this.#all ??= this.#paths.endingIn('package.json').map((file) => this.at(folderOf(file)));
    return this.#all;
  }
}

function folderOf(file: string): string {
  return path.dirname(file).replace(/^\.$/, '');
}
