// Converts blobs to files and back, with the checkout's filters. All indexes, objects and files are written to the work
// folder.

import fs from 'node:fs';
import path from 'node:path';
import { isAttributesFile } from '../../core/git/apply/paths.ts';
import { FILE_MODE, type FileVersion } from '../../core/git/apply/versions.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import type { ProgramOutput } from '../../process/program.ts';
import { gitError, pathInListing } from '../git/git.ts';
import { fromBytes, nulList } from '../git/path-bytes.ts';
import { type CheckoutView, readIndex } from './inspect-checkout.ts';

export type Versions = ReadonlyMap<string, FileVersion>;

/** Another place than the checkout from which git reads `.gitattributes` files. */
export interface AttributesSource {
  /** Options that give git another work tree. */
  options: string[];
  /** The attributes files that git must read from that work tree only, and never from the index. */
  replaced: ReadonlySet<string>;
}

interface Call {
  options?: readonly string[];
  index?: string;
  input?: string | Buffer;
  allow?: readonly number[];
}

const SETTINGS = ['-c', 'core.sparseCheckout=false', '-c', 'index.sparse=false'];
const ANY_FAILURE = [1, 128, 141, 255];

export class Converter {
  readonly #checkout: CheckoutView;
  readonly #folder: string;
  readonly #settings: ReadonlyMap<string, string>;
  #names = 0;

  /** `objectFolders` are read and never written. */
  static async open(checkout: CheckoutView, folder: string, objectFolders: readonly string[]): Promise<Converter> {
    fs.mkdirSync(path.join(folder, 'objects', 'info'), { recursive: true });
    fs.writeFileSync(path.join(folder, 'objects', 'info', 'alternates'), `${[...new Set(objectFolders)].join('\n')}\n`);
    const args = ['config', '-z', '--get-regexp', '^(core\\.symlinks|filter\\..*\\.(clean|smudge|process))$'];
    const pairs = (await checkout.git.list(args, { allow: [1] })).map((pair) => pair.split('\n'));
    return new Converter(checkout, folder, new Map(pairs.map(([key = '', ...value]) => [key, value.join('\n')])));
  }

  private constructor(checkout: CheckoutView, folder: string, settings: ReadonlyMap<string, string>) {
    this.#checkout = checkout;
    this.#folder = folder;
    this.#settings = settings;
  }

  /** False with `core.symlinks=false`. Git then writes each link as a small file. */
  get writesLinks(): boolean {
    return !/^(false|no|off|0)$/i.test(this.#settings.get('core.symlinks') ?? '');
  }

  /** An unused path in the work folder. */
  newPath(): string {
    return path.join(this.#folder, `temp-${this.#names++}`);
  }

  /** Writes the files as a checkout would, and returns the new folder that holds them. */
  async toFiles(versions: Versions, attributes?: AttributesSource): Promise<string> {
    const folder = this.newPath();
    await this.#checkOut(versions, folder, attributes);
    return folder;
  }

  /**
   * Like `toFiles`, but does not throw. A file that cannot be written is left out, and later files may be left out too.
   */
  async toFilesIfPossible(versions: Versions): Promise<string> {
    const folder = this.newPath();
    await this.#checkOut(versions, folder, undefined, ANY_FAILURE);
    return folder;
  }

  /**
   * The blobs that git would store for these files of the checkout. How git treats line endings depends on the
   * `earlier` versions.
   */
  async toBlobs(files: readonly string[], earlier: Versions): Promise<Versions> {
    if (files.length === 0) return new Map();
    const index = await this.#writeIndex([...this.#attributesFiles(), ...earlier]);
    await this.#run(['update-index', '--add', '--replace', '-z', '--stdin'], {
      options: this.#requiredFilters('clean'),
      index,
      input: nulList(files),
    });
    return readIndex(this.#checkout.git, this.#envForIndex(index));
  }

  /** A three-way merge with the checkout's merge drivers. A file with a conflict is left out of the result. */
  async merge(before: Versions, current: Versions, after: Versions): Promise<Versions> {
    if (current.size === 0) return new Map();
    const trees = [await this.#writeTree(before), await this.#writeTree(after)];
    const diff = ['diff-tree', '-p', '--binary', '--full-index', '--no-renames', '--no-ext-diff', '--no-textconv'];
    const patch = (await this.#run([...diff, ...trees])).stdout;
    const index = await this.#writeIndex([...this.#attributesFiles(), ...asPlainFiles(current)]);
    const args = ['apply', '--cached', '--3way', '--whitespace=nowarn'];
    const { code, stderr } = await this.#run(args, { index, input: patch, allow: [1] });
    const unmerged = await this.#run(['ls-files', '-z', '--unmerged'], { index });
    const conflicts = new Set(fromBytes(unmerged.stdout).split('\0').filter(Boolean).map(pathInListing));
    if (code !== 0 && conflicts.size === 0) {
      // Git stopped before it merged any file. Only the message tells a conflict from a failure: both exit with 1.
      if (/patch does not apply/.test(stderr)) return new Map();
      throw gitError(args, stderr);
    }
    const merged = await readIndex(this.#checkout.git, this.#envForIndex(index));
    return new Map([...merged].filter(([file]) => current.has(file) && !conflicts.has(file)));
  }

  /** A three-way merge of exact bytes. Undefined on a conflict, and for binary content. */
  async mergeBytes(before: Buffer, current: Buffer, after: Buffer): Promise<Buffer | undefined> {
    const files = [current, before, after].map((bytes) => {
      const file = this.newPath();
      fs.writeFileSync(file, bytes);
      return file;
    });
    // The exit code is the number of conflicts.
    const allow = Array.from({ length: 255 }, (_, at) => at + 1);
    const { code, stdout } = await this.#run(['merge-file', '--stdout', ...files], { allow });
    return code === 0 ? stdout : undefined;
  }

  async #checkOut(versions: Versions, folder: string, attributes?: AttributesSource, allow?: number[]): Promise<void> {
    if (versions.size === 0) return;
    const known = this.#attributesFiles().filter(([file]) => !attributes?.replaced.has(file));
    await this.#run(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], {
      options: [...this.#requiredFilters('smudge'), ...(attributes?.options ?? [])],
      index: await this.#writeIndex([...known, ...versions]),
      input: nulList([...versions.keys()]),
      allow,
    });
  }

  /**
   * Options that make every filter required. Otherwise git ignores a filter's failure and uses the unfiltered content.
   */
  #requiredFilters(direction: 'clean' | 'smudge'): string[] {
    return [...this.#settings]
      .filter(([key, command]) => command && (key.endsWith(`.${direction}`) || key.endsWith('.process')))
      .flatMap(([key]) => ['-c', key.replace(/\w+$/, 'required=true')]);
  }

  /**
   * The attributes files in the index. Git reads them from there when the checkout lacks them, as a sparse checkout
   * can.
   */
  #attributesFiles(): [string, FileVersion][] {
    return [...this.#checkout.index].filter(([file]) => isAttributesFile(file));
  }

  async #writeTree(versions: Versions): Promise<string> {
    const index = await this.#writeIndex(asPlainFiles(versions));
    return (await this.#run(['write-tree'], { index })).stdout.toString().trim();
  }

  async #writeIndex(entries: readonly [string, FileVersion][]): Promise<string> {
    const index = this.newPath();
    const input = nulList(entries.map(([file, { mode, id }]) => `${mode} ${id}\t${file}`));
    await this.#run(['update-index', '--replace', '-z', '--index-info'], { index, input });
    return index;
  }

  #envForIndex(index: string): Record<string, string> {
    return { GIT_OBJECT_DIRECTORY: path.join(this.#folder, 'objects'), GIT_INDEX_FILE: index };
  }

  async #run(
    args: string[],
    { options = [], index = this.newPath(), input, allow }: Call = {},
  ): Promise<ProgramOutput> {
    const output = await this.#checkout.git.run([...SETTINGS, ...options, ...args], {
      env: this.#envForIndex(index),
      input,
      allow: allow ?? ANY_FAILURE,
    });
    const { code, stderr } = output;
    // Git exits with 0 when it cannot convert to a working-tree-encoding, so only the message shows that failure.
    if (allow || (code === 0 && !/^error: failed to encode/m.test(stderr))) return output;
    if (!/filter .*failed/.test(stderr)) throw gitError(args, stderr);
    throw new OutsideError(`A git filter failed, so nothing was applied: ${oneLine(stderr, 600)}`);
  }
}

function asPlainFiles(versions: Versions): [string, FileVersion][] {
  return [...versions].map(([file, { id }]) => [file, { mode: FILE_MODE, id }]);
}
