// The commands that replay past runs.

import { tuneSchema } from '../../../config/loop/experiment.ts';
import { readVariant } from '../../../config/loop/variant.ts';
import { validateAs, validateGoal } from '../../../config/parse/validate.ts';
import type { ExperimentOptions } from '../../../core/loops/loop.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { formatList, oneLine } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import { DEFAULT_SET, dropCases, listCases, readCaseSet, saveCases } from '../../../learning/cases.ts';
import { prepareEval } from '../../../learning/eval.ts';
import { prepareTuning } from '../../../learning/tuning.ts';
import { type Host, withHost } from '../../../runs/host.ts';
import { findPlace } from '../../../runs/lifecycle/prepare-run.ts';
import { launch } from '../../../runs/lifecycle/start.ts';
import { requirePerson } from '../../../runs/lifecycle/steer.ts';
import type { CheckoutLocation } from '../../../workspace/git/checkout.ts';
import { type CommandOptions, locateByFlag, readGoalFlags } from '../../flags.ts';
import { printOutput } from '../../output.ts';
import { table } from '../../view/layout.ts';
import { watchRun } from '../../watch.ts';

async function withPlace<T>(work: (host: Host, place: CheckoutLocation) => Promise<T>): Promise<T> {
  const place = await findPlace(process.cwd(), process.env);
  return withHost(process.env, (host) => work(host, place));
}

function parseSettings({ loop, set, cases, repeats, concurrency, try: agents }: CommandOptions): ExperimentOptions {
  const given = { loop, set, cases, repeats, concurrency, agents };
  return validateAs(tuneSchema, given, ([key]) => (key === 'agents' ? '--try' : `--${String(key)}`));
}

export async function save(ids: string[], options: CommandOptions): Promise<void> {
  const { set = DEFAULT_SET } = parseSettings(options);
  const saved = await withHost(process.env, (host) => saveCases(host, ids, set));
  const replay = `pawl eval run${set === DEFAULT_SET ? '' : ` --set ${set}`} --agent SPEC`;
  printOutput(options, { saved }, (style) => [
    `Saved ${formatList(saved.map(({ run }) => run))} in the set ${set}. To replay it against another agent: ${style.cyan(replay)}`,
  ]);
}

export async function remove(ids: string[], options: CommandOptions): Promise<void> {
  const removed = await withPlace((host, place) => dropCases(host, place, ids, parseSettings(options).set));
  printOutput(options, { removed }, () => [`Removed ${count(removed.length, 'case')}. The runs are kept.`]);
}

export async function list(options: CommandOptions): Promise<void> {
  const cases = await withPlace((host, place) => listCases(host, place, parseSettings(options).set));
  printOutput(options, cases, (style) => {
    if (cases.length === 0)
      return [`No case is saved here. To save a past run as one: ${style.cyan('pawl eval save ID')}`];
    const rows = cases.map(({ set, run, base, outcome, goal }) => [
      set,
      run,
      base.slice(0, 8),
      outcome ?? '',
      oneLine(goal, 80),
    ]);
    return table([['SET', 'RUN', 'BASE', 'ENDED', 'GOAL'].map(style.dim), ...rows]);
  });
}

export async function run(options: CommandOptions): Promise<void> {
  const settings = parseSettings(options);
  const input = readGoalFlags(options);
  const { agent, repair, guidance, skills, context, sandbox } = input;
  // Turns and patience are part of the candidate. The rest of the budget limits the eval as a whole.
  const { turns, patience, ...budget } = input.budget ?? {};
  const runSettings = validateGoal({ budget, sandbox }, locateByFlag);
  await watchRun(options, (watcher) =>
    withPlace(async (host, place) => {
      await requirePerson(host, 'start an eval');
      const where = { cwd: process.cwd(), checkout: place.checkout, home: process.env.HOME };
      const given = { agent, repair, guidance, skills, context, lessons: options.lessons, budget: { turns, patience } };
      const baseline = readVariant({ file: options.baseline as string, locate: locateByFlag }, where) ?? {
        label: 'as saved',
      };
      const candidate = readVariant({ file: options.candidate as string, given, locate: locateByFlag }, where);
      const cases = await readCaseSet(host, place, settings.set);
      if (!candidate)
        throw new InputError(
          'An eval compares two configurations. Say what differs in the second, as with --agent codex or --candidate FILE.',
        );
      const text = `Evaluate ${oneLine(candidate.label, 100)} against ${baseline.label} on the set ${settings.set ?? DEFAULT_SET}`;
      const prepared = await prepareEval(host, place, { ...runSettings, text }, settings, {
        cases,
        baseline,
        candidate,
      });
      return launch(host, prepared, watcher);
    }),
  );
}

export async function tune(text: string | undefined, options: CommandOptions): Promise<void> {
  const settings = parseSettings(options);
  const runSettings = validateGoal({ ...readGoalFlags(options), text }, locateByFlag);
  await watchRun(options, (watcher) =>
    withPlace(async (host, place) => launch(host, await prepareTuning(host, place, runSettings, settings), watcher)),
  );
}
