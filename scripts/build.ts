// Bundles the command and the library into dist/. Without --clean, old chunks stay for runs that still load them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { type BuildOptions, build, type PluginBuild } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { buildBoard } from './build-board.ts';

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

const commands = filesUnder('src/cli/commands', '.ts');
/** Each `NAME.main.ts` is a program of its own, which pawl starts as dist/NAME.main.js. */
const programs = filesUnder('src', '.main.ts');

const builds = await Promise.all([
  build({
    ...COMMON,
    entryPoints: ['src/index.ts', 'src/cli/demo/scripted-agent.ts', ...programs, ...commands],
    entryNames: '[name]',
    splitting: true,
    format: 'esm',
    external: Object.keys(manifest.dependencies),
    // Some bundled packages are CommonJS, and ask for Node's own modules with `require`.
    banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  }),
  // The command's entry point is CommonJS, because starting Node's loader of ES modules takes longer than printing the help.
  build({
    ...COMMON,
    entryPoints: ['src/cli/pawl.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    plugins: [{ name: 'commands', setup: leaveCommandsOut }],
  }),
  // Temporal's worker bundles this again, with its own code, for its sandbox.
  build({ ...COMMON, entryPoints: ['src/fleet/workflows.ts'], format: 'esm', external: ['@temporalio/workflow'] }),
  // This runs in the page of a browser check.
  build({ ...COMMON, entryPoints: ['src/checks/browser/in-page.ts'], platform: 'browser', target: 'es2022' }),
  // These two run inside the user's test runners, each as one file with no other beside it.
  build({
    ...COMMON,
    entryPoints: ['src/checks/reporters/preload.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    target: 'node14',
  }),
  build({
    ...COMMON,
    entryPoints: ['src/checks/reporters/vitest-reporter.ts'],
    format: 'esm',
    outExtension: { '.js': '.mjs' },
  }),
]);

if (process.argv.includes('--clean')) fs.rmSync('dist', { recursive: true, force: true });
fs.mkdirSync('dist', { recursive: true });
for (const { path: file, contents, text } of builds.flatMap(({ outputFiles }) => outputFiles)) {
  fs.writeFileSync(`${file}.${process.pid}`, contents, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  fs.renameSync(`${file}.${process.pid}`, file);
}
fs.writeFileSync('dist/LICENSES.txt', licencesOf(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))));
await buildBoard();
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});
// The library's types never lead to these declarations, which import a package that users do not install.
fs.rmSync('dist/types/forge/github', { recursive: true, force: true });

function filesUnder(folder: string, ending: string): string[] {
  return fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
}

function leaveCommandsOut({ onResolve }: PluginBuild): void {
  onResolve({ filter: /^\.\/commands\// }, ({ path: file }) => ({
    path: `./${path.basename(file, '.ts')}.js`,
    external: true,
  }));
  // The help needs only the facts in the agents' manifests, and never loads an adapter.
  onResolve({ filter: /^\.\// }, ({ importer, kind }) =>
    kind === 'dynamic-import' && path.basename(importer) === 'manifest.ts' ? { external: true } : undefined,
  );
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
