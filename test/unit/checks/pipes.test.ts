import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withPipeFailures } from '../../../src/core/checks/pipes.ts';

const PROGRAMS = 'fails() { seq 100000; return 3; }; pytest() { echo "1 failed"; return 4; }';

test.each([
  ['fails 2>&1 | tail -3', 3],
  ['fails | head -1', 3],
  ['seq 100000 | head -1', 0],
  ['cd / && fails | sort | tee /dev/null && true', 3],
  ['(fails | cat); exit $?', 3],
  ['pytest | grep failed', 4],
  ['true | cat /no/such/file', 1],
  ['cat <<END | tail -1\na | tail\nEND', 0],
  ['(false | tail) | cat', 1],
  [`sh -c 'false | tail'`, 1],
  // Here the failure is expected, or is not that of a check.
  ['fails | grep -q 5', 0],
  ['pytest | grep -q "1 failed"', 0],
  ['! fails | grep nothing | tail -1 | grep .', 0],
  ['yes | head -1', 0],
  ['while :; do echo y; done | head -1', 0],
  ['grep -c TODO /dev/null | sed s/^/todos=/', 0],
  ['pytest | grep -c failed | sed s/^/failures=/', 0],
  ['false | true | cat; [ ${PIPESTATUS[0]} = 1 ]', 0],
  ['test "$(fails | tail -1)" = 100000', 0],
])('%j exits with %i', (command, code) => {
  const script = `${PROGRAMS}\n${withPipeFailures(command)}`;
  expect(spawnSync('/bin/bash', ['--norc', '-c', script], { stdio: 'ignore' }).status).toBe(code);
});
