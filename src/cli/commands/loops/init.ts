import path from 'node:path';
import {
  DEFAULT_PATTERN,
  findPatternWithCompanions,
  type PatternSettings,
  readAllPatterns,
} from '../../../config/loop/patterns.ts';
import { InputError } from '../../../core/shared/errors.ts';
import { formatList, oneLine, stripControlCharacters } from '../../../core/shared/text.ts';
import { count } from '../../../core/shared/units.ts';
import {
  buildLoopFiles,
  type DetectedSettings,
  detectSettings,
  type Preview,
  preview,
  requireBranch,
} from '../../../loops/init.ts';
import { type Project, withProject } from '../../../loops/project.ts';
import { buildService, SERVICES } from '../../../loops/service/service.ts';
import { writeNewFiles } from '../../../workspace/files.ts';
import type { CommandOptions } from '../../flags.ts';
import { isTerminal, printOutput, type Style } from '../../output.ts';
import { row, table } from '../../view/layout.ts';

const ITEMS_SHOWN = 10;

export async function init(pattern: string | undefined, options: CommandOptions): Promise<void> {
  if (options.list) {
    const patterns = readAllPatterns().map(({ name, description }) => ({ name, description }));
    return printOutput(options, patterns, () => patterns.map(({ name, description }) => row(name, description, 20)));
  }
  if (pattern && options.pattern && pattern !== options.pattern)
    throw new InputError(
      `Give one pattern: the argument is "${oneLine(pattern, 80)}", and --pattern is "${oneLine(String(options.pattern), 80)}".`,
    );
  const name = pattern ?? (options.pattern as string | undefined);
  if (name && options.service)
    throw new InputError('Give a pattern or --service, and run pawl init again for the other.');
  await withProject(process.cwd(), process.env, {}, (project) =>
    options.service ? addService(project, options) : addLoop(project, name, options),
  );
}

/**
 * Only these three flags belong to certain patterns. The other flags describe the project, and apply to every pattern.
 */
function rejectUnusedFlags(options: CommandOptions, what: string, takes: readonly (keyof PatternSettings)[]): void {
  const unused = (['url', 'contains', 'slack'] as const).find(
    (key) => options[key] !== undefined && !takes.includes(key),
  );
  if (!unused) return;
  const patternsWithFlag = readAllPatterns().filter((each) => each.takes.includes(unused));
  throw new InputError(
    `--${unused} is for ${formatList(patternsWithFlag.map(({ name }) => name))}, and ${what} has no use for it.`,
  );
}

async function addService(project: Project, options: CommandOptions): Promise<void> {
  rejectUnusedFlags(options, '--service', []);
  const kind = SERVICES.find((name) => name === options.service);
  if (!kind)
    throw new InputError(
      `--service: expected ${SERVICES.join(' or ')}, found "${oneLine(String(options.service), 80)}".`,
    );
  const service = await buildService(project, kind, [process.execPath, process.argv[1] ?? '']);
  if (!options.print) writeNewFiles([service], Boolean(options.force));
  printOutput(options, { ...service, written: !options.print }, () =>
    options.print
      ? [service.text.trimEnd()]
      : [`Wrote ${stripControlCharacters(service.file)}.`, '', ...service.next.map(stripControlCharacters)],
  );
}

async function addLoop(project: Project, wanted: string | undefined, options: CommandOptions): Promise<void> {
  const isInteractive = !wanted && !options.yes && !options.json && process.stdin.isTTY && isTerminal(process.stderr);
  const questions = isInteractive ? await import('../../prompts/init-questions.ts') : undefined;
  const name = wanted ?? (await questions?.askPattern()) ?? DEFAULT_PATTERN;
  const patterns = findPatternWithCompanions(name);
  const found = await detectSettings(project);
  const takes = patterns.flatMap((each) => each.takes);
  rejectUnusedFlags(options, name, takes);
  const { check, agent, branch, url, contains, slack } = options as PatternSettings;
  if (branch !== undefined) await requireBranch(project, branch);
  const fromFlags = {
    check,
    agent,
    branch,
    url,
    contains,
    slack,
    sandbox: options.sandbox === false ? false : undefined,
  };
  const given = (await questions?.askPatternSettings(takes, fromFlags, found)) ?? fromFlags;
  const fitting: PatternSettings = {
    ...given,
    check: given.check ?? found.check,
    agent: given.agent ?? found.agents[0],
    branch: given.branch ?? found.branch,
    sandbox: given.sandbox ?? (found.noSandbox ? undefined : true),
  };
  const files = await buildLoopFiles(project, patterns, { ...fitting, pinsBranch: branch !== undefined });
  if (options.print) return printOutput(options, { loop: name, files }, () => files.map(({ text }) => text.trimEnd()));

  writeNewFiles(files, Boolean(options.force));
  const picked = await preview(project, name);
  const warnings = warningsFor(takes, fitting, found);
  const written = files.map(({ file }) => file);
  printOutput(options, { loop: name, files: written, settings: fitting, warnings, ...picked }, (style) => [
    row(
      style.dim('wrote'),
      stripControlCharacters(written.map((file) => path.relative(process.cwd(), file)).join('\n')),
    ),
    row(style.dim('does'), patterns[0]?.description ?? ''),
    row(style.dim('level'), 'report: it changes nothing and sends nothing until you raise it in its file'),
    ...(fitting.agent ? [row(style.dim('agent'), stripControlCharacters(fitting.agent))] : []),
    ...(takes.includes('check') && fitting.check
      ? [row(style.dim('check'), stripControlCharacters(fitting.check))]
      : []),
    ...warnings.map((warning) => row(style.yellow('note'), stripControlCharacters(warning))),
    ...previewLines(picked, style),
    '',
    ...table([
      [`  ${style.cyan(`pawl fire ${name}`)}`, style.dim('get a report now')],
      [`  ${style.cyan('pawl serve')}`, style.dim('keep it going')],
    ]),
  ]);
}

function warningsFor(
  takes: readonly (keyof PatternSettings)[],
  { agent, check, sandbox }: PatternSettings,
  { noSandbox }: DetectedSettings,
): string[] {
  const warnings: string[] = [];
  if (!agent) warnings.push('No agent is on PATH. pawl doctor says how to install one.');
  if (takes.includes('check') && !check) {
    warnings.push('pawl found no test command. The loop can report, and needs "checks" before it can do more.');
  }
  if (takes.includes('sandbox') && sandbox === undefined) {
    warnings.push(`${noSandbox} The loop can report, and needs "sandbox" before it can do more.`);
  }
  return warnings;
}

function previewLines({ items, skipped, why }: Preview, style: Style): string[] {
  if (why) return [row(style.dim('now'), `It would pick up nothing. ${stripControlCharacters(why)}`)];
  const lines = [
    ...items.map(({ id, title }) => `${oneLine(id, 40)}  ${oneLine(title, 100)}`),
    ...skipped.map(({ item, reason }) => style.dim(`${oneLine(item, 40)}  skipped: ${oneLine(reason, 200)}`)),
  ];
  const more = lines.length > ITEMS_SHOWN ? [`and ${lines.length - ITEMS_SHOWN} more`] : [];
  return [
    row(
      style.dim('now'),
      [`It would pick up ${count(items.length, 'item')}:`, ...lines.slice(0, ITEMS_SHOWN), ...more].join('\n'),
    ),
  ];
}
