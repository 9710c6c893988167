import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { which } from './which.ts';

let shell: string[] | undefined;

/** The program and flags that run a command line: bash, because people type bashisms, and sh where there is none. */
export function shellArgv(script: string): string[] {
  if (!shell) {
    const bash = ['/bin/bash', '/usr/bin/bash'].find((file) => fs.existsSync(file)) ?? which('bash', process.env);
    // bash reads ~/.bashrc when its stdin is a socket, which it takes for a remote login.
    shell = bash ? [bash, '--norc', '-c'] : ['/bin/sh', '-c'];
  }
  return [...shell, script];
}

/** What the shell finds wrong with a command line, without running it. */
export function syntaxErrorIn(script: string): Promise<string | undefined> {
  const [program = '', ...args] = shellArgv(script).toSpliced(-2, 0, '-n');
  return new Promise((resolve) => {
    execFile(program, args, { env: { LC_ALL: 'C' } }, (error, _, stderr) => {
      // A script may switch on syntax as it runs, which a mere reading cannot know.
      resolve(error && !script.includes('extglob') ? stderr.split('\n')[0]?.replace(/^.*?line \d+: /, '') : undefined);
    });
  });
}
