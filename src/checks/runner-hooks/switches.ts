// Makes test runners name every test. Only environment variables are used, so the command stays as it was typed.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Env } from '../../process/which.ts';
import type { SourcePaths } from '../parse/source-paths.ts';

const JAVASCRIPT_RUNNERS = /vitest|jest|mocha|"workspaces"/;

/** `records` is the folder into which the JavaScript runners will write. */
export function reporterEnv(command: string, env: Env, paths: SourcePaths, home: string, records: string): Env {
  const manifests = [...new Set([home, ''])].map((folder) => paths.read(path.join(folder, 'package.json')));
  const javascript =
    [command, ...manifests].some((text) => JAVASCRIPT_RUNNERS.test(text)) || paths.exists('pnpm-workspace.yaml');
  return {
    PYTEST_ADDOPTS: appendOption(env.PYTEST_ADDOPTS, '-rfEpsxX'),
    // With the `test.` prefix, the flag affects only `go test` and no other go command.
    GOFLAGS: appendOption(env.GOFLAGS || savedGoFlags(env), '-test.v=true'),
    ...(javascript && {
      NODE_OPTIONS: appendOption(env.NODE_OPTIONS, `--require=${JSON.stringify(installPreload(records))}`),
    }),
  };
}

function appendOption(given: string | undefined, ours: string): string {
  return given ? `${given} ${ours}` : ours;
}

/** The GOFLAGS that `go env -w` has saved. Setting the variable overrides them, so pawl must repeat them. */
export function savedGoFlags({ GOENV, XDG_CONFIG_HOME, HOME = '' }: Env): string | undefined {
  const config =
    process.platform === 'darwin' ? `${HOME}/Library/Application Support` : XDG_CONFIG_HOME || `${HOME}/.config`;
  const file = GOENV || path.join(config, 'go', 'env');
  return fs.existsSync(file) ? /^GOFLAGS=(.*)$/m.exec(fs.readFileSync(file, 'utf8'))?.[1] : undefined;
}

/**
 * Copies the listeners into `records`, because a sandbox may hide pawl's own files. Returns the preload script's path.
 */
function installPreload(records: string): string {
  const { resolve } = createRequire(import.meta.url);
  fs.mkdirSync(records);
  for (const name of ['preload.cjs', 'vitest-reporter.mjs']) {
    fs.copyFileSync(resolve(`#dist/${name}`), path.join(records, name));
  }
  return path.join(fs.realpathSync(records), 'preload.cjs');
}
