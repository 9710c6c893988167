// A check such as `PYTHONPATH=. pytest` drops the start-up module from PYTHONPATH. But a Python that is in no virtual
// environment also reads the user site. So a stand-in for the user site puts the module back, and then hands over to
// the real one.

import fs from 'node:fs';
import path from 'node:path';
import type { Worktree } from '../worktrees/worktree.ts';
import { pythonFolder } from './python-record.ts';

const SCRIPT = `
import os
import site
import sys

sys.path[:] = [entry for entry in sys.path if not entry.startswith(STAND_IN + os.sep)]
if STARTUP not in sys.path:
    sys.path.insert(0, STARTUP)
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STARTUP, os.environ.get("PYTHONPATH")]))

os.environ.pop("PYTHONUSERBASE", None)
if USER_BASE:
    os.environ["PYTHONUSERBASE"] = USER_BASE
site.USER_BASE = site.USER_SITE = None
if "sysconfig" in sys.modules and sys.version_info < (3, 7):
    sys.modules["sysconfig"]._CONFIG_VARS = None
site.addusersitepackages(None)
`;

/** Each Python looks in a folder that is named after its version. macOS's framework builds look in `python`. */
const VERSIONS = Array.from({ length: 24 }, (_, minor) => `3.${minor}`);
const VERSION_FOLDERS = [
  'python2.7',
  ...VERSIONS.flatMap((each) => [`python${each}`, `python${each}t`, `pypy${each}`]),
];

/** Writes the stand-in, and returns the value for PYTHONUSERBASE. `startup` is the folder of the start-up module. */
export function writeUserSite(worktree: Worktree, startup: string): string {
  const base = path.join(pythonFolder(worktree), 'user');
  const packages = path.join(base, 'lib', 'python', 'site-packages');
  const script = path.join(base, 'hand_over.py');
  const header = [
    '# coding: utf-8',
    `STAND_IN = ${JSON.stringify(base)}`,
    `STARTUP = ${JSON.stringify(startup)}`,
    `USER_BASE = ${JSON.stringify(worktree.repository.env.PYTHONUSERBASE ?? '')}`,
  ];
  fs.mkdirSync(packages, { recursive: true });
  fs.writeFileSync(script, header.join('\n') + SCRIPT);
  // A .pth file is read in the locale's encoding, so the path is written in ASCII.
  const escaped = Buffer.from(script).toString('hex').replace(/../g, '\\x$&');
  fs.writeFileSync(
    path.join(packages, 'pawl.pth'),
    `import os; file = open(b"${escaped}", "rb"); code = file.read(); file.close(); exec(code, {})\n`,
  );
  for (const name of VERSION_FOLDERS) fs.symlinkSync('python', path.join(base, 'lib', name));
  return base;
}
