// Bundles the commands into CommonJS chunks, and saves V8's bytecode for them. src/cli/chunks.ts loads both.
import path from 'node:path';
import v8 from 'node:v8';
import { type BuildOptions, type BuildResult, build, type OutputFile, type PluginBuild } from 'esbuild';
import { build as rolldown } from 'rolldown';
import { compileChunk, withChecksum } from '../src/cli/chunks.ts';

export interface Commands {
  /** The source files that went into the chunks, relative to the project. */
  inputs: string[];
  /** The name of each command's chunk, by the absolute path of its source. */
  entries: Map<string, string>;
  outputFiles: Pick<OutputFile, 'path' | 'text'>[];
}

/**
 * In these chunks `import()` becomes `require()`, so that Node's loader of ES modules never starts. Rolldown makes them,
 * because esbuild splits only ES modules.
 */
export async function buildCommands(input: string[], external: string[], target: string): Promise<Commands> {
  // V8 takes bytecode for any source of the same length. So every name has a hash, and never meets stale bytecode.
  const names = '[name]-[hash].cjs';
  const { output } = await rolldown({
    input,
    platform: 'node',
    external: (name) => external.some((dependency) => name === dependency || name.startsWith(`${dependency}/`)),
    resolve: { mainFields: ['module', 'main'] },
    transform: { target },
    preserveEntrySignatures: 'allow-extension',
    write: false,
    output: {
      format: 'cjs',
      strict: true,
      dynamicImportInCjs: false,
      entryFileNames: names,
      chunkFileNames: names,
      hashCharacters: 'base36',
      minify: { mangle: false },
      comments: false,
      // One character outside ASCII can double the memory that V8 needs for a chunk's source.
      charset: 'ascii',
    },
  });
  const chunks = output.filter((file) => file.type === 'chunk');
  return {
    inputs: chunks.flatMap(({ moduleIds }) => moduleIds.map((file) => path.relative('.', file))),
    entries: new Map(
      chunks.filter(({ isEntry }) => isEntry).map((chunk) => [chunk.facadeModuleId ?? '', chunk.fileName]),
    ),
    outputFiles: chunks.map(({ fileName, code }) => ({ path: path.resolve('dist', fileName), text: code })),
  };
}

/** Bundles dist/pawl.cjs. It holds only what the help needs, and loads a command's chunk when the command runs. */
export function buildEntryPoint(
  options: BuildOptions,
  { entries }: Commands,
): Promise<BuildResult<{ write: false; metafile: true }>> {
  const setup = ({ onResolve, onLoad }: PluginBuild): void => {
    onResolve({ filter: /^\.\/commands\// }, ({ path: file, resolveDir }) => ({
      path: entries.get(path.resolve(resolveDir, file)),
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
  return build({
    ...options,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    outExtension: { '.js': '.cjs' },
    write: false,
    metafile: true,
    plugins: [{ name: 'commands', setup }],
  });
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
