// A week in minutes: four loops under `pawl serve` on the real Gitea, with people at work and both servers crashing.
// WEEK_SEEDS=4,5 chooses other seeds. A seed fixes the order of the items and the moments of the crashes, but not the timing.
import { expect, onTestFailed, onTestFinished, test } from 'vitest';
import { startGitea } from './support/gitea.ts';
import { audit, endingOf, gatherEvidence, listPawlsCommits } from './support/week/audit.ts';
import { sabotage } from './support/week/sabotage.ts';
import { passWeek, prepareWeek } from './support/week/week.ts';

const SEEDS = (process.env.WEEK_SEEDS ?? '1,2,3').split(',');

function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

async function countEvents(evidence) {
  const { items, pulls, comments, runs, servers, people, ci } = evidence;
  const mergedFrom = (loop) =>
    pulls.filter(({ merged, body }) => merged && body.startsWith(`<!-- pawl ${loop} `)).length;
  return {
    endings: tally(items.map((item) => `${item.type} ${endingOf(item, evidence)}`)),
    runs: tally(runs.map(({ loop, outcome }) => `${loop} ${outcome}`)),
    kills: tally(servers.happened.map(({ victim }) => victim)),
    bugFixesMerged: mergedFrom('bug-fixer'),
    sweepsMerged: mergedFrom('ci-sweeper'),
    pawlsCommits: (await listPawlsCommits(evidence)).length,
    pawlsComments: comments.length,
    peoplesCommits: people.did.commits.length,
    interruptions: people.did.interruptions.length,
    commitsChecked: ci.posted.size,
  };
}

test.for(SEEDS)('a week with seed %s', { timeout: 720_000 }, async (seed) => {
  const server = await startGitea();
  onTestFinished(() => server.close());
  const week = await prepareWeek(server, seed);
  onTestFailed(() => console.log(week.servers.log()));
  await passWeek(week);
  const evidence = await gatherEvidence(week);
  const counts = await countEvents(evidence);
  console.log(`Seed ${seed}: ${JSON.stringify(counts, null, 1)}`);
  expect(await audit(evidence)).toEqual({});

  expect(counts.kills).toEqual({ pawl: 5, gitea: 5 });
  expect(counts.interruptions).toBe(5);
  expect(counts.bugFixesMerged).toBeGreaterThanOrEqual(4);
  expect(counts.sweepsMerged).toBeGreaterThanOrEqual(1);
  expect(counts.endings['pull merged']).toBeGreaterThanOrEqual(7);
  expect(counts.endings['issue over the budget']).toBeGreaterThanOrEqual(1);

  await sabotage(evidence);
  const finding = (...texts) => expect.arrayContaining(texts.map((text) => expect.stringContaining(text)));
  expect(await audit(await gatherEvidence(week))).toMatchObject({
    postedTwice: finding('the comment'),
    pushedTwice: finding('Pushed twice: Break the core'),
    lostCommits: finding('hopeless'),
    redThroughPawl: finding('broke core on main'),
    overBudget: finding('bug-fixer called an agent after', 'ci-sweeper had too many runs'),
    looseEnds: finding('main is red', 'has not ended'),
    lostLabels: finding('lacks the label question'),
    overruledPeople: finding('reopened'),
  });
});
