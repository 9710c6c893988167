// Loads the built commands, which are CommonJS files ("chunks") in dist/. The build also saves V8's bytecode for each
// chunk, which takes about a third off the time that a command needs to start. Node 20 has no such cache of its own.
// scripts/build-commands.ts routes the imports in load.ts through `loadChunk`.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';
import { crc32 } from 'node:zlib';

/** Eight and not four, so that the bytecode stays aligned and V8 need not copy it. */
const CHECKSUM_BYTES = 8;

const loaded = new Map<string, { exports: unknown }>();

/** Bytecode fits only the Node that made it. Any other Node finds no file, and compiles the chunk's source. */
export function bytecodeFile(chunk: string): string {
  const node = `${process.version}-${process.platform}-${process.arch}`;
  return path.join(path.dirname(chunk), 'bytecode', node, `${path.basename(chunk, '.cjs')}.bin`);
}

/** The contents of a bytecode file: a checksum, and then the bytecode. */
export function withChecksum(bytecode: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytecode));
  return Buffer.concat([checksum, bytecode]);
}

/** Undefined if the file is missing or damaged. V8 does not check that itself, and would crash. */
export function readBytecode(chunk: string): Buffer | undefined {
  const file = bytecodeFile(chunk);
  const saved = fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
  const bytecode = saved.subarray(CHECKSUM_BYTES);
  return bytecode.length > 0 && saved.readUInt32LE() === crc32(bytecode) ? bytecode : undefined;
}

/** V8 compiles the source instead if it rejects `bytecode`, as it does when Node runs with other V8 flags. */
export function compileChunk(chunk: string, bytecode?: Buffer): vm.Script {
  const source = `(function (module, exports, require, __filename) {${fs.readFileSync(chunk, 'utf8')}\n})`;
  return new vm.Script(source, { filename: chunk, cachedData: bytecode });
}

/** Runs a chunk once, as `require` does, and returns its exports. */
export function loadChunk(chunk: string): unknown {
  const known = loaded.get(chunk);
  if (known) return known.exports;
  const script = compileChunk(chunk, readBytecode(chunk));
  const folder = path.dirname(chunk);
  const requireInChunk = (name: string): unknown =>
    name.startsWith('./')
      ? loadChunk(folder + name.slice(1))
      : (process.getBuiltinModule(name) ?? createRequire(chunk)(name));
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, requireInChunk, chunk);
  loaded.set(chunk, module);
  return module.exports;
}
