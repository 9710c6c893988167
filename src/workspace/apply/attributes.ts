// A change may edit `.gitattributes`. Its files must then be written by the new rules, before the checkout has those
// rules.
import fs from 'node:fs';
import { childOf, isAttributesFile, parentsOf } from '../../core/git/apply/paths.ts';
import type { AttributesSource, Converter, Versions } from './converter.ts';
import { pathIn } from './disk.ts';
import type { CheckoutView } from './inspect-checkout.ts';

/**
 * Builds a temporary work tree that has the new attributes files. Everything else in it is a link into the checkout,
 * because a filter may be a script there or read its settings from there.
 * Undefined if the change writes or removes no attributes file.
 */
export async function attributesAfter(
  { root, gitDir, disk }: CheckoutView,
  converter: Converter,
  written: Versions,
  removed: readonly string[],
): Promise<AttributesSource | undefined> {
  const replaced = new Set([...written.keys(), ...removed].filter(isAttributesFile));
  if (replaced.size === 0) return undefined;
  const tree = await converter.toFiles(new Map([...written].filter(([file]) => replaced.has(file))));
  const folders = new Set(['', ...[...replaced].flatMap(parentsOf)]);
  for (const folder of folders) {
    fs.mkdirSync(pathIn(tree, folder), { recursive: true });
    if (disk.entryAt(folder)?.kind !== 'folder') continue;
    for (const file of disk.namesIn(folder).map((name) => childOf(folder, name))) {
      if (folders.has(file) || replaced.has(file) || fs.existsSync(pathIn(tree, file))) continue;
      // Copy attributes files, because git does not read one that is a link.
      const copy = isAttributesFile(file) && disk.entryAt(file)?.kind === 'file';
      if (copy) fs.copyFileSync(pathIn(root, file), pathIn(tree, file));
      else if (converter.writesLinks) fs.symlinkSync(pathIn(root, file), pathIn(tree, file));
    }
  }
  return { options: ['-C', tree, `--git-dir=${gitDir}`, `--work-tree=${tree}`], replaced };
}
