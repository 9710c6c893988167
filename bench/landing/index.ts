// `pawl land` against applying and testing the same runs one by one, and a loop's queue of ten issues.

import fs from 'node:fs';
import path from 'node:path';
import type { LandingResult } from '../../src/core/landing/entries.ts';
import type { RunResult } from '../../src/core/views/result.ts';
import { atLeast, atMost, type Figure } from '../figure.ts';
import { PAWL, type Project, run, shell, succeed, withProject } from '../project.ts';
import { buildRuns, COLLIDING, FILES, startCounting, takeCount } from './runs.ts';

const ISSUES = 10;

export async function landing(): Promise<Figure[]> {
  return [...(await withProject(FILES, compare)), ...(await withProject(FILES, workOffQueue))];
}

async function compare(project: Project): Promise<Figure[]> {
  startCounting(project);
  const runs = await buildRuns(project);
  const byHand = await applyOneByOne(project, runs);
  takeCount(project, 'agent');
  const { stdout } = await run(project, ['node', PAWL, 'land', '--json', ...runs.map(({ id }) => id)]);
  const { landed }: LandingResult = JSON.parse(stdout);
  const suiteRuns = takeCount(project, 'suite');
  return [
    atLeast('pawl land: runs landed, with one command', landed.length, runs.length, '', 0),
    { name: 'pawl land: runs of the suite', measured: String(suiteRuns) },
    atMost('pawl land: agent calls', takeCount(project, 'agent'), COLLIDING, '', 0),
    atMost('pawl land: moments at which the branch was red', await countRedMoments(project), 0, '', 0),
    ...byHand,
  ];
}

/** What a careful person types, on a branch of their own: apply, test, and commit or undo. Nothing is repaired. */
async function applyOneByOne(project: Project, runs: readonly RunResult[]): Promise<Figure[]> {
  await shell(project, 'git switch -qc by-hand');
  takeCount(project, 'suite');
  const tally = { commands: 0, committed: 0, red: 0 };
  const type = async (command: string): Promise<boolean> => {
    tally.commands++;
    return (await run(project, ['bash', '-c', command])).code === 0;
  };
  for (const { id } of runs) {
    if (!(await type(`node ${PAWL} apply ${id}`))) continue;
    const passes = await type('bash suite.sh');
    await type(passes ? 'git add -A && git commit -qm Applied' : 'git add -A && git reset -q --hard');
    tally[passes ? 'committed' : 'red']++;
  }
  await shell(project, 'git switch -q main');
  return [
    { name: 'By hand: runs committed', measured: String(tally.committed) },
    { name: 'By hand: commands typed', measured: String(tally.commands) },
    { name: 'By hand: runs of the suite', measured: String(takeCount(project, 'suite')) },
    { name: 'By hand: moments at which the checkout was red', measured: String(tally.red) },
  ];
}

/** Runs the suite on every commit that the branch has pointed at. */
async function countRedMoments(project: Project): Promise<number> {
  const script =
    'for commit in $(git reflog --format=%H main); do git checkout -q $commit; bash suite.sh >&2 || echo red; done';
  return (await shell(project, script)).stdout.split('red').length - 1;
}

async function workOffQueue(project: Project): Promise<Figure[]> {
  startCounting(project);
  const keys = {
    source: { command: `for n in $(seq ${ISSUES}); do echo "{\\"id\\":\\"$n\\",\\"title\\":\\"Issue $n\\"}"; done` },
    level: 'assist',
    branch: 'main',
    actions: ['push'],
    maxWaiting: ISSUES,
    checks: ['bash suite.sh'],
    agent: 'cmd:echo x >> "$COUNTS/agent"; touch fix-$PAWL_RUN',
    verifier: `cmd:echo '{"type":"result","value":{"verdict":"approve"}}'`,
  };
  const frontMatter = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  await shell(
    project,
    'git clone -q --bare . ../origin.git && git remote add origin ../origin.git && mkdir -p .pawl/loops',
  );
  fs.writeFileSync(
    path.join(project.repo, '.pawl/loops/queue.md'),
    `---\n${frontMatter.join('\n')}\n---\nFix {{ item.title }}\n`,
  );
  const { runs }: { runs: RunResult[] } = JSON.parse(
    (await succeed(project, ['node', PAWL, 'fire', 'queue', '--json'])).stdout,
  );
  await succeed(project, ['node', PAWL, 'approve', ...runs.map(({ id }) => id)]);
  await succeed(project, ['node', PAWL, 'fire', 'queue', '--until-empty']);
  const pushed = await shell(project, "git --git-dir ../origin.git ls-tree --name-only main | grep -c '^fix-'");
  return [
    atLeast('Ten issues at assist: fixes pushed, after one approval each', Number(pushed.stdout), ISSUES, '', 0),
    atMost('Ten issues at assist: builds', takeCount(project, 'agent'), ISSUES, '', 0),
  ];
}
