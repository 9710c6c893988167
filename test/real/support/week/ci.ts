// A CI that runs the repository's check on each new commit, and posts the result as a status.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { CHECK } from './repository.ts';

export function scriptedCi({ p, host, copy }) {
  const results = new Map();
  const posted = new Set();

  async function runCheck(commit) {
    const cwd = fs.mkdtempSync(path.join(p.root, 'ci-'));
    const script = `git --git-dir "$0" archive "$1" | tar x && ${CHECK}`;
    const ran = await promisify(execFile)('sh', ['-c', script, copy.folder, commit], { cwd, env: p.env }).catch(
      (error) => error,
    );
    fs.rmSync(cwd, { recursive: true });
    if (!/^1\.\.\d+$/m.test(ran.stdout)) throw new Error(`The check did not run on ${commit}: ${ran.stderr}`);
    const failures = ran.stdout.split('\n').filter((line) => line.startsWith('not ok'));
    return { isGreen: !ran.code, log: failures.join('\n'), failed: failures.map((line) => line.split(' ')[4]) };
  }

  function check(commit) {
    if (!results.has(commit)) results.set(commit, runCheck(commit));
    return results.get(commit);
  }

  /** What Gitea did not take is posted again in the next round. */
  async function round() {
    const commits = (await copy.lines('rev-list', '--branches', '--reverse')).filter((each) => !posted.has(each));
    for (const commit of commits) {
      const { isGreen, log } = await check(commit);
      try {
        await host.status(commit, { state: 'pending' });
        await host.status(commit, { state: isGreen ? 'success' : 'failure', description: log });
        posted.add(commit);
      } catch {
        return;
      }
    }
  }
  return { check, round, posted };
}
