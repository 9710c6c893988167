// Bundles the command and the library into dist/. Without --clean, old chunks stay for runs that still load them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { bytecodeFile } from '../src/cli/chunks.ts';
import { GRAMMARS } from '../src/syntax/parse.ts';
import { buildBoard } from './build-board.ts';
import { buildCommands, buildEntryPoint, compileToBytecode } from './build-commands.ts';

const GRAMMAR_FOLDER = 'node_modules/@vscode/tree-sitter-wasm/wasm';

const COMMON = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  write: false,
} satisfies BuildOptions;

const external = Object.keys(manifest.dependencies);

const commands = await buildCommands(filesUnder('src/cli/commands', '.ts'), external, COMMON.target);
/** Each `NAME.main.ts` is a program of its own, which pawl starts as dist/NAME.main.js. */
const programs = filesUnder('src', '.main.ts');

const builds = await Promise.all([
  buildEntryPoint({ ...COMMON, entryPoints: ['src/cli/pawl.ts'] }, commands),
  build({
    ...COMMON,
    splitting: true,
    format: 'esm',
    external,
    entryPoints: ['src/index.ts', 'src/cli/demo/scripted-agent.ts', ...programs],
    entryNames: '[name]',
    // Some bundled packages are CommonJS, and ask for Node's own modules with `require`.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  }),
  // Temporal's worker bundles this again, with its own code, for its sandbox.
  build({ ...COMMON, entryPoints: ['src/fleet/workflows.ts'], format: 'esm', external: ['@temporalio/workflow'] }),
  // This runs in the page of a browser check.
  build({ ...COMMON, entryPoints: ['src/checks/browser/in-page.ts'], platform: 'browser', target: 'es2022' }),
  // These run inside the user's test runners, each as one file with no other beside it.
  build({
    ...COMMON,
    entryPoints: ['src/checks/runner-hooks/preload.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    target: 'node14',
  }),
  build({
    ...COMMON,
    entryPoints: ['vitest', 'playwright'].map((runner) => `src/checks/runner-hooks/${runner}-reporter.ts`),
    format: 'esm',
    outExtension: { '.js': '.mjs' },
  }),
]);

if (process.argv.includes('--clean')) fs.rmSync('dist', { recursive: true, force: true });
// The declarations take longest, so another process writes them meanwhile.
const tsc = ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'];
const declarations = once(spawn(process.execPath, tsc, { stdio: 'inherit' }), 'exit');
for (const { path: file, text } of [commands, ...builds].flatMap(({ outputFiles }) => outputFiles))
  replaceFile(file, text, text.startsWith('#!') ? 0o755 : 0o644);
for (const { path: chunk } of commands.outputFiles) replaceFile(bytecodeFile(chunk), compileToBytecode(chunk), 0o644);
fs.writeFileSync(
  'dist/LICENSES.txt',
  licencesOf([GRAMMAR_FOLDER, ...commands.inputs, ...builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))]),
);
for (const { name } of GRAMMARS) {
  const file = `tree-sitter-${name}.wasm`;
  replaceFile(`dist/grammars/${file}`, fs.readFileSync(`${GRAMMAR_FOLDER}/${file}`), 0o644);
}
for (const name of ['rspec.rb', 'phpunit.php'])
  replaceFile(`dist/${name}`, fs.readFileSync(`src/checks/runner-hooks/${name}`), 0o644);
await buildBoard();
if ((await declarations)[0] !== 0) throw new Error('tsc could not write the declarations.');
// The library's types never lead to these declarations, which import a package that users do not install.
fs.rmSync('dist/types/forge/github', { recursive: true, force: true });

function filesUnder(folder: string, ending: string): string[] {
  return fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
}

/** A rename is atomic, so a pawl that is running never reads half a file. */
function replaceFile(file: string, contents: string | Buffer, mode: number): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, contents, { mode });
  fs.renameSync(`${file}.${process.pid}`, file);
}

/** The bundled packages' licences ask to travel with their code. */
function licencesOf(inputs: string[]): string {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), 'utf8').trim() : ''}\n`;
  });
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}
