import { EXIT_CODES } from '../../../core/journal/ending.ts';
import { isTellingId } from '../../../core/loops/item.ts';
import { oneLine, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import { buildRunResult } from '../../../core/views/result.ts';
import { requireConfinement } from '../../../loops/dispatch/confinement.ts';
import { type FireResult, fireByHand, fireUntilEmpty } from '../../../loops/dispatch/fire.ts';
import { withProject } from '../../../loops/project.ts';
import { tick as tickLoops } from '../../../loops/triggers/tick.ts';
import type { CommandOptions } from '../../flags.ts';
import { logObserver, progressObserver } from '../../observe.ts';
import { printOutput, type Style } from '../../output.ts';
import { consentOnTerminal } from '../../prompts/consent.ts';
import { row } from '../../view/layout.ts';
import { resultLines } from '../../view/run/result.ts';
import { reportFailure, toErrorJson } from '../error.ts';

const SKIPS_SHOWN = 20;

export async function fire(name: string, options: CommandOptions): Promise<void> {
  const observer = progressObserver();
  const fired = await withProject(process.cwd(), process.env, observer, async (project) => {
    await requireConfinement(project, consentOnTerminal(options), name);
    return (options.untilEmpty ? fireUntilEmpty : fireByHand)(project, name);
  });
  const { runs, skipped, error } = fired;
  if (error !== undefined && runs.length === 0) throw error;
  const value = { runs: runs.map(buildRunResult), skipped, ...(error !== undefined && { error: toErrorJson(error) }) };
  printOutput(options, value, (style) => firedLines(fired, style));
  if (error !== undefined) reportFailure(error, false, false);
  if (observer.signal?.aborted) process.exitCode = EXIT_CODES.stopped;
}

function firedLines({ runs, skipped, handled }: FireResult, style: Style): string[] {
  if (runs.length + skipped.length === 0) {
    const why =
      handled > 0 ? `${count(handled, 'item is', 'items are')} listed, and handled already` : 'no item is listed';
    return [`Nothing to do: ${why}. No agent was called.`];
  }
  const skips = skipped.slice(0, SKIPS_SHOWN).map(({ item, reason }) => {
    const prefix = isTellingId(item) ? `${oneLine(item, 60)}: ` : '';
    return row(style.yellow('skipped'), `${prefix}${stripControlCharacters(reason)}`);
  });
  return [
    ...runs.flatMap((state) => ['', ...resultLines(state, buildRunResult(state), style)]),
    ...(runs.length > 0 && skips.length > 0 ? [''] : []),
    ...skips,
    ...(skipped.length > skips.length ? [row('', `and ${skipped.length - skips.length} more`)] : []),
  ];
}

/** An error in one loop does not stop the others. It shows in the exit code. */
export async function tick(options: CommandOptions): Promise<void> {
  const observer = logObserver();
  const [broken, fired] = await withProject(process.cwd(), process.env, observer, async (project) => {
    await requireConfinement(project, consentOnTerminal(options));
    const invalid = project.catalog.all.filter(({ error }) => error !== undefined);
    for (const { name, error = '' } of invalid) observer.onNote?.(name, { kind: 'failed', text: error });
    return [invalid, await tickLoops(project)] as const;
  });
  const errors = [
    ...broken.map(({ name, error }) => ({ loop: name, kind: 'input', message: error })),
    ...fired.flatMap(({ loop, error }) => (error === undefined ? [] : { loop, ...toErrorJson(error) })),
  ];
  const runs = fired.flatMap((each) => each.runs.map(buildRunResult));
  const skipped = fired.flatMap(({ loop, skipped }) => skipped.map((skip) => ({ loop, ...skip })));
  // cron mails whatever is printed, so an idle tick prints nothing.
  if (options.json || process.stdout.isTTY) {
    printOutput(options, { fired: fired.map(({ loop }) => loop), runs, skipped, errors }, () => [
      fired.length === 0
        ? 'Nothing is due.'
        : `${count(fired.length, 'loop')} fired: ${count(runs.length, 'run')}, ${skipped.length} skipped.`,
    ]);
  }
  if (observer.signal.aborted) process.exitCode = EXIT_CODES.stopped;
  else if (errors.some(({ kind }) => kind === 'input')) process.exitCode = 2;
  else process.exitCode = errors.length > 0 ? 1 : 0;
}
