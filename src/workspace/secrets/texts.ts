// Reads a change's files for the secret scan, in bounded memory.

import type { TreeChange } from '../../core/goal/scope.ts';
import { SCANNED_BYTES } from '../../core/proof/held-back.ts';
import { entryObjectId, readObjectSizes, readObjects } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';

/** How much is read from git at once. */
const BATCH_BYTES = 16_000_000;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:\w{64}\nsize (\d+)\n$/;

/** Yields each file with its text. The text is undefined if the file is too large to scan. */
export async function* readFileTexts(
  repository: Repository,
  files: readonly TreeChange[],
): AsyncGenerator<[TreeChange, string | undefined]> {
  const ids = (some: readonly TreeChange[]): string[] => some.map(({ entry }) => entryObjectId(entry));
  const sizes = files.length > 0 ? await readObjectSizes(repository, ids(files)) : [];
  const batches: TreeChange[][] = [];
  let room = 0;
  for (const [at, file] of files.entries()) {
    const size = sizes[at] ?? 0;
    if (size > SCANNED_BYTES) {
      yield [file, undefined];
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
    const texts = await readObjects(repository, ids(batch));
    for (const [at, file] of batch.entries()) yield [file, await resolveLfsPointer(repository, texts[at] ?? '')];
  }
}

/**
 * The content that an LFS pointer refers to, or undefined if that is too large. Other text, and a pointer whose content
 * is missing, is returned unchanged.
 */
export async function resolveLfsPointer({ git }: Repository, text: string): Promise<string | undefined> {
  const size = LFS_POINTER.exec(text)?.[1];
  if (size === undefined) return text;
  if (Number(size) > SCANNED_BYTES) return undefined;
  const { code, stdout } = await git.run(['lfs', 'smudge'], { input: text, allow: [1, 2, 128] });
  return code === 0 ? stdout.toString() : text;
}
