// Finds the secrets that a change adds.

import path from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { GITLINK, type TreeChange } from '../../core/goal/scope.ts';
import type { SecretFinding } from '../../core/journal/facts.ts';
import { UNENCRYPTED, UNSCANNED } from '../../core/proof/held-back.ts';
import { createMask, type Mask, tokensIn } from '../../core/security/redact.ts';
import { generatedSecretsIn } from '../../core/security/secret-files.ts';
import { readIfExists } from '../files.ts';
import { gitIn } from '../git/git.ts';
import { readObjects } from '../git/objects.ts';
import { nulList } from '../git/path-bytes.ts';
import type { Repository } from '../git/repository.ts';
import { runSecretlint } from './lint.ts';
import { readFileTexts, resolveLfsPointer } from './texts.ts';

/** `value` is absent if the finding is about the whole file. */
type Finding = SecretFinding & { value?: string };

/**
 * Scans changes for secrets, and masks both the user's known values and the values that it finds. Each version of a
 * file is read once.
 */
export class SecretScanner {
  readonly #repository: Repository;
  readonly #uncommitted: boolean;
  readonly #known = new Set<string>();
  readonly #found = new Set<string>();
  readonly #byVersion = new Map<string, Finding[]>();
  readonly #inTree = new Map<string, boolean>();
  #mask: Mask = createMask([]);

  /**
   * Set `uncommitted` to scan the user's own files. A false alarm costs little there, so the scan is stricter. A file
   * that is too large to scan is not reported.
   */
  constructor(repository: Repository, known: readonly string[], { uncommitted = false } = {}) {
    this.#uncommitted = uncommitted;
    this.#repository = repository;
    this.learn(known);
  }

  readonly mask: Mask = (text) => this.#mask(text);

  learn(values: readonly string[]): void {
    if (values.every((value) => this.#known.has(value))) return;
    for (const value of values) this.#known.add(value);
    this.#byVersion.clear();
    this.#mask = createMask([...this.#known, ...this.#found]);
  }

  /** Reads the values of the `secrets` that an earlier process found in `tree`, so that they are masked again. */
  async recall(tree: string, secrets: readonly SecretFinding[]): Promise<void> {
    const files = [...new Set(secrets.filter(({ span }) => span).map((secret) => secret.path))];
    const stored = await readObjects(
      this.#repository,
      files.map((file) => `${tree}:${file}`),
    );
    for (const [at, file] of files.entries()) {
      const text = (await resolveLfsPointer(this.#repository, stored[at] ?? '')) ?? '';
      const spans = secrets.flatMap((secret) => (secret.path === file && secret.span ? [secret.span] : []));
      this.learn(spans.flatMap((span) => maskableLines(text.slice(...span))));
    }
  }

  /** The secrets that `changes` add, one for each position. A value that `baseTree` already has is not reported. */
  async added(baseTree: string, changes: readonly TreeChange[]): Promise<SecretFinding[]> {
    const files = changes.filter(({ status, entry }) => status !== 'deleted' && !entry.startsWith(GITLINK));
    await this.#read(files.filter((file) => !this.#byVersion.has(versionKey(file))));
    const findings = files.flatMap((file) => this.#byVersion.get(versionKey(file)) ?? []);
    await this.#lookFor(
      baseTree,
      findings.flatMap(({ value }) => value ?? []),
    );
    const added = findings.filter(({ value }) => value === undefined || !this.#inTree.get(`${baseTree} ${value}`));
    for (const line of added.flatMap(({ value = '' }) => maskableLines(value))) this.#found.add(line);
    if (added.length > 0) this.#mask = createMask([...this.#known, ...this.#found]);
    const byLine = new Map<string, SecretFinding[]>();
    for (const { value: _, ...secret } of added) {
      const line = `${secret.path}:${secret.line}`;
      const others = byLine.get(line) ?? [];
      if (!others.some((other) => overlap(other, secret))) byLine.set(line, [...others, secret]);
    }
    return [...byLine.values()].flat();
  }

  async #read(files: readonly TreeChange[]): Promise<void> {
    if (files.length === 0) return;
    const toEncrypt = await this.#toEncrypt(files);
    for await (const [file, text] of readFileTexts(this.#repository, files)) {
      this.#byVersion.set(versionKey(file), await this.#findIn(file, text, toEncrypt.has(file.path)));
      await yieldToEventLoop();
    }
  }

  async #findIn({ path: file, status }: TreeChange, text: string | undefined, toEncrypt: boolean): Promise<Finding[]> {
    const whole = (rule: string): Finding[] => [{ path: file, line: 1, rule }];
    if (text === undefined) return this.#uncommitted ? [] : whole(UNSCANNED);
    if (toEncrypt && text !== '' && !text.startsWith('\0GITCRYPT')) return whole(UNENCRYPTED);
    const generated = this.#uncommitted ? generatedSecretsIn(file, text) : [];
    const settings = generated.map((value) => ({ value, rule: 'a setting that looks secret' }));
    const inName = status === 'added' ? this.#valuesIn(file) : [];
    const inText = [...(await runSecretlint(file, text)), ...this.#valuesIn(text), ...settings].map(
      (found): Finding => {
        const from = text.indexOf(found.value);
        return {
          ...found,
          path: file,
          line: text.slice(0, from).split('\n').length,
          span: [from, from + found.value.length],
        };
      },
    );
    return [...inText, ...inName.map((found) => ({ ...found, path: file, line: 1 }))];
  }

  #valuesIn(text: string): { value: string; rule: string }[] {
    const own = [...this.#known].filter((value) => text.includes(value));
    return [
      ...tokensIn(text).map((value) => ({ value, rule: 'the shape of a token' })),
      ...own.map((value) => ({ value, rule: 'a secret from your environment' })),
    ];
  }

  /**
   * The files that git-crypt should have encrypted. This uses the checkout's attributes, because a change may have
   * removed its own. In a locked repository, git stores these files as plain text.
   */
  async #toEncrypt(files: readonly TreeChange[]): Promise<Set<string>> {
    const { checkout, env, cryptFilters } = this.#repository;
    const attributes = readIfExists(path.join(checkout, '.gitattributes')) ?? '';
    if (cryptFilters.length === 0 && !attributes.includes('git-crypt')) return new Set();
    const regular = files.filter(({ entry }) => entry.startsWith('100'));
    const input = nulList(regular.map((file) => file.path));
    const fields = (await gitIn(checkout, env).text(['check-attr', '-z', '--stdin', 'filter'], { input })).split('\0');
    return new Set(regular.filter((_, at) => fields[3 * at + 2]?.startsWith('git-crypt')).map((file) => file.path));
  }

  /** Records in `#inTree` which of `values` the tree contains. */
  async #lookFor(tree: string, values: readonly string[]): Promise<void> {
    const wanted = [...new Set(values)].filter((value) => !this.#inTree.has(`${tree} ${value}`));
    if (wanted.length === 0) return;
    // Search for each value's longest line. Git matches line by line, and every private key has the same first line.
    const lines = wanted.map((value) => value.split(/[\r\n\0]/).sort((a, b) => b.length - a.length)[0] ?? '');
    const args = ['grep', '-h', '--only-matching', '--text', '--no-color', '--fixed-strings', '-f', '-', tree];
    const found = await this.#repository.git.text(args, { input: `${lines.join('\n')}\n`, allow: [1] });
    for (const [at, value] of wanted.entries()) this.#inTree.set(`${tree} ${value}`, found.includes(lines[at] ?? ''));
  }
}

function overlap({ span: one }: SecretFinding, { span: other }: SecretFinding): boolean {
  return !one || !other || (one[0] < other[1] && other[0] < one[1]);
}

/** The lines of a value that are long enough to mask on their own. */
function maskableLines(value: string): string[] {
  return value.split('\n').filter((line) => line.length >= 8);
}

function versionKey({ path: file, entry }: TreeChange): string {
  return `${entry} ${file}`;
}
