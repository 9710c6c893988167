// Projects with several met runs, for the tests of landing.
import fs from 'node:fs';
import path from 'node:path';
import { loopProject } from './loops.ts';
import { expectOutcome } from './project.ts';

/** Passes if each line of `uses/*` names a file in `defs/`. It counts its runs, and waits while the note `hold` exists. */
const suiteScript = (notes) => `#!/bin/bash
echo x >> ${notes}/suite
while [ -e ${notes}/hold ]; do echo in > ${notes}/in; sleep 0.05; done
for name in $(cat uses/*); do [ -e defs/$name ] || { echo "$name is not defined"; exit 1; }; done
`;

export const KEEP_BOTH = `sed -i '/^[<=>]\\{7\\}/d' list.txt`;

/** In an agent: points each use of a name that is gone to its new name, which has a 2 added. */
export const FOLLOW_RENAMES =
  'for f in uses/*; do for name in $(cat $f); do [ -e defs/$name ] || sed -i "s/^$name$/$name"2/ $f; done; done';

export function landingProject(files = {}) {
  const base = loopProject();
  base.commit({
    'list.txt': 'start\n',
    'defs/old': 'a definition\n',
    'uses/none': '',
    'suite.sh': suiteScript(base.notes),
    ...files,
  });
  const p = {
    ...base,
    suiteRuns: () => p.note('suite').length / 2,
    subjects: (range = 'main') => p.git('log', '--format=%s', range).split('\n'),
    land: (...runs) => p.json(['land', ...runs.map((run) => run.id ?? run)]),
    hook: (name, script) =>
      fs.writeFileSync(path.join(p.repo, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
    hold: () => fs.writeFileSync(path.join(p.notes, 'hold'), ''),
    release: () => fs.rmSync(path.join(p.notes, 'hold')),

    /** A met run, whose agent runs `first` in its first call and `later` in the others. */
    async met(name, check, first, later = 'true', ...flags) {
      const agent = p.agent(`if ((CALL == 1)); then ${first}; else ${later}; fi`);
      const run = await p.json([
        'goal',
        `Add ${name}`,
        '--check',
        './suite.sh',
        '--check',
        check,
        '--agent',
        agent.spec,
        ...flags,
      ]);
      expectOutcome(run, 'met');
      return { ...run, agent, name };
    },
    alone: (name, ...flags) => p.met(name, `test -e ${name}.txt`, `echo ${name} > ${name}.txt`, 'true', ...flags),
    listed: (name, later = KEEP_BOTH, ...flags) =>
      p.met(name, `grep -qx ${name} list.txt`, `echo ${name} >> list.txt`, later, ...flags),
    renames: (name = 'old', later = FOLLOW_RENAMES) =>
      p.met(`${name}2`, `test -e defs/${name}2`, `mv defs/${name} defs/${name}2`, later),
    uses: (name = 'old', later = FOLLOW_RENAMES) =>
      p.met(`a use of ${name}`, `test -s uses/${name}`, `echo ${name} > uses/${name}`, later),
  };
  return p;
}

export const idsOf = (runs) => runs.map(({ id }) => id);
