import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { isInside } from '../core/shared/paths.ts';

/**
 * The text of a file that pawl may edit. Undefined for a link, which could lead out of the worktree, and for text that
 * is not UTF-8, which could not be written back unchanged.
 */
export function readOwnText(root: string, file: string, mostBytes = 2_000_000): string | undefined {
  const full = path.join(root, file);
  const stat = fs.existsSync(full) ? fs.lstatSync(full) : undefined;
  if (!stat?.isFile() || stat.size > mostBytes || !isInside(fs.realpathSync(full), root)) return undefined;
  const bytes = fs.readFileSync(full);
  return isUtf8(bytes) ? bytes.toString() : undefined;
}
