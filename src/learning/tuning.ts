// Prepares a tuning: the file that may change, the runs that the proposer learns from, and the cases that test its
// change.

import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { loadAgent } from '../agents/load-agent.ts';
import { readConfig } from '../config/config-file.ts';
import type { Layer } from '../config/goal/schema.ts';
import { readLessons } from '../config/lessons.ts';
import { readLoopFile } from '../config/loop/loop-file.ts';
import { listLoopFiles } from '../config/paths.ts';
import { repositoryListName } from '../core/git/repository-id.ts';
import type { Tuning, Variant } from '../core/journal/experiment.ts';
import { lessonsOfLoop, lessonsThatApply } from '../core/learning/lesson.ts';
import { ladderOf } from '../core/limits/roles.ts';
import type { ExperimentOptions } from '../core/loops/loop.ts';
import { describeChange, MIN_CASES } from '../core/run/kinds/experiment/change.ts';
import { countFailureModes, splitRuns } from '../core/run/kinds/experiment/split.ts';
import { tooFewTrials } from '../core/run/kinds/experiment/warnings.ts';
import { InputError } from '../core/shared/errors.ts';
import { formatList, oneLine } from '../core/shared/text.ts';
import { count } from '../core/shared/units.ts';
import type { Host } from '../runs/host.ts';
import type { PreparedRun } from '../runs/lifecycle/prepare-run.ts';
import { listRuns, readRun } from '../runs/queries/runs.ts';
import type { CheckoutLocation } from '../workspace/git/checkout.ts';
import { readCaseSet } from './cases.ts';
import { DEFAULT_REPEATS, prepareEval } from './eval.ts';
import { latestSummaries, readSummary } from './summaries.ts';

const RUNS_READ = 200;
const MAX_TRIED = 5;

/** There is nothing to tune yet. A loop then skips its fire, and does not count a failure. */
export class NothingToTune extends InputError {}

function readTarget({ checkout }: CheckoutLocation, loop: string | undefined): { file: string; keys: Layer } {
  const config = readConfig(checkout, checkout);
  if (loop === undefined)
    return {
      file: path.relative(checkout, config.file ?? path.join(checkout, '.pawl/config.yaml')),
      keys: config.layer,
    };
  const files = listLoopFiles(checkout);
  const file = files.get(loop);
  if (!file) {
    const known = files.size > 0 ? ` Those here are ${formatList([...files.keys()], 10)}.` : '';
    throw new InputError(`There is no loop file "${oneLine(loop, 80)}" to tune.${known}`);
  }
  const shown = path.relative(checkout, file);
  return { file: shown, keys: readLoopFile(loop, file, shown, config).keys };
}

async function triedBefore(host: Host, place: CheckoutLocation, file: string): Promise<string[]> {
  return (await listRuns(host, { repository: repositoryListName(place), limit: RUNS_READ }))
    .filter(({ experiment }) => experiment?.file === file)
    .flatMap(({ experiment: { change, offered } = {}, outcome, opinion }) =>
      change && outcome === 'reported' && (!offered || opinion === 'rejected') ? describeChange(change) : [],
    )
    .slice(0, MAX_TRIED);
}

export async function prepareTuning(
  host: Host,
  place: CheckoutLocation,
  own: Layer,
  wanted: ExperimentOptions,
): Promise<PreparedRun> {
  const { loop, set, agents = [] } = wanted;
  const { file, keys } = readTarget(place, loop);
  for (const spec of agents) await loadAgent(spec);
  const summaries = await latestSummaries(
    host.store,
    { repository: repositoryListName(place) },
    RUNS_READ,
    // A run that was ended by a bad login, a stop or a missing program shows nothing about the configuration.
    (summary) =>
      summary.goal !== undefined &&
      summary.loop === loop &&
      summary.outcome !== 'agent-failed' &&
      (summary.outcome !== 'stopped' || summary.opinion === 'rejected'),
  );
  const saved = set === undefined ? undefined : await readCaseSet(host, place, set);
  const pool = saved ? await Promise.all(saved.map((id) => readSummary(host.store, id))) : summaries;
  const { cases, seen } = splitRuns(summaries, pool, wanted.cases ?? 8, randomUUID());
  const modes = countFailureModes(seen);
  const whose = loop ? `the loop ${loop}` : 'the goals of this checkout';
  if (cases.length < MIN_CASES) {
    const jobs = count(new Set([...summaries, ...pool].map(({ task }) => task)).size, 'job');
    const hint = loop ? '' : ' For a loop’s runs: pawl tune --loop NAME';
    throw new NothingToTune(
      `Tuning needs ${MIN_CASES} past jobs to judge by and another to learn from. There are ${jobs} for ${whose}.${hint}`,
    );
  }
  if (modes.length === 0)
    throw new NothingToTune(`Nothing has gone wrong in the recent runs of ${whose}, so there is nothing to tune.`);
  const hopeless = tooFewTrials(cases.length, wanted.repeats ?? DEFAULT_REPEATS);
  if (hopeless) throw new NothingToTune(hopeless);

  const latest = (await readRun(host, seen[0]?.id ?? '')).state.spec.goal;
  const lessons = keys.lessons === false ? [] : lessonsOfLoop(readLessons(place.checkout), loop);
  const { agent, repair, guidance = '', budget: { patience, turns = latest.budget.turns } = {} } = keys;
  const baseline: Variant = {
    label: 'as it is',
    agent,
    repair,
    guidance,
    lessons,
    ...(patience && { budget: { patience } }),
  };
  const unseen = lessons.filter(({ runs }) => runs.some((run) => cases.includes(run)));
  const tuning: Tuning = {
    file,
    loop,
    modes,
    agents,
    seen: seen.length,
    tried: await triedBefore(host, place, file),
    ...(keys.lessons === false && { lessonsOff: true }),
    present: {
      agent: agent ?? ladderOf(latest, 'build'),
      patience: patience ?? latest.budget.patience,
      turns,
      guidance,
      lessons: lessonsThatApply(
        lessons.filter((lesson) => !unseen.includes(lesson)),
        modes.map(({ signature }) => signature),
      ),
    },
  };
  const text = own.text ?? `Tune ${loop ? `the loop ${loop}` : 'the goals of this repository'}`;
  const proposer = own.reporter ?? own.agent ?? tuning.present.agent.slice(-1);
  return prepareEval(host, place, { ...own, text, agent: proposer }, wanted, { cases, baseline, tuning });
}
