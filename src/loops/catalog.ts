// A repository's current loops: the loop files in the user's checkout, and the quick loops in the store.
import fs from 'node:fs';
import path from 'node:path';
import { closest } from 'fastest-levenshtein';
import { loadAgent } from '../agents/load-agent.ts';
import { type Config, readConfig } from '../config/config-file.ts';
import { listAgentSpecs, resolveRoles } from '../config/goal/roles.ts';
import { defineLoop, type LoopDefinition, readLoopFile } from '../config/loop/loop-file.ts';
import { findConfigFile, listLoopFiles } from '../config/paths.ts';
import type { SharedLoopSettings } from '../core/loops/loop.ts';
import { InputError } from '../core/shared/errors.ts';
import { formatList, oneLine } from '../core/shared/text.ts';
import type { Store } from '../store/store.ts';
import { quickLoops } from '../store/tables/loops.ts';

export interface CatalogEntry {
  name: string;
  /** Absent for a quick loop. */
  file?: string;
  /** The last valid version. */
  definition?: LoopDefinition;
  /** What is wrong with the current version. */
  error?: string;
  /** Changes whenever the file does. */
  stamp: string;
}

export class Catalog {
  /** What is wrong with .pawl/config.yaml, whose last valid version is then used. */
  configError?: string;
  #config: Config;
  #configStamp: string;
  #listed = new Map<string, CatalogEntry>();
  readonly #store: Store;
  readonly #place: { checkout: string; project: string; cwd: string };

  constructor(store: Store, place: { checkout: string; project: string; cwd: string }) {
    this.#store = store;
    this.#place = place;
    this.#configStamp = readFileStamp(findConfigFile(place.checkout));
    this.#config = readConfig(place.checkout, place.cwd);
  }

  get config(): Config {
    return this.#config;
  }

  get shared(): SharedLoopSettings {
    return this.#config.shared;
  }

  get size(): number {
    return this.#listed.size;
  }

  get all(): CatalogEntry[] {
    return [...this.#listed.values()];
  }

  /** The loops that can run, in the order of their priority. */
  get definitions(): LoopDefinition[] {
    return this.all.flatMap(({ definition }) => definition ?? []).sort((a, b) => a.loop.priority - b.loop.priority);
  }

  find(name: string): CatalogEntry | undefined {
    return this.#listed.get(name);
  }

  /** Like `find`, for a name that a person typed. */
  named(typed: string): CatalogEntry {
    const found = this.find(typed) ?? this.find(path.basename(typed, '.md'));
    if (found) return found;
    const names = [...this.#listed.keys()];
    const hint =
      names.length > 0
        ? `Did you mean "${closest(typed, names)}"? The loops here are ${formatList(names, 10)}.`
        : 'This repository has none in .pawl/loops. To make one: pawl init';
    throw new InputError(`There is no loop "${oneLine(typed, 80)}". ${hint}`);
  }

  /** Whether the loop's file is unchanged since this definition was read from it. */
  isCurrent(definition: LoopDefinition): boolean {
    const listed = this.find(definition.loop.name);
    return listed?.definition === definition && (!listed.file || readFileStamp(listed.file) === listed.stamp);
  }

  /** The loop as its file defines it right now. Undefined if the file has been deleted. */
  async latest(name: string): Promise<LoopDefinition | undefined> {
    const listed = this.find(name);
    if (!listed?.file || readFileStamp(listed.file) === listed.stamp) return listed?.definition;
    return fs.existsSync(listed.file) ? (await this.#read(listed, listed)).definition : undefined;
  }

  /** Reads the loops that have changed, and returns them. A deleted loop has neither a definition nor an error. */
  async refresh(): Promise<CatalogEntry[]> {
    const configChanged = this.#refreshConfig();
    const quick = await this.#store.withRetry((db) => quickLoops(db, this.#place.project));
    const present: CatalogEntry[] = [
      ...[...quick].map(([name, stamp]) => ({ name, stamp })),
      ...[...listLoopFiles(this.#place.checkout)].map(([name, file]) => ({ name, file, stamp: readFileStamp(file) })),
    ];
    const next = new Map<string, CatalogEntry>();
    for (const found of present) {
      const known = this.#listed.get(found.name);
      next.set(found.name, known?.stamp === found.stamp && !configChanged ? known : await this.#read(found, known));
    }
    const gone = this.all.filter(({ name }) => !next.has(name)).map(({ name }) => ({ name, stamp: '' }));
    const changed = [...next.values()].filter((listed) => listed !== this.#listed.get(listed.name));
    this.#listed = next;
    return [...changed, ...gone];
  }

  /** Returns whether the configuration has changed and is valid. */
  #refreshConfig(): boolean {
    const stamp = readFileStamp(findConfigFile(this.#place.checkout));
    if (stamp === this.#configStamp) return false;
    this.#configStamp = stamp;
    try {
      this.#config = readConfig(this.#place.checkout, this.#place.cwd);
      this.configError = undefined;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.configError = error.message;
    }
    return this.configError === undefined;
  }

  async #read(found: CatalogEntry, known: CatalogEntry | undefined): Promise<CatalogEntry> {
    const { name, file, stamp } = found;
    const shownAs = file ? path.relative(this.#place.cwd, file) : name;
    try {
      const definition = file
        ? readLoopFile(name, file, shownAs, this.#config)
        : defineLoop(name, JSON.parse(stamp), this.#config);
      await requireKnownAgents(definition, shownAs);
      return { ...found, definition };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { ...found, definition: known?.definition, error: error.message };
    }
  }
}

export async function requireKnownAgents({ keys }: LoopDefinition, shownAs: string): Promise<void> {
  const specs = listAgentSpecs(resolveRoles(keys, () => 'cmd:any'));
  for (const spec of specs) {
    await loadAgent(spec).catch((error: InputError) => {
      throw new InputError(`${shownAs}: ${error.message}`);
    });
  }
}

function readFileStamp(file: string | undefined): string {
  try {
    const stat = file === undefined ? undefined : fs.statSync(file);
    return stat ? `${stat.ino} ${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : '';
  } catch {
    // The error is reported when the file is read.
    return '';
  }
}
