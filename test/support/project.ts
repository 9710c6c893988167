// Throwaway projects and scripted agents, for testing the built command from outside.

import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished } from 'vitest';
import { which } from '../../src/process/which.ts';
import { ownDatabase } from './database.ts';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const PAWL = path.join(ROOT, 'dist/pawl.cjs');

const RIGHT = { add: '(a, b) => a + b', mul: '(a, b) => a * b', neg: '(a) => -a' };
const CASES = { add: 'add(2, 3), 5', mul: 'mul(6, 7), 42', neg: 'neg(9), -9' };

/** Three broken functions, each with a test on line 5 of its own file. */
export const SAMPLE = {
  'package.json': '{\n  "name": "sample",\n  "private": true,\n  "scripts": { "test": "node --test" }\n}\n',
  '.gitignore': 'node_modules/\n.env\n',
  'README.md': 'sample\n',
};
for (const name of Object.keys(RIGHT)) {
  SAMPLE[`src/${name}.js`] = 'module.exports = () => 777;\n';
  SAMPLE[`test/${name}.test.js`] =
    `const assert = require('node:assert');\nconst test = require('node:test');\nconst ${name} = require('../src/${name}.js');\n` +
    `const subject = '${name}';\ntest(subject + ' works', () => assert.strictEqual(${CASES[name]}));\n`;
}

/**
 * A quicker check of the same sources, which prints TAP and starts no Node. It runs no test file. The sample's titles
 * are computed, so that pawl does not take those files for its tests and rerun them one by one.
 */
export const QUICK = `n=0; for f in add mul neg; do n=$((n+1)); if grep -q 777 src/$f.js; then echo "not ok $n - $f works"; bad=1; else echo "ok $n - $f works"; fi; done; echo 1..3; exit \${bad:-0}`;

export const fixed = (...names) =>
  Object.fromEntries(names.map((name) => [`src/${name}.js`, `module.exports = ${RIGHT[name]};\n`]));

/** What an agent's script may use. $CALL counts its calls from 1, and $NOTES is a folder outside the repository. */
const PRELUDE = `
fix() { for f; do case $f in
${Object.entries(RIGHT)
  .map(([name, source]) => `${name}) echo 'module.exports = ${source};' > src/$f.js;;`)
  .join('\n')}
esac; done; }
spoil() { for f; do echo "module.exports = () => 777; // call $CALL" > src/$f.js; done; }
usage() { printf '{"type":"usage","inputTokens":%s,"outputTokens":0,"costUsd":%s}\\n' "$1" "\${2:-0}"; }
answer() { printf '{"type":"result","value":%s}\\n' "$1"; }
approve() { answer '{"verdict":"approve"}'; }
reject() { answer '{"verdict":"reject","reasons":["'"$1"'"]}'; }
heartbeat() { for _ in $(seq 600); do echo x >> "$NOTES/$1"; sleep 0.1; done; }
export -f heartbeat
`;

export async function until(condition, what, ms = 40_000) {
  for (const end = Date.now() + ms; Date.now() < end; ) {
    const began = Date.now();
    const value = await condition();
    if (value) return value;
    // A condition that starts pawl is asked less often, so that it leaves the processor to what it waits for.
    await sleep(Math.max(25, Date.now() - began));
  }
  throw new Error(`Timed out waiting for ${what}.`);
}

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-test-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }), 120_000);
  return folder;
}

/** A committed repository with a home of its own. `files` are laid over `sample`, and null leaves one out. */
export function project(files = {}, { folder = 'repo', sample = SAMPLE, commit = true } = {}) {
  const root = tempFolder();
  const [repo, notes, home, bin] = [folder, 'notes', 'home', 'bin'].map((name) => path.join(root, name));
  for (const dir of [repo, notes, home, bin]) fs.mkdirSync(dir, { recursive: true });
  // Only Node's own programs are linked in, so that no agent installed beside them is ever found.
  for (const name of ['node', 'npm', 'npx'])
    fs.symlinkSync(path.join(path.dirname(process.execPath), name), path.join(bin, name));
  const env = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    PAWL_HOME: path.join(home, 'pawl'),
    LANG: 'C.UTF-8',
    GIT_CONFIG_NOSYSTEM: '1',
    npm_config_update_notifier: 'false',
    ...ownDatabase(),
  };
  const children = [];
  onTestFinished(async () => {
    for (const { child } of children) child.kill('SIGKILL');
    await Promise.all(children.map(({ done }) => done));
  });

  const p = {
    root,
    repo,
    notes,
    bin,
    env,
    git: (...args) => execFileSync('git', args, { cwd: repo, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    read: (file) => fs.readFileSync(path.join(repo, file), 'utf8'),
    at: (revision, file) => p.git('show', `${revision}:${file}`),
    changed: (run) => p.git('diff', '--name-only', '-z', run.base, run.commit).split('\0').filter(Boolean),
    note: (name) => (fs.existsSync(path.join(notes, name)) ? fs.readFileSync(path.join(notes, name), 'utf8') : ''),

    link: (name) => fs.symlinkSync(which(name, process.env), path.join(bin, name)),

    /** Makes this a machine on which bubblewrap does not work. */
    cannotConfine: () =>
      fs.writeFileSync(path.join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', {
        mode: 0o755,
      }),

    write(entries) {
      for (const [file, text] of Object.entries(entries).filter(([, value]) => value !== null)) {
        fs.mkdirSync(path.dirname(path.join(repo, file)), { recursive: true });
        fs.writeFileSync(path.join(repo, file), text, { mode: String(text).startsWith('#!') ? 0o755 : 0o644 });
      }
    },

    commit(entries = {}) {
      p.write(entries);
      p.git('add', '-A');
      const settings = ['user.name=Sample', 'user.email=sample@example.invalid', 'maintenance.auto=false'];
      p.git(...settings.flatMap((setting) => ['-c', setting]), 'commit', '-qm', 'sample');
    },

    /** A `cmd:` agent that runs `script` in bash and records each call's role and prompt. */
    agent(script) {
      const dir = fs.mkdtempSync(path.join(notes, 'agent-'));
      const record = `calls=('${dir}'/*); CALL=\${#calls[@]}; mkdir '${dir}'/$CALL; printf %s "$PAWL_ROLE" > '${dir}'/$CALL/role; cat > '${dir}'/$CALL/prompt`;
      fs.writeFileSync(
        path.join(dir, 'agent.sh'),
        `#!/bin/bash\nexport NOTES='${notes}'\n${record}\n${PRELUDE}\n${script}\n`,
        { mode: 0o755 },
      );
      const read = (call, what) => fs.readFileSync(path.join(dir, String(call), what), 'utf8');
      const calls = () => fs.readdirSync(dir).length - 1;
      return {
        calls,
        spec: `cmd:${dir}/agent.sh`,
        prompt: (call) => read(call, 'prompt'),
        roles: () => Array.from({ length: calls() }, (_, at) => read(at + 1, 'role')),
      };
    },

    start(args, { cwd = repo, env: more = {}, wrap = [] } = {}) {
      const [program, ...rest] = [...wrap, process.execPath, PAWL, ...args];
      const child = spawn(program, rest, { cwd, env: { ...env, ...more }, stdio: ['ignore', 'pipe', 'pipe'] });
      const out = { stdout: '', stderr: '' };
      for (const name of ['stdout', 'stderr'])
        child[name].setEncoding('utf8').on('data', (text) => (out[name] += text));
      const done = new Promise((resolve) => child.on('close', (code) => resolve({ code, ...out })));
      children.push({ child, done });
      return { child, done, out };
    },

    pawl: (args, options = {}) => p.start(args, options).done,

    /** Runs a command with --json and returns its value, with `code` and `stderr` added to an object. */
    async json(args, options = {}) {
      const { code, stdout, stderr } = await p.pawl([...args, '--json'], options);
      if (!/^[[{]/.test(stdout)) throw new Error(`pawl ${args[0]} exited ${code} without JSON:\n${stdout}\n${stderr}`);
      const value = JSON.parse(stdout);
      return Array.isArray(value) ? value : { ...value, code, stderr };
    },

    goalArgs: (agent, ...flags) => [
      'goal',
      'Make the tests pass',
      '--agent',
      agent.spec,
      ...(flags.includes('--check') ? [] : ['--check', 'node --test']),
      ...flags,
    ],
    goal: (agent, ...flags) => p.json(p.goalArgs(agent, ...flags)),
    /** The same with the quick check. */
    quick: (agent, ...flags) => p.goal(agent, '--check', QUICK, ...flags),

    /** Expects that the `heartbeat NAME` which an agent started has been ended. */
    async expectStill(name) {
      await sleep(300);
      const before = p.note(name).length;
      await sleep(500);
      expect(before, `${name} never started`).toBeGreaterThan(0);
      expect(p.note(name).length, `${name} is still running`).toBe(before);
    },
  };
  p.git('init', '-q', '-b', 'main');
  if (commit) p.commit({ ...sample, ...files });
  else p.write({ ...sample, ...files });
  return p;
}

/** Expects that a command was refused as bad input, for this reason. */
export function expectBadInput({ code, stderr }, reason) {
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(reason) });
}

export function expectOutcome(run, outcome) {
  expect(run.outcome, `${run.reason ?? run.error?.message}\n${run.stderr}`).toBe(outcome);
}
