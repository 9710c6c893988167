// Bundles the command and the library into dist/. Without --clean, old chunks stay for runs that still load them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build, type Metafile } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

const { metafile, outputFiles } = await build({
  entryPoints: { pawl: 'src/cli/pawl.ts', index: 'src/index.ts', 'scripted-agent': 'src/cli/demo/scripted-agent.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  external: Object.keys(manifest.dependencies),
  // Some bundled packages are CommonJS, and ask for Node's own modules with `require`.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  write: false,
});

// These run inside the user's test runners, each as one file with no other beside it.
const listeners = await Promise.all(
  (['preload.cjs', 'vitest-reporter.mjs'] as const).map((name) =>
    build({
      entryPoints: [`src/checks/machine/${name.replace(/\.\w+$/, '.ts')}`],
      outfile: `dist/${name}`,
      bundle: true,
      format: name.endsWith('.cjs') ? 'cjs' : 'esm',
      platform: 'node',
      target: 'node16',
      write: false,
    }),
  ),
);

if (process.argv.includes('--clean')) fs.rmSync('dist', { recursive: true, force: true });
fs.mkdirSync('dist', { recursive: true });
for (const { path: file, contents, text } of [...outputFiles, ...listeners.flatMap((built) => built.outputFiles)]) {
  fs.writeFileSync(`${file}.${process.pid}`, contents, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  fs.renameSync(`${file}.${process.pid}`, file);
}
fs.writeFileSync('dist/LICENSES.txt', licencesOf(metafile));
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});

/** The bundled packages' licences ask to travel with their code. */
function licencesOf({ inputs }: Metafile): string {
  const folders = new Set(
    Object.keys(inputs).flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
  );
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? fs.readFileSync(path.join(folder, file), 'utf8').trim() : ''}\n`;
  });
  return notices.join(`\n${'-'.repeat(80)}\n\n`);
}
