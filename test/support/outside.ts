// Projects for the tests of `pawl check` and of a conversation's goal, and a stand-in for the host of the plugin's hooks.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { PAWL, project, ROOT } from './project.ts';

/** Tests in shell, which are quick. `test/a.sh` is red and `test/b.sh` is green. */
export const SHELL_SAMPLE = {
  Makefile: '.PHONY: test\ntest:\n\t@sh run-tests.sh\n',
  'run-tests.sh':
    'for t in test/*.sh; do n=$((n+1)); sh $t || { printf "not "; bad=1; }; echo "ok $n - $t"; done; echo 1..$n; exit $bad\n',
  'test/a.sh': 'grep -q right src/a\n',
  'test/b.sh': 'grep -q old src/b\n',
  'src/a': 'wrong\n',
  'src/b': 'old\n',
};
export const RIGHT = { 'src/a': 'right\n' };
export const WEAKENED = { 'test/a.sh': 'grep -q wrong src/a\n' };
export const NEW_EXPECTATION = { 'src/b': 'new\n', 'test/b.sh': 'grep -q new src/b\n' };

export const shellProject = (files = {}) => project(files, { sample: SHELL_SAMPLE });

export function putPawlOnPath(bin) {
  fs.writeFileSync(path.join(bin, 'pawl'), `#!/bin/sh\nexec '${process.execPath}' '${PAWL}' "$@"\n`, { mode: 0o755 });
}

/** Calls the plugin's hook script as a host does. Each call gives its reply, or undefined if it printed nothing. */
export function conversation(p, id = 'f3b0c442-98fc') {
  const call = async (argument, input, signal = undefined) => {
    const child = spawn('sh', [path.join(ROOT, 'plugin/hooks/hook.sh'), argument], {
      cwd: p.repo,
      env: p.env,
      detached: true,
    });
    signal?.addEventListener('abort', () => process.kill(-child.pid));
    child.stdin.end(JSON.stringify({ session_id: id, cwd: p.repo, ...input }));
    const printed = await text(child.stdout);
    return printed ? JSON.parse(printed) : undefined;
  };
  return {
    type: (prompt, signal = undefined) => call('prompt', { hook_event_name: 'UserPromptSubmit', prompt }, signal),
    stop: (more = {}) => call('stop', { hook_event_name: 'Stop', last_assistant_message: 'Done.', ...more }),
  };
}
