import fs from 'node:fs';
import path from 'node:path';

/** Folders that hold other people's code, or generated files. */
const THIRD_PARTY = /(?:^|\/)(?:node_modules|site-packages|vendor\/bundle|\.venv|\.git)(?:\/|$)/;
const SKIPPED_FOLDERS = new Set(['node_modules', 'site-packages', 'target', '__pycache__']);
const MAX_FOLDERS = 20_000;
const MAX_CACHED = 20_000;

/** Turns the paths that tools print into paths from the repository's root. The disk is read only when asked. */
export class SourcePaths {
  readonly root: string;
  #rootForms: string[] | undefined;
  #byName: Map<string, string[]> | undefined;
  readonly #found = new Map<string, string | undefined>();

  constructor(root: string) {
    this.root = root;
  }

  /** An absolute path made relative to the root ("" for the root itself), or undefined if it is outside the root. */
  inside(absolute: string): string | undefined {
    const normal = `${path.resolve(absolute)}/`;
    const root = this.#roots().find((spelling) => normal.startsWith(spelling));
    return root === undefined ? undefined : normal.slice(root.length, -1);
  }

  /** The project's file that a tool running in `folder` means by `printed`. The file need not exist. */
  locate(printed: string, folder: string): string | undefined {
    const key = `${folder}\0${printed}`;
    if (this.#found.has(key)) return this.#found.get(key);
    const file = printed.length > 1024 ? undefined : this.#resolve(withoutScheme(printed), folder);
    const own = file && !THIRD_PARTY.test(file) ? file : undefined;
    if (this.#found.size < MAX_CACHED && printed.length <= 1024) this.#found.set(key, own);
    return own;
  }

  exists(file: string): boolean {
    return fs.existsSync(path.join(this.root, file));
  }

  /** Empty for a file that cannot be read. */
  read(file: string): string {
    try {
      const full = path.join(this.root, file);
      return fs.statSync(full).isFile() ? fs.readFileSync(full, 'utf8') : '';
    } catch {
      return '';
    }
  }

  /** The files whose path ends in these whole segments, the shallowest first. */
  endingIn(tail: string): string[] {
    this.#byName ??= indexByName(this.root);
    return (this.#byName.get(path.basename(tail)) ?? []).filter((file) => `/${file}`.endsWith(`/${tail}`));
  }

  /** The text without the root's own path, which differs from one worktree to the next. */
  shorten(text: string): string {
    if (!text.includes('/')) return text;
    return this.#roots().reduce(
      (rest, root) => rest.replaceAll(`file://${encodeURI(root)}`, '').replaceAll(root, ''),
      text,
    );
  }

  #resolve(printed: string, folder: string): string | undefined {
    if (path.isAbsolute(printed)) return this.inside(printed);
    if (/^\w+:|^</.test(printed)) return undefined;
    const direct = this.inside(path.resolve(this.root, folder, printed));
    if (direct === undefined || this.exists(direct)) return direct;
    // A script may have changed to another folder without printing that.
    const matches = this.endingIn(path.normalize(printed));
    const below = matches.filter((file) => file.startsWith(`${folder}/`));
    const candidates = below.length > 0 ? below : matches;
    return candidates.length === 1 ? candidates[0] : direct;
  }

  /** Tools print the root as given, or with its symbolic links resolved. The longer form comes first. */
  #roots(): string[] {
    this.#rootForms ??= [...new Set([path.resolve(this.root), realPath(this.root)])]
      .map((root) => path.join(root, '/'))
      .sort((a, b) => b.length - a.length);
    return this.#rootForms;
  }
}

function realPath(folder: string): string {
  try {
    return fs.realpathSync.native(folder);
  } catch {
    return folder;
  }
}

function withoutScheme(printed: string): string {
  return printed.startsWith('file://') ? fromUri(printed.slice('file://'.length).split('?')[0] ?? '') : printed;
}

/** Decodes percent escapes. A path with invalid escapes is returned unchanged. */
export function fromUri(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

/** The entries of a folder, or none if it cannot be read. */
export function listFolder(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

function indexByName(root: string): Map<string, string[]> {
  const index = new Map<string, string[]>();
  const folders = [''];
  for (const folder of folders) {
    for (const entry of listFolder(path.join(root, folder))) {
      const file = folder ? `${folder}/${entry.name}` : entry.name;
      if (!entry.isDirectory()) {
        const sameName = index.get(entry.name) ?? [];
        sameName.push(file);
        index.set(entry.name, sameName);
      } else if (!entry.name.startsWith('.') && !SKIPPED_FOLDERS.has(entry.name) && folders.length < MAX_FOLDERS) {
        folders.push(file);
      }
    }
  }
  return index;
}
