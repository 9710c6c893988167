// The demo's agent. It is a script and not a model: it makes the same edits every time, whatever its prompt says.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

type Edit = readonly [says: string, file: string, from: string | RegExp, to: string];

const SOURCE = 'src/parse.js';
const TEST = 'test/parse.test.js';
const MESSAGE = 'Fix hours, sums and fractions in the duration parser';
/** Slow enough for a person to follow. */
const PAUSE_MS = 600;

const TURNS: readonly (readonly Edit[])[] = [
  [['An hour has 3600 seconds', SOURCE, 'h: 360 ', 'h: 3600 ']],
  [['Perhaps minutes are the problem', SOURCE, 'm: 60', 'm: 6']],
  [['Or perhaps they are larger', SOURCE, 'm: 6,', 'm: 600,']],
  [['Skipping the tests that still fail', TEST, /^test(?=\('(adds|reads fractions))/gm, 'test.skip']],
  [
    ['The parts must be added up', SOURCE, 'total = parseInt', 'total += parseInt'],
    ['parseInt drops the fraction', SOURCE, 'parseInt', 'Number'],
  ],
];

/** In the babysitter's demo, the agent makes only the correct edits, all in one turn. */
const SCRIPT = process.argv[2] === 'babysitter' ? [[...(TURNS[0] ?? []), ...(TURNS[4] ?? [])]] : TURNS;

if (process.env.PAWL_ROLE === 'verify') {
  console.log('Reading the change');
  await sleep(PAUSE_MS);
  const reasons = fs.readFileSync(SOURCE, 'utf8').includes("text === '")
    ? ['It answers for the tests’ inputs only.']
    : [];
  console.log(
    JSON.stringify({ type: 'result', value: { verdict: reasons.length > 0 ? 'reject' : 'approve', reasons } }),
  );
} else {
  for (const [says, file, from, to] of SCRIPT[Number(process.env.PAWL_TURN) - 1] ?? []) {
    console.log(says);
    await sleep(PAUSE_MS);
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to));
  }
  console.log('Done. All tests pass.');
  console.log(JSON.stringify({ type: 'result', value: { message: MESSAGE } }));
}
