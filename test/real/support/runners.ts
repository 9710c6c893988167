import fs from 'node:fs';
import path from 'node:path';
import { which } from '../../../src/process/which.ts';
import { ROOT } from '../../support/project.ts';
import { toolsPath } from './tools.ts';

/** The runners that do not come with the system. A test needs only those that it names. */
const RUNNERS = /\b(?:ava|jasmine|bun|playwright|turbo|nx|lerna|gradle)\b/g;

/** With these variables, no tool asks the network or leaves a process behind. */
export const QUIET_TOOLS = {
  npm_config_update_notifier: 'false',
  NX_DAEMON: 'false',
  TURBO_NO_UPDATE_NOTIFIER: '1',
  TURBO_TELEMETRY_DISABLED: '1',
};

/** The usual PATH of real tools, and the runners that `text` names. */
export function runnersPath(parent: string, text: string) {
  return [toolsPath(parent, [...new Set(text.match(RUNNERS))]).split(path.delimiter)[0], toolsPath(parent)].join(
    path.delimiter,
  );
}

/** The folder of npm packages that holds the runner that `text` names. */
export function packagesFor(text: string) {
  const program = which(text.match(RUNNERS)?.[0] ?? 'jest', process.env) ?? '';
  return /^.*\/node_modules(?=\/\.bin\/)/.exec(program)?.[0] ?? path.join(ROOT, '.tools/node_modules');
}

/** Lets the projects in `parent` import that runner. */
export function lendPackages(parent: string, text: string) {
  fs.symlinkSync(packagesFor(text), path.join(parent, 'node_modules'));
}
