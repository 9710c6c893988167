// Builds the page into dist/board. Old assets stay, for pages that are still open.
import { build } from 'vite';

export async function buildBoard(): Promise<void> {
  // Vite follows this variable, and a test runner or a user's shell may have set it otherwise.
  process.env.NODE_ENV = 'production';
  await build({
    configFile: false,
    root: 'board',
    base: './',
    logLevel: 'warn',
    build: {
      outDir: '../dist/board',
      emptyOutDir: false,
      reportCompressedSize: false,
      // The page's policy allows no data: address.
      assetsInlineLimit: 0,
      // "use client" in a library means nothing to a page that has no server part.
      rolldownOptions: { checks: { moduleLevelDirective: false } },
      license: { fileName: 'LICENSES.md' },
    },
  });
}
