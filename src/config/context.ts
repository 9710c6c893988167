import fs from 'node:fs';
import path from 'node:path';
import { readTextFile } from './parse/text-file.ts';

/** Reads a context file. Its path is relative to the folder where pawl was started, or else to the checkout's root. */
export function readContext(name: string, cwd: string, checkout: string): { name: string; text: string } {
  const file = [cwd, checkout].map((folder) => path.resolve(folder, name)).find((each) => fs.existsSync(each));
  return { name, text: readTextFile(file ?? path.resolve(cwd, name), `the context file ${name}`) };
}
