import fs from 'node:fs';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import { withTempFolder } from '../files.ts';
import { gitIn } from './git.ts';

/**
 * A patch from `before` to `after` for one file, which need not be in any repository. Without `before`, the file is
 * new.
 */
export function diffText(file: string, before: string | undefined, after: string, env: Env): Promise<string> {
  return withTempFolder(async (folder) => {
    for (const [side, text] of Object.entries({ a: before, b: after })) {
      fs.mkdirSync(path.dirname(path.join(folder, side, file)), { recursive: true });
      if (text !== undefined) fs.writeFileSync(path.join(folder, side, file), text);
    }
    const plainly = ['--no-index', '--no-prefix', '--no-color', '--no-ext-diff', '--no-textconv'];
    const git = gitIn(folder, env, ['-c', 'core.autocrlf=false']);
    return (await git.run(['diff', ...plainly, 'a', 'b'], { allow: [1] })).stdout.toString();
  });
}
