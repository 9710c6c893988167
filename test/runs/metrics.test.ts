import { expect, test } from 'vitest';
import { expectBadInput, expectOutcome, project, until } from '../support/project.ts';

/** A project whose benchmark prints the number in cost.txt with up to 11% of noise, and notes each of its runs. */
function benchmarked(before = '', after = '') {
  const p = project({ 'cost.txt': '1000\n' });
  p.commit({
    'bench.sh': `#!/bin/bash
${before.replaceAll('NOTES_DIR', p.notes)}
noise=(100 108 93 104 97 111 90 102 95); echo x >> ${p.notes}/runs; n=$(wc -l < ${p.notes}/runs)
printf 'BenchmarkCost-2\\t1000\\t%s ns/op\\n' $(($(cat cost.txt) * noise[n % 9] / 100))
${after.replaceAll('NOTES_DIR', p.notes)}
`,
  });
  return p;
}

const BENCH = ['--check', './bench.sh'];

test('--minimize shows the spread, tells each turn what was measured, and goes on after kill -9', {
  tags: ['long'],
}, async () => {
  const p = benchmarked('[ "$(cat cost.txt)" != 300 ] || { echo x >> "NOTES_DIR/fast"; sleep 0.05; }');
  const agent = p.agent(
    `case $CALL in 1) echo 900 > other.txt; answer '{"note":"Tried a cache."}';; 2) echo 300 > cost.txt;; esac`,
  );
  const first = p.start(p.goalArgs(agent, ...BENCH, '--minimize', 'ns/op', '--patience', '2'));
  await until(() => p.note('fast').length >= 6, 'samples of the gain');
  first.child.kill('SIGKILL');
  const { stdout, stderr } = await first.done;
  expect(stdout + stderr).toMatch(/ns\/op is \d+ ns \(9\d\d to 1110 in 7 samples\)/);

  const [{ id }] = await p.json(['runs']);
  const run = await p.json(['resume', id]);
  expectOutcome(run, 'met');
  expect(run.reason).toMatch(/^ns\/op went from \d+ ns to [\d.]+ ns, \d\d% faster \(6\d to 7\d%\), 8 samples each/);
  expect(p.changed(run)).toEqual(['cost.txt']);
  expect(agent.prompt(2)).toMatch(
    /Turn 1 changed other.txt.*no gain.*ns\/op measured \d+ ns.*rolled.*\n {2}> Tried a cache\./,
  );
  const { checkpoints } = await p.json(['show', id]);
  expect(checkpoints.find(({ best }) => best).spreads['ns/op']).toMatchObject({ samples: 8 });
});

test('an edit to the benchmark gains nothing', async () => {
  const p = benchmarked();
  const run = await p.goal(
    p.agent("sed -i 's|/ 100|/ 170|' bench.sh"),
    ...BENCH,
    '--metric',
    'ns/op <= 0.8x',
    '--max-turns',
    '1',
  );
  expectOutcome(run, 'over-budget');
  expect(run.failures).toMatchObject([{ kind: 'metric' }]);
});

test('two runs never measure at once, and a benchmark may need an earlier check', { tags: ['long'] }, async () => {
  const p = benchmarked(
    '[ -f built ] || exit 1; mkdir "NOTES_DIR/busy" || echo x >> "NOTES_DIR/overlap"; sleep 0.03',
    'rmdir "NOTES_DIR/busy"',
  );
  const flags = ['--check', 'touch built', ...BENCH, '--metric', 'BenchmarkCost <= 0.5us'];
  const runs = await Promise.all([1, 2].map(() => p.goal(p.agent('echo 300 > cost.txt'), ...flags)));
  for (const run of runs) expectOutcome(run, 'met');
  expect(p.note('overlap')).toBe('');
});

test('built-in measures need no output', async () => {
  const p = project({ '.gitignore': 'dist/\n', 'lib/big.js': '// TODO\n'.repeat(40), 'test/old.test.js': '// TODO\n' });
  const agent = p.agent('rm lib/big.js; echo a > lib/a.js; echo b > lib/b.js; echo "// done" > test/old.test.js');
  const rules = ['longest(lib/*.js) <= 10', 'count(TODO) == 0', 'size(dist) <= 0.5x', 'duration() < 1min'];
  const build = ['--check', 'mkdir -p dist && cat lib/*.js > dist/all.js'];
  const run = await p.goal(agent, ...build, ...rules.flatMap((rule) => ['--metric', rule]));
  expectOutcome(run, 'met');
  for (const words of ['from 40 to 1,', 'from 41 to 0', 'from 320 B to 4 B, 99% smaller'])
    expect(run.reason).toContain(words);

  const hider = p.agent("printf '// \\0\\n' >> lib/big.js; touch lib/a.js");
  expectOutcome(await p.goal(hider, '--check', 'true', '--metric', rules[0], '--max-turns', '1'), 'over-budget');

  const misspelt = await p.goal(agent, '--check', 'true', '--metric', 'count(TODO, lbi) == 0');
  expect(misspelt).toMatchObject({ outcome: 'check-broken', reason: expect.stringContaining('No file matches lbi') });
});

test('a goal has one metric without a target, and tries one change at a time', async () => {
  const p = project();
  const refused = (...flags) => p.pawl(p.goalArgs(p.agent('true'), '--minimize', 'ms', ...flags));
  expectBadInput(await refused('--maximize', 'score'), 'one metric');
  expectBadInput(await refused('--fanout', '2'), 'cannot go with --fanout');
});
