import fs from 'node:fs/promises';
import { glob } from 'tinyglobby';

/** The bytes of all files that match, or that are in a folder that matches. Undefined if there is none. */
export async function sizeOfFiles(folder: string, pattern: string): Promise<number | undefined> {
  const files = await glob(pattern, {
    cwd: folder,
    absolute: true,
    dot: true,
    ignore: ['.git'],
    followSymbolicLinks: false,
  });
  const sizes = await Promise.all(files.map(async (file) => (await fs.stat(file)).size));
  return files.length > 0 ? sizes.reduce((sum, size) => sum + size, 0) : undefined;
}
