import fs from 'node:fs';
import path from 'node:path';
import { which } from '../../../src/process/which.ts';
import { ROOT } from '../../support/project.ts';

const TOOLS = 'node npm npx pnpm vitest jest mocha tape tsc eslint pytest uv go cargo rustc rustdoc bwrap';
const UNLINKED = {
  biome: path.join(ROOT, 'node_modules/.bin/biome'),
  bats: path.join(ROOT, '.tools/node_modules/bats/bin/bats'),
};

/** A PATH of the system's programs and the real tools, or `only` some, in a new folder that holds no agent. */
export function toolsPath(parent: string, only?: string[]) {
  const bin = fs.mkdtempSync(path.join(parent, 'tools-'));
  const found = (only ?? TOOLS.split(' ')).map((name) => [name, which(name, process.env)]);
  for (const [name, program] of [...found, ...Object.entries(only ? {} : UNLINKED)]) {
    if (!program) throw new Error(`${name} is not on PATH. Use \`npm run test:real\`.`);
    fs.symlinkSync(program, path.join(bin, name));
  }
  // conda's Rust uses its own linker, which is in the same folder.
  const cargo = only ? '' : path.dirname(which('cargo', process.env));
  return [bin, '/usr/bin', '/bin', ...(cargo.startsWith(ROOT) ? [cargo] : [])].join(path.delimiter);
}
