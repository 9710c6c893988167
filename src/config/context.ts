import fs from 'node:fs';
import path from 'node:path';
import { readTextFile } from './parse/text-file.ts';

/** A path that the user gave is relative to the folder where pawl was started, or else to the checkout's root. */
export function findUserFile(name: string, cwd: string, checkout: string): string {
  const files = [cwd, checkout].map((folder) => path.resolve(folder, name));
  return files.find((file) => fs.existsSync(file)) ?? path.resolve(cwd, name);
}

export function readContext(name: string, cwd: string, checkout: string): { name: string; text: string } {
  return { name, text: readTextFile(findUserFile(name, cwd, checkout), `the context file ${name}`) };
}
