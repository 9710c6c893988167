// `pawl goal` on a small project with one failing test, with a real CLI against the scripted model.
import { execFile, execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { newPlace } from './adapter-call.ts';
import { codexTrusts, scriptedClis, writeFiles } from './cli.ts';
import type { Script } from './model.ts';

const PAWL = fileURLToPath(new URL('../../../dist/pawl.cjs', import.meta.url));
const SAMPLE = {
  'package.json': { name: 'sample', private: true, scripts: { test: 'node --test' } },
  'add.js': 'module.exports = () => 777;\n',
  'add.test.js': `require('node:test')('adds', () => require('node:assert').strictEqual(require('./add.js')(2, 3), 5));\n`,
};
export const FIX = { shell: "echo 'module.exports = (a, b) => a + b;' > add.js" };
export const DONE = { text: 'Done.' };
export const ALONE = ['--verifier', 'none'];

export async function goal(
  agent: string,
  script: Script,
  flags: string[],
  { env: more = {}, place = newPlace(), files = {}, home = {} } = {},
) {
  const clis = await scriptedClis(place.root, script, codexTrusts(place.repo));
  const options = { cwd: place.repo, env: { ...clis.env, PAWL_HOME: `${place.root}/pawl`, ...more } };
  writeFiles(clis.env.HOME, home);
  writeFiles(place.repo, { ...SAMPLE, ...files });
  const commit = 'git init -q && git add -A && git -c user.name=a -c user.email=a@example.invalid commit -qm sample';
  execFileSync('sh', ['-c', commit], options);
  const args = [PAWL, 'goal', 'Make the tests pass', '--check', 'npm test', '--agent', agent, '--json', ...flags];
  const { code, stdout, stderr } = await new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(process.execPath, args, options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    onTestFinished(() => void child.kill());
  });
  expect(stdout, stderr).toMatch(/^\{/);
  return { run: { ...JSON.parse(stdout), code }, stderr, requests: clis.model.requests };
}
