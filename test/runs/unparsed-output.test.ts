// Checks whose output no reader understands.
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const todos = (count) => `seq ${count} | sed s/^/TODO/ > todo`;
const FAIL_FAST = 'for f in add mul neg; do grep -q 777 src/$f.js && { echo "FAIL $f"; exit 1; }; done; true';
const ASSERTS = `node -e 'for (const f of ["add", "mul", "neg"]) assert.notEqual(require("./src/" + f)(), 777, f)'`;

test.each([
  ['a syntax error', ASSERTS, 'fix add mul', 'echo "(" > src/add.js'],
  ['more lines from ! grep', '! grep TODO todo', todos(1), todos(21)],
  ['a larger count', 'echo "Found $(wc -l < todo) problems"; false', todos(1), todos(21)],
  ['an earlier failure', FAIL_FAST, 'fix add mul', 'spoil add'],
])('%s is a regression', async (_, check, better, worse) => {
  const p = project({ todo: 'TODO\n'.repeat(8) });
  const run = await p.goal(
    p.agent(`if [ $CALL = 1 ]; then ${better}; else ${worse}; fi`),
    '--check',
    check,
    '--max-turns',
    '2',
  );
  const { calls } = await p.json(['show', run.id]);
  expect([calls[1].rank, run.commit]).toEqual(['worse', calls[0].commit]);
});

test('ids, compact times and temporary names do not make a failure new', async () => {
  const p = project();
  const check =
    'echo "server[$$]: $(date +%Y%m%dT%H%M%S.%3N) request 12345$RANDOM failed in build-Xy$((RANDOM + 1000))z"; false';
  const run = await p.goal(p.agent('echo $CALL > README.md'), '--check', check, '--patience', '2');
  expect(run).toMatchObject({ outcome: 'stalled', turns: 2 });
  expect((await p.pawl(['show', run.id])).stdout).toContain('could not read the check’s output');
});

test('a check whose script the worktree lacks cannot run', async () => {
  const p = project({ '.gitignore': 'local.sh\n', 'local.sh': '#!/bin/sh\n' });
  const run = await p.goal(p.agent(''), '--check', './local.sh');
  expect(run).toMatchObject({ outcome: 'check-broken', reason: expect.stringContaining('.worktreeinclude') });
});
