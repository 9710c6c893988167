// Twenty met runs on one repository: 14 that collide with none before them, 4 that conflict in text, and 2 only in meaning.

import fs from 'node:fs';
import path from 'node:path';
import type { RunResult } from '../../src/core/views/result.ts';
import { readIfExists } from '../../src/workspace/files.ts';
import { type Project, pawlGoal } from '../project.ts';

export const COLLIDING = 6;

export const FILES: Record<string, string> = {
  ...Object.fromEntries([1, 2, 3, 4].map((n) => [`lists/${n}`, 'start\n'])),
  'defs/one': '1\n',
  'defs/two': '2\n',
  'uses/none': '',
  'suite.sh': `echo x >> "$COUNTS/suite"
for name in $(cat uses/*); do [ -e defs/$name ] || { echo "$name is not defined"; exit 1; }; done
! grep -r '^>>>>>>>' lists
`,
};

/** Keeps both sides of a conflict, and follows a rename. */
const REPAIR = `sed -i '/^[<=>]\\{7\\}/d' lists/*; for n in one two; do [ -e defs/$n ] || sed -i "s/^$n$/$n-new/" uses/*; done`;

type Change = readonly [edit: string, check: string];

const CHANGES: readonly Change[] = [
  ...[1, 2, 3, 4].flatMap((n) =>
    ['a', 'b'].map((word): Change => [`echo ${word} >> lists/${n}`, `grep -qx ${word} lists/${n}`]),
  ),
  ...['one', 'two'].flatMap((name): Change[] => [
    [`mv defs/${name} defs/${name}-new`, `test -e defs/${name}-new`],
    [`echo ${name} > uses/${name}`, `test -s uses/${name}`],
  ]),
  ...[1, 2, 3, 4, 5, 6, 7, 8].map((n): Change => [`echo ${n} > file-${n}`, `test -e file-${n}`]),
];

function countsFolder({ folder }: Project): string {
  return path.join(folder, 'counts');
}

/** How often the suite or an agent has run since the last call. */
export function takeCount(project: Project, what: 'suite' | 'agent'): number {
  const file = path.join(countsFolder(project), what);
  const lines = (readIfExists(file) ?? '').length / 2;
  fs.rmSync(file, { force: true });
  return lines;
}

export function startCounting(project: Project): void {
  fs.mkdirSync(countsFolder(project));
  project.env.COUNTS = countsFolder(project);
}

/** In a mixed order that is the same each time. */
export async function buildRuns(project: Project): Promise<RunResult[]> {
  const runs: RunResult[] = [];
  for (const at of CHANGES.keys()) {
    const [edit, check] = CHANGES[(at * 7) % CHANGES.length] as Change;
    const agent = `cmd:echo x >> "$COUNTS/agent"; if [ $PAWL_TURN = 1 ]; then ${edit}; else ${REPAIR}; fi`;
    runs.push(await pawlGoal(project, ['--agent', agent, '--check', 'bash suite.sh', '--check', check]));
  }
  return runs;
}
