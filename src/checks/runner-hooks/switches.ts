// Makes test runners name every test. Only environment variables are used, so the command stays as it was typed.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { shellQuote } from '../../core/shared/text.ts';
import type { Env } from '../../process/which.ts';
import type { ProjectFiles } from '../parse/project-files.ts';
import { WORKSPACE_FILES } from '../parse/workspaces.ts';

const PYTEST_OPTION = '-rfEpsxXR';
/** With the `test.` prefix, the flag affects only `go test` and no other go command. */
const GO_FLAG = '-test.v=true';

/** A program that refuses one of these options names it in its error. */
export const ADDED_OPTIONS: readonly string[] = [PYTEST_OPTION, GO_FLAG, "argument '--output-logs"];

/** Variables that a check gets only if its command names one of these programs, or its project has such a file. */
interface Switch {
  programs: RegExp;
  files: RegExp;
  /** `install` copies pawl's hooks to where the check can read them, and returns that folder. */
  variables(env: Env, install: (...hooks: string[]) => string): Env;
}

const SWITCHES: readonly Switch[] = [
  {
    programs: /vitest|jest|mocha|jasmine|playwright|\b(?:turbo|nx|lerna)\b|"workspaces"/,
    files: WORKSPACE_FILES,
    variables(env, install): Env {
      const folder = install('preload.cjs', 'vitest-reporter.mjs', 'playwright-reporter.mjs');
      return { NODE_OPTIONS: appendOption(env.NODE_OPTIONS, `--require=${JSON.stringify(`${folder}/preload.cjs`)}`) };
    },
  },
  { programs: /\bnx\b/, files: /^nx\.json$/, variables: () => ({ NX_DEFAULT_OUTPUT_STYLE: 'static' }) },
  {
    programs: /\bbun\b/,
    files: /^(?:bun\.lockb?|bunfig\.toml)$/,
    // Bun leaves out the passing tests if it finds the variables of a coding agent.
    variables: ({ AGENT, CLAUDECODE, REPL_ID }) =>
      AGENT === '1' || (!AGENT && (CLAUDECODE || REPL_ID)) ? { AGENT: '0' } : {},
  },
  {
    programs: /\brspec\b/,
    files: /^(?:\.rspec|Gemfile|spec_helper\.rb)$/,
    variables: (env, install) => ({
      SPEC_OPTS: appendOption(env.SPEC_OPTS, `--require ${shellQuote(`${install('rspec.rb')}/rspec.rb`)}`),
    }),
  },
  {
    programs: /\bphpunit\b/,
    files: /^phpunit.*\.xml(?:\.dist)?$/,
    variables(env, install): Env {
      const folder = install('phpunit.php');
      fs.writeFileSync(path.join(folder, 'pawl.ini'), `auto_prepend_file = "${folder}/phpunit.php"\n`);
      // An empty entry stands for PHP's own folder of settings.
      return { PHP_INI_SCAN_DIR: env.PHP_INI_SCAN_DIR === '' ? folder : `${env.PHP_INI_SCAN_DIR ?? ''}:${folder}` };
    },
  },
  { programs: /\bctest\b/, files: /^CMakeLists\.txt$/, variables: () => ({ CTEST_OUTPUT_ON_FAILURE: '1' }) },
];

/** `records` is the folder into which the hooks will write. */
export function reporterEnv(command: string, env: Env, project: ProjectFiles, records: string): Env {
  const scripts = [command, ...project.texts(/^package\.json$/)];
  const needed = SWITCHES.filter(
    ({ programs, files }) => project.has(files) || scripts.some((text) => programs.test(text)),
  );
  const install = (...hooks: string[]): string => installHooks(hooks, records);
  return Object.assign(
    {
      PYTEST_ADDOPTS: appendOption(env.PYTEST_ADDOPTS, PYTEST_OPTION),
      GOFLAGS: appendOption(env.GOFLAGS || savedGoFlags(env), GO_FLAG),
    },
    ...needed.map(({ variables }) => variables(env, install)),
  );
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

/** Copies hooks into `records`, because a sandbox may hide pawl's own files. Returns the folder's real path. */
function installHooks(names: readonly string[], records: string): string {
  const { resolve } = createRequire(import.meta.url);
  fs.mkdirSync(records, { recursive: true });
  for (const name of names) fs.copyFileSync(resolve(`#dist/${name}`), path.join(records, name));
  return fs.realpathSync(records);
}
