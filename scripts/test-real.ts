// Installs the real outside programs and runs the tests that use them. Arguments go to Vitest.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { errorMessage } from '../src/core/errors.ts';
import { installTools } from './tools/install.ts';
import { loopbackOnly } from './tools/offline.ts';

// By path, because the tools hold a Vitest of their own, which comes first on PATH.
const VITEST = [process.execPath, 'node_modules/vitest/vitest.mjs'];
const SELECTION = ['--project', 'real', ...process.argv.slice(2)];

/** These start an agent CLI, so they get no network. The others may need a package registry. */
function startsAgents(file: string): boolean {
  return path.basename(file).startsWith('agents');
}

function selectedFiles(): string[] {
  const listing = path.resolve('.tools', `selected-${process.pid}.json`);
  if (!succeeds([...VITEST, 'list', '--filesOnly', `--json=${listing}`, ...SELECTION])) return [];
  const entries: { file: string }[] = JSON.parse(fs.readFileSync(listing, 'utf8'));
  fs.rmSync(listing);
  return entries.map(({ file }) => path.relative('.', file));
}

function succeeds([program = '', ...args]: string[]): boolean {
  return spawnSync(program, args, { stdio: 'inherit' }).status === 0;
}

function passWithout(excluded: string[], prefix: string[] = []): boolean {
  return succeeds([...prefix, ...VITEST, 'run', ...SELECTION, ...excluded.map((file) => `--exclude=${file}`)]);
}

try {
  process.env.PATH = installTools();
  const files = selectedFiles();
  if (files.length === 0) throw new Error('No file under test/real matches.');
  const agents = files.filter(startsAgents);
  const others = files.filter((file) => !startsAgents(file));
  const othersPass = others.length === 0 || passWithout(agents);
  const agentsPass = agents.length === 0 || passWithout(others, loopbackOnly());
  process.exitCode = othersPass && agentsPass ? 0 : 1;
} catch (error) {
  console.error(errorMessage(error));
  process.exitCode = 1;
}
