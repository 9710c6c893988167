// The commands that show and control loops.

import { withLinesSince } from '../../../core/loops/history/memory.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { formatList, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import * as control from '../../../loops/control.ts';
import { recordResults } from '../../../loops/follow-up/record-result.ts';
import { type Project, toLoopKey, withProject } from '../../../loops/project.ts';
import { readLoopStatuses } from '../../../loops/status.ts';
import { type Host, withHost } from '../../../runs/host.ts';
import type { LoopKey } from '../../../store/tables/loop-runs.ts';
import { type CommandOptions, locateByFlag, readGoalFlags } from '../../flags.ts';
import { printOutput } from '../../output.ts';
import { withEditedText } from '../../prompts/editor.ts';
import { loopDetailLines, loopTableLines } from '../../view/loops.ts';

function withCurrentProject<T>(work: (project: Project) => Promise<T>): Promise<T> {
  return withProject(process.cwd(), process.env, {}, work);
}

/** Without a name, the command applies to every loop, and also works outside a repository. */
function forLoop<T>(name: string | undefined, work: (host: Host, key: LoopKey | undefined) => Promise<T>): Promise<T> {
  if (name === undefined) return withHost(process.env, (host) => work(host, undefined));
  return withCurrentProject((project) => work(project, toLoopKey(project, project.catalog.named(name).name)));
}

export async function loops(name: string | undefined, options: CommandOptions): Promise<void> {
  const statuses = await withCurrentProject((project) =>
    readLoopStatuses(project, name === undefined ? undefined : [project.catalog.named(name)]),
  );
  const named = name === undefined ? undefined : statuses[0];
  printOutput(options, named ?? statuses, (style) =>
    named ? loopDetailLines(named, style) : loopTableLines(statuses, style),
  );
  const broken = statuses.filter(({ state }) => state === 'broken');
  if (options.json)
    for (const { reason = '' } of broken) process.stderr.write(`pawl: ${stripControlCharacters(reason)}\n`);
  if (broken.length > 0) process.exitCode = 2;
}

export async function pause(name: string | undefined, options: CommandOptions): Promise<void> {
  const runs = await forLoop(name, (host, key) => control.pause(host, key, Boolean(options.stop)));
  const named = name === undefined ? '' : ` ${stripControlCharacters(name)}`;
  const value = { paused: true, loop: name ?? null, [options.stop ? 'stopped' : 'running']: runs };
  const runsText = `${count(runs.length, 'run')} (${formatList(runs)})`;
  printOutput(options, value, (style) => {
    const subject = name === undefined ? 'Every loop' : `The loop${named}`;
    const paused = `${subject} is paused, and starts nothing. To go on: ${style.cyan(`pawl unpause${named}`)}`;
    if (runs.length === 0) return [paused];
    if (options.stop) return [paused, `Stopped until then: ${runsText}.`];
    return [paused, `Still going: ${runsText}. To stop that too: ${style.cyan(`pawl pause${named} --stop`)}`];
  });
}

export async function unpause(name: string | undefined, options: CommandOptions): Promise<void> {
  const paused = await forLoop(name, control.unpause);
  const [status] =
    name === undefined
      ? []
      : await withCurrentProject((project) => readLoopStatuses(project, [project.catalog.named(name)]));
  printOutput(options, { paused, loop: name ?? null }, (style) => {
    if (paused) return [`Every loop is still paused. To go on: ${style.cyan('pawl unpause')}`];
    if (status && status.level !== status.writtenLevel)
      return [
        `The loop goes on at ${status.level}, to which it has dropped. To give it ${status.writtenLevel} back, run this again.`,
      ];
    if (status)
      return [
        `The loop ${stripControlCharacters(status.name)} goes on at ${status.level} from the next trigger, unless it has expired.`,
      ];
    return [
      'Loops go on from the next trigger, unless they have expired. A loop that was paused by name stays paused.',
    ];
  });
}

/** Names the argument or flag of `pawl every` that set a key, for error messages. */
function locateEveryKey([key, inner]: readonly PropertyKey[]): string {
  if (key === 'on') return 'the interval';
  if (key === 'source' || key === 'expires') return `--${key}`;
  if (key === 'daily') return `--daily-${String(inner)}`;
  return locateByFlag([key ?? '', inner ?? 0]);
}

export async function every(
  interval: string,
  [text, ...extraArguments]: string[],
  options: CommandOptions,
): Promise<void> {
  if (text === undefined || extraArguments.length > 0)
    throw new InputError(
      'Expected an interval and one text in quotes, as in: pawl every 30m "Tell me if the build is red"',
    );
  const source = options.source && { command: options.source };
  const daily = { tokens: options.dailyTokens, cost: options.dailyCost };
  const given = { ...readGoalFlags(options), text, source, daily, on: { every: interval }, expires: options.expires };
  const [status] = await withCurrentProject(async (project) => {
    const name = await control.addQuickLoop(project, options.name as string | undefined, given, locateEveryKey);
    return readLoopStatuses(project, [project.catalog.named(name)]);
  });
  printOutput(options, status, (style) => [
    ...(status ? loopDetailLines(status, style) : []),
    '',
    `It reports, and changes nothing. It fires while ${style.cyan('pawl serve')} runs here. To end it: ${style.cyan(`pawl cancel ${status?.name}`)}`,
  ]);
}

export async function cancel(name: string, options: CommandOptions): Promise<void> {
  const loop = await withCurrentProject((project) => control.cancelQuickLoop(project, name));
  printOutput(options, { cancelled: loop }, () => [`The loop ${loop} is gone. Its runs are kept.`]);
}

export async function memory(typed: string, options: CommandOptions): Promise<void> {
  const value = await withCurrentProject(async (project) => {
    const { name } = project.catalog.named(typed);
    await recordResults(project, project.id, {});
    const before = await control.changeMemory(project, name);
    const add = (text: string): string => (options.add === undefined ? text : `${options.add}\n${text}`);
    const replace = (written: string): Promise<string> =>
      control.changeMemory(project, name, (now) => add(withLinesSince(written, before, now)));
    if (options.set || options.edit)
      return { loop: name, memory: await withEditedText(options, `${name}-memory.md`, `${before}\n`, replace) };
    if (options.clear) return { loop: name, memory: await replace('') };
    return { loop: name, memory: options.add === undefined ? before : await control.changeMemory(project, name, add) };
  });
  printOutput(options, value, () => [stripControlCharacters(value.memory) || `The memory of ${value.loop} is empty.`]);
}
