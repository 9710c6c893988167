// Bundles the commands into CommonJS chunks, and saves V8's bytecode for them. src/cli/chunks.ts loads both.
import path from 'node:path';
import v8 from 'node:v8';
import { type BuildOptions, build, type Metafile, type OutputFile, type PluginBuild, transform } from 'esbuild';
import { compileChunk, withChecksum } from '../src/cli/chunks.ts';

type Output = Pick<OutputFile, 'path' | 'text'>;

/** CommonJS in which `import()` becomes `require()`, so that Node's loader of ES modules never starts. */
const COMMON_JS = { format: 'cjs', supported: { 'dynamic-import': false } } as const;
const NAMES = { outExtension: { '.js': '.cjs' }, write: false, metafile: true } as const;

export interface Commands {
  metafile: Metafile;
  outputFiles: Output[];
}

/** esbuild splits only ES modules into chunks, so each chunk is converted to CommonJS afterwards. */
export async function buildCommands(options: BuildOptions): Promise<Commands> {
  // V8 takes bytecode for any source of the same length. So every name has a hash, and never meets stale bytecode.
  const { metafile, outputFiles } = await build({ ...options, ...NAMES, entryNames: '[name]-[hash]' });
  const { platform, target, minifyWhitespace, lineLimit } = options;
  const toCommonJs = async ({ path: file, text }: Output): Promise<Output> => {
    const ownUrl = 'const __url = require("node:url").pathToFileURL(__filename).href;';
    const banner = `"use strict";${text.includes('import.meta.url') ? ownUrl : ''}`;
    const define = { 'import.meta.url': '__url' };
    const settings = { ...COMMON_JS, platform, target, minifyWhitespace, lineLimit, banner, define };
    return { path: file, text: (await transform(text, settings)).code };
  };
  return { metafile, outputFiles: await Promise.all(outputFiles.map(toCommonJs)) };
}

/** Bundles dist/pawl.cjs. It holds only what the help needs, and loads a command's chunk when the command runs. */
export function buildEntryPoint(options: BuildOptions, commands: Commands): Promise<Commands> {
  const chunks = new Map(
    Object.entries(commands.metafile.outputs).flatMap(([chunk, { entryPoint }]) =>
      entryPoint ? [[path.resolve(entryPoint), path.basename(chunk)] as const] : [],
    ),
  );
  const setup = ({ onResolve, onLoad }: PluginBuild): void => {
    onResolve({ filter: /^\.\/commands\// }, ({ path: file, resolveDir }) => ({
      path: chunks.get(path.resolve(resolveDir, file)),
      namespace: 'chunk',
    }));
    onLoad({ filter: /./, namespace: 'chunk' }, ({ path: chunk }) => ({
      contents: `module.exports = require('./chunks.ts').loadChunk(__dirname + '/${chunk}');`,
      resolveDir: 'src/cli',
    }));
    // The help needs only the facts in the agents' manifests, and never loads an adapter.
    onResolve({ filter: /^\.\// }, ({ importer, kind }) =>
      kind === 'dynamic-import' && path.basename(importer) === 'manifest.ts' ? { external: true } : undefined,
    );
  };
  return build({ ...options, ...COMMON_JS, ...NAMES, plugins: [{ name: 'commands', setup }] });
}

/** The bytecode of every function in a chunk that is on disk. */
export function compileToBytecode(chunk: string): Buffer {
  // V8 normally compiles a function at its first call.
  v8.setFlagsFromString('--no-lazy');
  const script = compileChunk(chunk);
  // The bytecode records V8's flags, which must be those that pawl runs with.
  v8.setFlagsFromString('--lazy');
  return withChecksum(script.createCachedData());
}
