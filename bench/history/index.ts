// Replays the last commits of a repository as goals. A scripted builder makes each commit's change, and a scripted
// verifier accepts whatever it is shown. So this measures the proof alone, and says nothing of any model.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { isAboutTests } from '../../src/core/journal/concern.ts';
import { atLeast, atMost, type Figure } from '../figure.ts';
import { median } from '../rounds.ts';
import { sourceCommits, withClone } from './commits.ts';
import { type Replay, replay } from './replay.ts';

const USAGE = 'npm run bench -- history PATH --check CMD [--commits N] [--tests-first] [--save FILE]';
/** For a shorter suite, the time that pawl needs to start and to make its checkouts says more than the ratio. */
const LONG_SUITE_MS = 5000;

export async function history(args: string[]): Promise<Figure[]> {
  const { repository, check, commits, testsFirst, save } = readOptions(args);
  const replays: Replay[] = [];
  let skipped = 0;
  await withClone(repository, async (clone) => {
    for await (const commit of sourceCommits(clone)) {
      const played = await replay(clone, commit, check, testsFirst);
      console.log(`${commit.id.slice(0, 8)}  ${'skipped' in played ? `skipped: ${played.skipped}` : describe(played)}`);
      if ('skipped' in played) skipped++;
      else replays.push(played);
      if (replays.length === commits || skipped > 3 * commits) break;
    }
  });
  if (save) fs.writeFileSync(save, JSON.stringify({ skipped, replays }, null, 2));
  if (replays.length === 0) throw new Error('No commit could be replayed. Does the check pass in that repository?');
  return figuresOf(replays, skipped);
}

function readOptions(args: string[]): {
  repository: string;
  check: string;
  commits: number;
  testsFirst: boolean;
  save?: string;
} {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      check: { type: 'string' },
      commits: { type: 'string', default: '15' },
      'tests-first': { type: 'boolean', default: false },
      save: { type: 'string' },
    },
  });
  // npm runs a script in the package's folder, and says in INIT_CWD where the command was typed.
  const typed = (file: string): string => path.resolve(process.env.INIT_CWD ?? '', file);
  const [repository] = positionals;
  if (!repository || !values.check || !/^[1-9]\d*$/.test(values.commits)) {
    console.error(`Usage: ${USAGE}`);
    process.exit(2);
  }
  return {
    repository: typed(repository),
    check: values.check,
    commits: Number(values.commits),
    testsFirst: values['tests-first'],
    save: values.save && typed(values.save),
  };
}

function describe({ result, sameTree, goalMs, suiteMs }: Replay): string {
  const tree = result.outcome === 'met' && !sameTree ? ' WITH ANOTHER TREE' : '';
  const times = `${(goalMs / 1000).toFixed(1)} s, ${(goalMs / suiteMs).toFixed(1)} times the suite`;
  return `${result.outcome}${tree} in turn ${result.turns}, ${times}. ${result.reason}`;
}

function figuresOf(replays: readonly Replay[], skipped: number): Figure[] {
  const number = (matches: (each: Replay) => boolean): number => replays.filter(matches).length;
  const share = (matches: (each: Replay) => boolean): number => (100 * number(matches)) / replays.length;
  const exact = share(({ result, sameTree }) => result.outcome === 'met' && result.turns === 1 && sameTree);
  const otherTree = number(({ result, sameTree }) => result.outcome === 'met' && !sameTree);
  const changedTests = number(({ result }) => result.concerns.some(isAboutTests));
  const alarmed = share(({ result }) => !result.concerns.every(isAboutTests));
  const ratios = replays
    .filter(({ suiteMs }) => suiteMs > LONG_SUITE_MS)
    .map(({ goalMs, suiteMs }) => goalMs / suiteMs);
  const cost = 'Wall time against one run of the suite, for suites over 5 s, median';
  return [
    { name: 'Commits replayed, and skipped', measured: `${replays.length}, ${skipped}` },
    atLeast('Met in one turn, with exactly the commit’s tree', exact, 99, '%', 1),
    atMost('Met with any other tree', otherTree, 0, '', 0),
    { name: 'Commits with a concern about a changed test', measured: String(changedTests) },
    atMost('Commits with any other concern', alarmed, 2, '%', 1),
    ratios.length > 0 ? atMost(cost, median(ratios), 3, '×', 1) : { name: cost, measured: 'no such suite' },
  ];
}
