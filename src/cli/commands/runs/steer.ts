// The commands that steer a run: `note`, `plan` and `takeover`.

import { spawnSync } from 'node:child_process';
import { stringify } from 'yaml';
import { parsePlanFile } from '../../../config/plan-file.ts';
import { isHeldByPerson } from '../../../core/journal/selectors.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { formatList, shellQuote, stripControlCharacters } from '../../../core/shared/text.ts';
import { planDetail } from '../../../core/views/detail.ts';
import { withHost } from '../../../runs/host.ts';
import { editPlan, noteRun, requirePerson } from '../../../runs/lifecycle/steer.ts';
import { commandFor, startTakeover } from '../../../runs/lifecycle/takeover.ts';
import { readRun } from '../../../runs/queries/runs.ts';
import type { TakeoverServices } from '../../../runs/services/takeover.ts';
import type { CommandOptions } from '../../flags.ts';
import { isTerminal, printOutput, styleFor } from '../../output.ts';
import { withEditedText } from '../../prompts/editor.ts';
import { planLines } from '../../view/run/subruns.ts';

const NOT_KEPT =
  'Edits outside the goal’s scope are kept in a separate commit. Edits to files that git ignores, or that set-up made, are not kept.';

export async function note(id: string, text: string, options: CommandOptions): Promise<void> {
  const reached = await withHost(process.env, async (host) => {
    await requirePerson(host, 'send this note');
    return noteRun(host, id, text);
  });
  printOutput(options, { id, reached }, () => [`The next turn of run ${id} gets the note.`]);
}

export async function plan(id: string, options: CommandOptions): Promise<void> {
  const state = await withHost(process.env, async (host) => {
    const { state: before } = await readRun(host, id);
    if (!before.spec.goal.plan) throw new InputError(`Run ${id} has no plan. A goal gets one with --plan.`);
    if (!options.edit && !options.set) return before;
    const yaml = stringify(before.subruns.plan ?? { features: [] }, { lineWidth: 0 });
    const text = `# A feature whose title or check you change is worked on again.\n${yaml}`;
    return withEditedText(options, `plan-${id}.yaml`, text, (written) => editPlan(host, id, parsePlanFile(written)));
  });
  printOutput(options, { id, features: [], ...planDetail(state) }, (style) => planLines(state, style));
}

function describeServices({ variables, paths, failure }: TakeoverServices): string {
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${shellQuote(value)}`);
  const lines = [
    failure ?? 'The services are up until you hand the run back.',
    assignments.length > 0 && `Their variables: ${assignments.join(' ')}`,
    paths.length > 0 && `What is written in these paths of theirs is not kept: ${formatList(paths, 20)}`,
  ];
  return stripControlCharacters(lines.filter(Boolean).join('\n'));
}

export async function takeover(id: string, options: CommandOptions): Promise<void> {
  const handover = await withHost(process.env, (host) => startTakeover(host, id));
  const { worktree, env, services } = handover;
  const resumeHint = `To hand it back, and have your work checked: ${styleFor(process.stdout).cyan(`pawl resume ${id}`)}`;
  const intro = `Run ${id} is paused, and its worktree is yours: ${stripControlCharacters(worktree)}\n${NOT_KEPT}${services ? `\n${describeServices(services)}` : ''}`;
  if (options.json || !process.stdin.isTTY || !isTerminal(process.stdout))
    return printOutput(options, { id, worktree, notKept: NOT_KEPT, services }, () => [
      ...intro.split('\n'),
      resumeHint,
    ]);
  const [program, ...args] = await commandFor(handover, Boolean(options.shell));
  process.stdout.write(
    `${intro}\nOpening ${stripControlCharacters(program)} there, unconfined. What it spends is not counted.\n`,
  );
  // Ctrl-C is for the program in the foreground.
  process.on('SIGINT', () => {});
  spawnSync(program, args, {
    cwd: worktree,
    env: { ...env, PWD: worktree },
    stdio: 'inherit',
  });
  const { state } = await withHost(process.env, (host) => readRun(host, id));
  const alreadyResumed = `Run ${id} was handed back while this was open. What you did there after that is no part of it.`;
  process.stdout.write(`${isHeldByPerson(state) ? resumeHint : alreadyResumed}\n`);
}
