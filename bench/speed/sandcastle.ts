// The tool that the turn benchmark compares pawl with. It is installed on first use, and is not a dependency of pawl.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { type Project, ROOT, succeed } from '../project.ts';

export const SANDCASTLE_VERSION = '0.13.0';
const FOLDER = path.join(ROOT, '.tools', 'bench');
const SCRIPT = path.join(FOLDER, 'loop.mjs');

const SCRIPT_SOURCE = `
import { run } from '@ai-hero/sandcastle';
import { noSandbox } from '@ai-hero/sandcastle/sandboxes/no-sandbox';

const [command, turns, log] = process.argv.slice(2);
await run({
  agent: {
    name: 'scripted',
    env: {},
    captureSessions: false,
    buildPrintCommand: ({ prompt }) => ({ command, stdin: prompt }),
    parseStreamLine: () => [],
  },
  sandbox: noSandbox(),
  branchStrategy: { type: 'branch', branch: 'bench-' + process.pid },
  prompt: 'Make the check pass',
  maxIterations: Number(turns),
  logging: { type: 'file', path: log },
});
`;

export function installSandcastle(): void {
  // Written last and inside node_modules, so an install that was interrupted or deleted is done again.
  const installedMark = path.join(FOLDER, 'node_modules', `.installed-${SANDCASTLE_VERSION}`);
  if (!fs.existsSync(installedMark)) {
    const manifest = { private: true, dependencies: { '@ai-hero/sandcastle': SANDCASTLE_VERSION } };
    fs.mkdirSync(FOLDER, { recursive: true });
    fs.writeFileSync(path.join(FOLDER, 'package.json'), JSON.stringify(manifest));
    execFileSync('npm', ['install', '--prefix', FOLDER, '--no-audit', '--no-fund', '--ignore-scripts'], {
      stdio: ['ignore', 2, 2],
    });
    fs.writeFileSync(installedMark, '');
  }
  fs.writeFileSync(SCRIPT, SCRIPT_SOURCE);
}

/** Runs `command` as sandcastle's agent for `turns` iterations, on a new branch and with no sandbox. */
export async function runSandcastle(project: Project, command: string, turns: number): Promise<void> {
  await succeed(project, ['node', SCRIPT, command, String(turns), path.join(project.folder, 'sandcastle.log')]);
}
