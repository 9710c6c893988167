import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { which } from './which.ts';

let shell: string[] | undefined;

/**
 * The program and arguments that run a command line. This is bash, because people use its syntax, or sh if bash is
 * missing.
 */
export function shellArgv(script: string): string[] {
  if (!shell) {
    const bash = ['/bin/bash', '/usr/bin/bash'].find((file) => fs.existsSync(file)) ?? which('bash', process.env);
    // Without --norc, bash reads ~/.bashrc when its stdin is a socket, which it takes for a remote login.
    shell = bash ? [bash, '--norc', '-c'] : ['/bin/sh', '-c'];
  }
  return [...shell, script];
}

export function hasBash(): boolean {
  return shellArgv('')[0] !== '/bin/sh';
}

/** The syntax error that the shell finds in a command line, if any. The command is not run. */
export function findSyntaxError(script: string): Promise<string | undefined> {
  const [program = '', ...args] = shellArgv(script).toSpliced(-2, 0, '-n');
  return new Promise((resolve) => {
    execFile(program, args, { env: { LC_ALL: 'C' } }, (error, _, stderr) => {
      // A script can turn on `extglob` as it runs. `-n` cannot know that, and would report valid syntax as an error.
      if (!error || script.includes('extglob')) resolve(undefined);
      else resolve(stderr.split('\n')[0]?.replace(/^.*?line \d+: /, ''));
    });
  });
}
