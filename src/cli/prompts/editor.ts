import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readTextFile } from '../../config/parse/text-file.ts';
import { InputError, OutsideError } from '../../core/shared/errors.ts';
import type { CommandOptions } from '../flags.ts';

/**
 * Calls `use` with the contents of `--set FILE`, or with `text` after the user has edited it. If `use` rejects an edit,
 * the edited file is kept for another try.
 */
export async function withEditedText<T>(
  options: CommandOptions,
  name: string,
  text: string,
  use: (written: string) => Promise<T>,
): Promise<T> {
  if (options.set)
    return use(readTextFile(options.set === '-' ? '/dev/stdin' : String(options.set), String(options.set)));
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-'));
  const file = path.join(folder, name);
  fs.writeFileSync(file, text);
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const { status } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' });
  try {
    if (status !== 0) throw new OutsideError(`The editor (${editor}) exited with ${status}, so nothing was changed.`);
    const result = await use(readTextFile(file, name));
    fs.rmSync(folder, { recursive: true, force: true });
    return result;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}\nYour edit is in ${file}. Fix it, and give it to --set.`);
  }
}
