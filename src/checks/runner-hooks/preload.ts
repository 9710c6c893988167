// Node loads this file before every program that a check starts. It makes a test runner write a record of the results,
// in addition to the usual output. The file is bundled alone, and runs from the records' folder.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';
import { addFlags, hasArgument } from './arguments.ts';
import { addJasmineReporter } from './jasmine-reporter.ts';
import { listenToMocha } from './mocha-listener.ts';
import { ignoreErrors, recordFile, STARTED_FILE } from './record.ts';
import { showNxOutput, showTurboOutput } from './task-runners.ts';

/**
 * Removes this file from NODE_OPTIONS. The tests then get their usual environment, and a runner that a test starts is
 * not recorded.
 */
function removePreload(): void {
  const rest = process.env.NODE_OPTIONS?.replace(`--require=${JSON.stringify(__filename)}`, '').trim();
  if (rest) process.env.NODE_OPTIONS = rest;
  else delete process.env.NODE_OPTIONS;
}

/** Throws if the folder cannot be written. No record could be written either, so the runner is then left alone. */
function markStarted(): void {
  fs.writeFileSync(path.join(__dirname, STARTED_FILE), '');
}

function jest(): void {
  removePreload();
  if (hasArgument(/^--(json|outputFile|listTests|showConfig|watch|help|version)/)) return;
  markStarted();
  addFlags('--json', `--outputFile=${recordFile(__dirname, 'jest')}`);
}

function vitest(): void {
  removePreload();
  if (hasArgument(/^(list|bench|init|--help|--version)$/)) return;
  const named = hasArgument(/^--reporter/);
  // A flag would replace the reporters in the user's configuration, and a later command may need their files.
  if (!named && configuresReporters()) return;
  markStarted();
  // Vite loads a reporter's file, and may refuse one outside the project. It leaves a data URL to Node.
  const source = `export { default } from ${JSON.stringify(pathToFileURL(path.join(__dirname, 'vitest-reporter.mjs')))}`;
  const ours = `--reporter=data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;
  addFlags(...(named ? [] : ['--reporter=default']), ours);
}

function configuresReporters(): boolean {
  const named = process.argv.flatMap((word, at) =>
    /^(-c|--config)$/.test(word) ? (process.argv[at + 1] ?? []) : (/^--config=(.+)/.exec(word)?.[1] ?? []),
  );
  const usual = fs.readdirSync('.').filter((name) => /^vite(st)?\.config\./.test(name));
  return [...named, ...usual].some((file) => /\breporters\b/.test(fs.readFileSync(file, 'utf8')));
}

function mocha(program: string): void {
  markStarted();
  listenToMocha(program, removePreload);
}

function jasmine(program: string): void {
  removePreload();
  markStarted();
  addJasmineReporter(program);
}

function playwright(): void {
  removePreload();
  if (!hasArgument(/^test$/) || hasArgument(/^--(list|ui|help)$/) || process.env.PW_TEST_REPORTER) return;
  markStarted();
  // Unlike the flag, this variable adds a reporter to the configured ones.
  process.env.PW_TEST_REPORTER = path.join(__dirname, 'playwright-reporter.mjs');
}

const PROGRAMS: readonly (readonly [RegExp, (program: string) => void])[] = [
  [/\/vitest\/vitest\.mjs$/, vitest],
  [/\/jest(-cli)?\/bin\/jest\.js$/, jest],
  [/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli(\.js)?)$/, mocha],
  [/\/jasmine\/bin\/jasmine\.js$/, jasmine],
  [/\/(playwright|@playwright\/[\w-]+)\/cli\.js$/, playwright],
  [/\/turbo\/bin\/turbo$/, showTurboOutput],
  [/\/nx\/(dist\/)?bin\/nx\.js$/, showNxOutput],
];

if (isMainThread && /vitest|jest|mocha|jasmine|playwright|turbo|nx/.test(process.argv[1] ?? '')) {
  ignoreErrors(() => {
    const program = createRequire(__filename).resolve(process.argv[1] as string);
    PROGRAMS.find(([pattern]) => pattern.test(program))?.[1](program);
  });
}
