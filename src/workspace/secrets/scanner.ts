// Looking for the secrets that a change adds.
import path from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import type { Secret } from '../../core/events.ts';
import { type Mask, maskOf, tokensIn } from '../../core/mask.ts';
import { SCANNED_BYTES, UNENCRYPTED, UNSCANNED } from '../../core/proof/secrets.ts';
import { type Change, GITLINK } from '../../core/scope.ts';
import { readIfThere } from '../files.ts';
import { gitIn } from '../git.ts';
import { objectIn, readObjects, sizesOf } from '../objects.ts';
import type { Repository } from '../repository.ts';
import { lint } from './lint.ts';

/** How much is read from git at once. */
const BATCH_BYTES = 16_000_000;

/** `value` is absent where the whole file is in doubt. */
type Finding = Secret & { value?: string };

/** Knows the user's secret values, learns those that it finds, and reads each version of a file once. */
export class SecretScanner {
  readonly #repository: Repository;
  readonly #known = new Set<string>();
  readonly #found = new Set<string>();
  readonly #byVersion = new Map<string, Finding[]>();
  readonly #inTree = new Map<string, boolean>();
  #mask: Mask = maskOf([]);

  constructor(repository: Repository, known: readonly string[]) {
    this.#repository = repository;
    this.learn(known);
  }

  readonly mask: Mask = (text) => this.#mask(text);

  learn(values: readonly string[]): void {
    if (values.every((value) => this.#known.has(value))) return;
    for (const value of values) this.#known.add(value);
    this.#byVersion.clear();
    this.#mask = maskOf([...this.#known, ...this.#found]);
  }

  /** One for each line. A value that `baseTree` has already is not added. With `anySize`, a file too large to read passes. */
  async added(baseTree: string, changes: readonly Change[], { anySize = false } = {}): Promise<Secret[]> {
    const files = changes.filter(({ status, entry }) => status !== 'deleted' && !entry.startsWith(GITLINK));
    await this.#read(files.filter((file) => !this.#byVersion.has(versionOf(file))));
    const secrets = new Map<string, Secret>();
    for (const { value, ...secret } of files.flatMap((file) => this.#byVersion.get(versionOf(file)) ?? [])) {
      const place = `${secret.path}:${secret.line}`;
      if (secrets.has(place) || (anySize && secret.rule === UNSCANNED)) continue;
      if (value !== undefined && (await this.#isIn(baseTree, value))) continue;
      secrets.set(place, secret);
      for (const line of value?.split('\n') ?? []) if (line.length >= 8) this.#found.add(line);
    }
    if (secrets.size > 0) this.#mask = maskOf([...this.#known, ...this.#found]);
    return [...secrets.values()];
  }

  async #read(files: readonly Change[]): Promise<void> {
    if (files.length === 0) return;
    const ids = (some: readonly Change[]): string[] => some.map(({ entry }) => objectIn(entry));
    const [sizes, toEncrypt] = await Promise.all([sizesOf(this.#repository, ids(files)), this.#toEncrypt(files)]);
    const batches: Change[][] = [];
    let room = 0;
    for (const [at, file] of files.entries()) {
      const size = sizes[at] ?? 0;
      if (size > SCANNED_BYTES) {
        this.#byVersion.set(versionOf(file), [{ path: file.path, line: 1, rule: UNSCANNED }]);
        continue;
      }
      if (size >= room) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)?.push(file);
      room -= size;
    }
    for (const batch of batches) {
      const texts = await readObjects(this.#repository, ids(batch));
      for (const [at, file] of batch.entries()) {
        this.#byVersion.set(versionOf(file), await this.#findIn(file.path, texts[at] ?? '', toEncrypt.has(file.path)));
        await breathe();
      }
    }
  }

  async #findIn(file: string, text: string, toEncrypt: boolean): Promise<Finding[]> {
    if (toEncrypt && text !== '' && !text.startsWith('\0GITCRYPT')) return [{ path: file, line: 1, rule: UNENCRYPTED }];
    const shaped = tokensIn(text).map((value) => ({ value, rule: 'the shape of a token' }));
    const own = [...this.#known]
      .filter((value) => text.includes(value))
      .map((value) => ({ value, rule: 'a secret from your environment' }));
    return [...(await lint(file, text)), ...shaped, ...own].map((found) => ({
      ...found,
      path: file,
      line: text.slice(0, text.indexOf(found.value)).split('\n').length,
    }));
  }

  /** By the checkout's attributes, since a change may have dropped its own, and git stores plain text where it is locked. */
  async #toEncrypt(files: readonly Change[]): Promise<Set<string>> {
    const { checkout, env, cryptFilters } = this.#repository;
    const attributes = readIfThere(path.join(checkout, '.gitattributes')) ?? '';
    if (cryptFilters.length === 0 && !attributes.includes('git-crypt')) return new Set();
    const regular = files.filter(({ entry }) => entry.startsWith('100'));
    const input = regular.map((file) => `${file.path}\0`).join('');
    const fields = (await gitIn(checkout, env).text(['check-attr', '-z', '--stdin', 'filter'], { input })).split('\0');
    return new Set(regular.filter((_, at) => fields[3 * at + 2]?.startsWith('git-crypt')).map((file) => file.path));
  }

  async #isIn(tree: string, value: string): Promise<boolean> {
    const key = `${tree} ${value}`;
    if (!this.#inTree.has(key)) {
      // Git searches for each line by itself, and every private key has the same first one.
      const [longest = ''] = value.split(/[\r\n\0]/).sort((a, b) => b.length - a.length);
      const call = { input: `${longest}\n`, allow: [1] };
      const { code } = await this.#repository.git.run(['grep', '--quiet', '--fixed-strings', '-f', '-', tree], call);
      this.#inTree.set(key, code === 0);
    }
    return this.#inTree.get(key) === true;
  }
}

function versionOf({ path: file, entry }: Change): string {
  return `${entry} ${file}`;
}
