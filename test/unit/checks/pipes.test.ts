import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { makefileWithPipeFailures } from '../../../src/core/checks/make-pipes.ts';
import { scriptWithPipeFailures, withPipeFailures } from '../../../src/core/checks/pipes.ts';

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
  ['sh -c "false | tail"', 1],
  ['sh <<END | tail -1\nexit 5\nEND', 5],
  ['set -eu; fails | tail -1; exit 0', 1],
  ['false; echo $? | tee /dev/null | cat; test $? = 0', 0],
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

test.each([
  ['pytest | tail -1\n', 4],
  ['fails | tail -1 # the end\n\n', 3],
  ['set -e\npytest | tee /dev/null\necho done\n', 1],
  ['set -e\nrun_tests() { false; true; }\nrun_tests | cat\necho done\n', 1],
  ['if pytest | tail -1; then exit 0; else exit 7; fi\n', 7],
  ['if pytest | grep failed > /dev/null; then exit 7; fi\n', 7],
  ['pytest | grep failed && exit 7\ntrue\n', 7],
  // These pipelines run no check.
  ['set -e\nLC_ALL=C grep -r TODO /dev/null test | sort\n', 0],
  ['set -e\necho /dev/null test | xargs grep -s TODO | head\n', 0],
  ['set -e\nfails test | cat\ntrue\n', 0],
  ['{ true; [ -n "" ] && echo done; } | cat\n', 0],
  ['test_server() { yes; }\ntest_server | head -1\n', 0],
  ['pytest | cat &\nwait $!\n', 0],
  ['set -e\nfails | tail -1\ntrue\n', 0],
  ['set -e\nls test/*.none | sort\n', 0],
  ['set -e\npytest --version | head -1\ntrue\n', 0],
])('the script %j exits with %i under sh', (text, code) => {
  const script = `${PROGRAMS}\n${scriptWithPipeFailures(text)}`;
  expect(spawnSync('/bin/sh', ['-c', script], { stdio: 'ignore' }).status).toBe(code);
});

test.each([
  ['test:\n\t@false | tail -1\n', 2],
  ['TESTER = false\ntest:\n\t$(TESTER) $$(echo a) \\\n\t  | tail -1\n\techo done\n', 2],
  ["test: lint\n\ttrue\n\nlint:\n\tsh -c 'false | tail'\n", 2],
  ['Q = @\ntest:\n\t$(Q)false | tail -1\n', 2],
  ['Q = @\ntest:\n\t$(Q)true | tail -1\n', 0],
  ['SH ?= sh\nRUN := $(SH) -c false\ntest:\n\t$(RUN) | tail -1\n', 2],
  ['RUN = $(shell which false)\ntest:\n\t$(RUN) | tail -1\n', 2],
  ['Q = @\nRUN = $(Q)true\ntest:\n\t$(RUN) | tail -1\n', 0],
  ['RUN := true\nRUN := $(RUN) again\ntest:\n\t$(RUN) | tail -1\n', 0],
  ['define run\ntrue\ntrue\nendef\ntest:\n\t$(run) | tail -1\n', 0],
  ['.ONESHELL:\ntest:\n\t! grep paw[l] <<END\n\tpytest | tail\n\tEND\n', 0],
  ['test:\n\t-false | tail -1\n', 0],
  ['test:\n\tx=1; test $$x = 1 | tail -1\n', 0],
  ['test: build\n\ttrue\nbuild:\n\tfalse | tail -1\n', 0],
])('the Makefile %j exits with %i', (text, code) => {
  const input = makefileWithPipeFailures(text, ['test', 'lint']);
  const make = spawnSync('/bin/sh', ['-c', 'cat | make -B -f - test'], { input });
  expect(make.status, String(make.stderr)).toBe(code);
});

test('a timed pipeline is still valid where `time` is no keyword', () => {
  const script = scriptWithPipeFailures('time pytest | cat\n');
  expect([script.includes('( time pytest )'), spawnSync('/bin/sh', ['-nc', script]).status]).toEqual([true, 0]);
});
