// Days and weeks on a fake clock. Only the date is fake: git, the store and the agents' processes are real.
import { afterEach, expect, test, vi } from 'vitest';
import { pause, unpause } from '../../src/loops/control.ts';
import { toLoopKey, withProject } from '../../src/loops/project.ts';
import { readLoopStatuses } from '../../src/loops/status.ts';
import { tick } from '../../src/loops/triggers/tick.ts';
import { item, loopProject, REPORT } from '../support/loops.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
afterEach(() => vi.useRealTimers());

/** Ticks from one time to another, as a new process would, and returns the runs. */
function ticking(p, from, to, everyMs, before = () => {}) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ['Date'] });
  return withProject(p.repo, p.env, {}, async (project) => {
    const runs = [];
    for (let now = Date.parse(from); now < Date.parse(to); now += everyMs) {
      vi.setSystemTime(now);
      before(now);
      runs.push(...(await tick(project)).flatMap((fired) => fired.runs));
    }
    return runs;
  });
}

const inProject = (p, work) => withProject(p.repo, p.env, {}, work);
const tokensOf = (runs) => runs.reduce((sum, { agents }) => sum + (agents.usage.tokens ?? 0), 0);
const startsOf = (runs, loop) =>
  runs
    .filter(({ spec }) => spec.assignment.loop.name === loop)
    .map(({ time }) => new Date(time.createdAt).toISOString().slice(5, 16));

// 8M tokens in 48 hours is about 14k at each of 576 fires. These agents spend ten times as fast.
test.for([
  [
    'as it was written, only reports, within the default budget',
    () => ({ level: undefined, daily: undefined }),
    2_000_000,
  ],
  ['with its safeguards, stops at its daily budget', () => ({ daily: { tokens: '400k' } }), 800_000],
])('the CI fixer on a five-minute timer, %s', { tags: ['long'] }, async ([_, keys, most]) => {
  const p = loopProject();
  const agent = p.agent(`usage 140000; [ $PAWL_ROLE = report ] && ${REPORT}; spoil add`);
  const source = p.source();
  p.config({ timezone: 'UTC' });
  p.loop('fixer', p.fixer(agent, source, { on: { every: '5m' }, ...keys() }));
  p.origin();
  const newFailure = (now) => source.set(item(String(now), { branch: 'main' }));
  const runs = await ticking(p, '2027-01-04T00:00Z', '2027-01-06T00:00Z', 5 * MINUTE, newFailure);
  expect(tokensOf(runs)).toBeGreaterThanOrEqual(most);
  expect(tokensOf(runs)).toBeLessThanOrEqual(most + 2 * 140_000);
  expect(new Set(startsOf(runs, 'fixer').map((time) => time.slice(0, 5)))).toEqual(new Set(['01-04', '01-05']));
  expect(p.tip('main')).toBe(p.git('rev-parse', 'main'));
});

test('the same fixer at auto, without a verifier, a branch list and a budget, never runs', async () => {
  const p = loopProject();
  const agent = p.agent('usage 14000');
  const bare = { on: { every: '5m' }, verifier: undefined, branches: undefined, daily: undefined };
  p.loop('fixer', p.fixer(agent, p.source(item('1', { branch: 'main' })), bare));
  expect(await ticking(p, '2027-01-04T00:00Z', '2027-01-06T00:00Z', 5 * MINUTE)).toEqual([]);
  expect((await inProject(p, readLoopStatuses))[0].reason).toMatch(/verifier.*branches.*daily/s);
});

test('two loops that see one red pull request repair it once, at the cost of one', async () => {
  const p = loopProject();
  const whileRed = (id) => ({
    command: `git --git-dir ${p.bare} grep -q 777 topic -- src && echo '${JSON.stringify(item(id, { branch: 'topic' }))}'; true`,
  });
  const agent = p.agent('usage 50000; fix add mul neg');
  p.loop('ci-sweeper', p.fixer(agent, whileRed('run-9'), { on: { every: '5m' }, priority: 1 }));
  p.loop('babysitter', p.fixer(agent, whileRed('pr-7'), { on: { every: '5m' }, priority: 2 }));
  p.origin('topic');
  const runs = await ticking(p, '2027-01-04T09:00Z', '2027-01-04T11:00Z', 5 * MINUTE);
  expect([runs.map((state) => state.spec.assignment.loop.name), tokensOf(runs)]).toEqual([['ci-sweeper'], 50_000]);
  expect(p.git('rev-list', '--count', `main..${p.tip('topic')}`)).toBe('1');
});

test.each([
  {
    change: 'forward',
    days: ['2027-03-11T00:00Z', '2027-03-15T12:00Z', '2027-03-18T09:00Z', '2027-03-19T12:00Z'],
    early: ['03-11T06:30', '03-12T06:30', '03-13T06:30', '03-14T06:30', '03-15T05:30', '03-18T09:00', '03-19T05:30'],
    late: ['03-11T07:30', '03-12T07:30', '03-13T07:30', '03-14T07:00', '03-15T06:30', '03-19T06:30'],
  },
  {
    change: 'back',
    days: ['2027-11-04T00:00Z', '2027-11-08T12:00Z', '2027-11-11T09:00Z', '2027-11-12T12:00Z'],
    early: ['11-04T05:30', '11-05T05:30', '11-06T05:30', '11-07T05:30', '11-08T06:30', '11-11T09:00', '11-12T06:30'],
    late: ['11-04T06:30', '11-05T06:30', '11-06T06:30', '11-07T07:30', '11-08T07:30', '11-12T07:30'],
  },
])(
  'in a week when the clocks go $change and the laptop sleeps, each job runs once a day',
  async ({ days, early, late }) => {
    const p = loopProject();
    const agent = p.agent(REPORT);
    const timezone = 'America/New_York';
    p.loop('early', { on: { cron: '30 1 * * *', timezone }, agent: p.agent(REPORT) }, 'Look.');
    p.loop('late', { on: { cron: '30 2 * * *', timezone }, agent, missed: 'skip' }, 'Look.');
    const [start, asleep, awake, end] = days;
    const runs = [...(await ticking(p, start, asleep, 30 * MINUTE)), ...(await ticking(p, awake, end, 30 * MINUTE))];
    expect([startsOf(runs, 'early'), startsOf(runs, 'late')]).toEqual([early, late]);
    expect((await inProject(p, readLoopStatuses)).map(({ notes }) => notes.map(({ text }) => text))).toEqual([
      [expect.stringMatching(/^3 slots missed, from .* Caught up once/)],
      [expect.stringMatching(/^3 slots missed, from .* Not caught up/)],
    ]);
  },
);

test.each(['one loop', 'every loop'])('ending the pause of %s fires nothing by surprise', async (which) => {
  const p = loopProject();
  p.loop('hourly', { on: { every: '1h' }, agent: p.agent(REPORT) }, 'Look.');
  const key = (project) => (which === 'one loop' ? toLoopKey(project, 'hourly') : undefined);
  await ticking(p, '2027-01-04T00:00Z', '2027-01-04T00:01Z', HOUR);
  await inProject(p, (project) => pause(project, key(project), false));
  vi.setSystemTime(Date.parse('2027-01-04T05:10Z'));
  await inProject(p, (project) => unpause(project, key(project)));
  expect(startsOf(await ticking(p, '2027-01-04T05:10Z', '2027-01-04T06:30Z', 10 * MINUTE), 'hourly')).toEqual([
    '01-04T06:00',
  ]);
});

test('a loop stops when it expires', async () => {
  const p = loopProject();
  p.loop('span', { on: { every: '1d' }, expires: '3d', agent: p.agent(REPORT) }, 'Look.');
  p.loop('date', { on: { every: '1d' }, expires: '2027-01-05', agent: p.agent(REPORT) }, 'Look.');
  const runs = await ticking(p, '2027-01-04T12:00Z', '2027-01-12T00:00Z', 6 * HOUR);
  expect([startsOf(runs, 'span').length, startsOf(runs, 'date').length]).toEqual([3, 2]);
  expect((await inProject(p, readLoopStatuses)).map(({ state }) => state)).toEqual(['expired', 'expired']);
});

test('a loop with no source does not do its job again while the last one waits for a person', async () => {
  const p = loopProject();
  p.loop(
    'chore',
    p.fixer(p.agent(`answer '{"blocked":"May I?"}'`), undefined, { on: { every: '5m' }, branch: 'main' }),
    'Fix it.',
  );
  expect(await ticking(p, '2027-01-04T00:00Z', '2027-01-04T02:00Z', 5 * MINUTE)).toHaveLength(1);
});
