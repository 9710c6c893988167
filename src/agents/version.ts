// Whether an installed CLI is new enough for the flags that pawl gives it.
import fs from 'node:fs';
import path from 'node:path';
import { isOlderVersion } from '../core/shared/version.ts';
import type { Env } from '../process/which.ts';
import type { AgentManifest } from './manifest.ts';
import { parseJsonc, readOrEmpty } from './shared/jsonc.ts';
import { runStatusCommand } from './shared/login-status.ts';

/** Each is the release that brought the newest thing that pawl uses, which the comment names. */
export const LEAST_VERSIONS: Record<string, string> = {
  claude: '2.1.211', // --forward-subagent-text
  codex: '0.134.0', // `codex sandbox` without the name of a system
  gemini: '0.43.0', // --session-file
  opencode: '1.18.0', // --auto
  copilot: '1.0.102', // Each request's usage in the session file
  pi: '1.0.4', // Patterns in --tools
};

/** A build from source calls itself 0.0.0, which says nothing about its age. */
const VERSION = /\b(?!0\.0\.0\b)\d+\.\d+\.\d+/;

/** The version of the CLI at the path `program`. Undefined if it names none, and pawl then goes ahead. */
export async function installedVersion(
  { npmPackage }: AgentManifest,
  program: string,
  env: Env,
): Promise<string | undefined> {
  const said = packagedVersion(program, npmPackage) ?? (await runStatusCommand(program, ['--version'], env)).stdout;
  return VERSION.exec(said)?.[0];
}

/** Reads the version of the npm package that the program is in, because a CLI may take seconds to print it. */
function packagedVersion(program: string, npmPackage: string): string | undefined {
  const file = fs.realpathSync(program);
  const folder = `/node_modules/${npmPackage}/`;
  if (!file.includes(folder)) return undefined;
  const manifest = path.join(file.slice(0, file.lastIndexOf(folder)), folder, 'package.json');
  const { version } = Object(parseJsonc(readOrEmpty(manifest)));
  return typeof version === 'string' ? version : undefined;
}

/** Says that the CLI is too old, and how to update it. Undefined if it is new enough. */
export function whyTooOld({ name, npmPackage }: AgentManifest, version: string | undefined): string | undefined {
  const least = LEAST_VERSIONS[name];
  if (!version || !least || !isOlderVersion(version, least)) return undefined;
  return `${name} ${version} is too old. pawl needs ${least} or later. Update it the way you installed it, such as: npm install --global ${npmPackage}@latest`;
}

/** Says that the CLI at the path `program` needs a newer Node.js than the one on PATH. Undefined if it does not. */
export async function whyNodeTooOld(
  { name, leastNode }: AgentManifest,
  program: string,
  env: Env,
): Promise<string | undefined> {
  // A CLI that was installed in another way may bring its own runtime.
  if (!leastNode || !startsWith(program, '#!/usr/bin/env node')) return undefined;
  const version = /\d+\.\d+\.\d+/.exec((await runStatusCommand('node', ['--version'], env)).stdout)?.[0];
  if (!version || !isOlderVersion(version, leastNode)) return undefined;
  return `${name} needs Node.js ${leastNode} or later, and the one on PATH is ${version}. Put a newer one first on PATH.`;
}

function startsWith(file: string, text: string): boolean {
  const start = Buffer.alloc(text.length);
  const fd = fs.openSync(file, 'r');
  try {
    fs.readSync(fd, start);
  } finally {
    fs.closeSync(fd);
  }
  return start.toString() === text;
}
