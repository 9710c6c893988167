import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_FINDINGS } from '../../src/checks/parse/collector.ts';
import { testId } from '../../src/core/checks/findings.ts';
import { CASES } from './cases.ts';
import { expectReading, placeFor, recorded, replay } from './recording.ts';

const NAMES = Object.keys(CASES);
const LINES = NAMES.flatMap((name) => recorded(name).log);

test.each(NAMES)('reads the recorded output of %s', async (name) => {
  expectReading(await replay(CASES[name], recorded(name)), name);
});

test.each([
  [[' Tasks:    0 successful, 2 total', 'Failed:    b#test'], true],
  [[' Tasks:    0 successful, 2 total', 'Failed:    a#test, b#test'], undefined],
  [['[INFO] web ................................................ SKIPPED'], true],
])('after %j, tasks were left out: %s', async (log, stopped) => {
  const { stoppedEarly } = await replay({ project: 'node', command: 'x' }, { failed: true, log, files: {} });
  expect(stoppedEarly).toBe(stopped);
});

test('a script that prints a file and a tick is not taken for Bun', async () => {
  const log = ['test/math.test.js:', '✓ formatted'];
  expect(await replay({ project: 'node', command: 'x' }, { failed: false, log, files: {} })).toMatchObject({
    runners: [],
    findings: [],
  });
});

/** Edits of a list: drop, repeat, cut off, or put in something foreign. */
function damage<Item>(foreign: fc.Arbitrary<Item>) {
  const edit = fc.tuple(fc.constantFrom('drop', 'repeat', 'cut', 'insert'), fc.nat(), fc.nat(40), foreign);
  return fc.array(edit, { minLength: 1, maxLength: 6 }).map(
    (edits) => (items: Item[]) =>
      edits.reduce((list, [kind, place, size, item]) => {
        const at = place % (list.length + 1);
        if (kind === 'drop') return list.toSpliced(at, size);
        if (kind === 'repeat') return list.toSpliced(at, 0, ...list.slice(at, at + size));
        return kind === 'cut' ? list.slice(0, at) : list.toSpliced(at, 0, item);
      }, items),
  );
}

const noise = fc.string({ unit: 'binary', maxLength: 60 });
const foreignLine = fc.oneof(
  noise,
  fc.constantFrom(...LINES),
  fc.tuple(fc.constantFrom(...LINES), fc.nat(80), noise).map(([line, at, text]) => line.slice(0, at) + text),
);

test.each(NAMES)('damaged output of %s still gives a valid result', async (name) => {
  const place = placeFor(CASES[name]);
  const { failed, log, files } = recorded(name);
  const property = fc.asyncProperty(damage(foreignLine), damage(noise), async (ofLog, ofFile) => {
    const damaged = Object.entries(files).map(([file, text]) => [file, ofFile([...text]).join('')]);
    const recording = { failed, log: ofLog(log), files: Object.fromEntries(damaged) };
    const { findings, tests } = await replay(CASES[name], recording, { ...place, scratch: place.renewScratch() });
    if (failed) expect(findings.length).toBeGreaterThan(0);
    expect(findings.length).toBeLessThanOrEqual(MAX_FINDINGS + 1);
    const failing = tests.filter(({ status }) => status === 'failed').map(testId);
    for (const finding of findings) {
      expect(JSON.stringify(finding).length).toBeLessThan(15_000);
      expect(finding.message).not.toMatch(/^$|[^\P{Cc}\t\n]/u);
      expect(finding.file ?? '').not.toMatch(/^(\/|\.\.\/)/);
      if (finding.kind === 'test') expect(failing).toContain(testId({ ...finding, name: finding.test }));
    }
  });
  await fc.assert(property, { seed: 20_261_225, numRuns: Number(process.env.FUZZ_RUNS ?? 40) });
});

test('lines made to be slow for a pattern are read like any other', async () => {
  const starts = [...new Set(LINES.map((line) => line.slice(0, 9)))];
  const fillers = [' ', '_', '=', '1', 'a:', '[', '1 a, ', '::', ' > ', '(', '\t', 'expected '];
  const log = fillers.flatMap((filler) => starts.map((start) => `${start + filler.repeat(8000 / filler.length)}!`));
  const { findings } = await replay({ project: 'node', command: 'x' }, { failed: true, log, files: {} });
  expect(findings.length).toBeGreaterThan(0);
});
