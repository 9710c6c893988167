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
