// `pawl check`: the proof, on a change that pawl did not make.

import fs from 'node:fs';
import manifest from '../../../../package.json' with { type: 'json' };
import { exitCodeOf } from '../../../core/journal/ending.ts';
import { bestOf, endingOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { isFinished } from '../../../core/run/command-conditions.ts';
import { errorMessage, InputError } from '../../../core/shared/errors.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { checkAsAnnotations } from '../../../core/views/check/annotations.ts';
import { checkAsMarkdown } from '../../../core/views/check/markdown.ts';
import { checkAsSarif } from '../../../core/views/check/sarif.ts';
import { buildRunDetail } from '../../../core/views/detail.ts';
import { buildRunResult } from '../../../core/views/result.ts';
import { withHost } from '../../../runs/host.ts';
import type { CheckCase, CheckRequest } from '../../../runs/outside/check.ts';
import { checkChange, openCheckCase } from '../../../runs/outside/check.ts';
import { checkFixed, fixChange, requireFixable, whyNoFix } from '../../../runs/outside/fix.ts';
import { parseCountFlag } from '../../count-flag.ts';
import type { CommandOptions } from '../../flags.ts';
import { locateByFlag, onlyText, readGoalFlags } from '../../flags.ts';
import { printOutput, styleFor } from '../../output.ts';
import { warningLine } from '../../view/live/progress.ts';
import { resultLines } from '../../view/run/result.ts';
import { proofLines } from '../../view/run/timeline.ts';
import { outcomeLine } from '../../view/runs.ts';
import { printRunResult, showProgress } from '../../watch.ts';

const FORMATS: Record<string, (state: RunState) => string> = {
  markdown: checkAsMarkdown,
  sarif: (state) => `${JSON.stringify(checkAsSarif(state, manifest.version), null, 2)}\n`,
  annotations: checkAsAnnotations,
};

export async function check(words: string[], options: CommandOptions): Promise<void> {
  const text = onlyText(words);
  if (/^#?\d+$/.test(text ?? ''))
    throw new InputError(`The text is the change’s goal. For a pull request: --pr ${text?.replace('#', '')}`);
  const format = chooseFormat(options);
  // Nobody should wait for a proof, only to learn that its report cannot be written.
  addToSummary(options, '');
  const request: CheckRequest = {
    cwd: process.cwd(),
    file: options.file as string | undefined,
    given: { ...readGoalFlags(options), text },
    locate: locateByFlag,
    base: options.base as string | undefined,
    head: options.head as string | undefined,
    pr: parseCountFlag('--pr', (options.pr as string | undefined)?.replace(/^#/, '')),
    fork: Boolean(options.fork),
  };
  await withHost(process.env, async (host) => {
    const found = await openCheckCase(host, request);
    const { state, isEarlier } = await showProgress(options, async (watcher) => {
      if (options.fix) await requireFixable(found, watcher);
      return checkChange(found, watcher, Boolean(options.again));
    });
    if (isEarlier)
      printNote(`Run ${state.id} has judged this very change, by the same rules. To judge it anew: --again`);
    if (options.fix && endingOf(state)?.outcome === 'failed') return fix(found, state, options);
    addToSummary(options, checkAsMarkdown(state));
    if (!format) return printCheck(options, state);
    process.stdout.write(format(state));
    process.exitCode = exitCodeOf(buildRunResult(state));
  });
}

async function fix(found: CheckCase, failed: RunState, options: CommandOptions): Promise<void> {
  const obstacle = whyNoFix(failed);
  if (obstacle) {
    printNote(`No fix is tried. ${obstacle}`);
    return printCheck(options, failed);
  }
  const style = styleFor(process.stderr);
  process.stderr.write(`${outcomeLine(buildRunResult(failed), style)}\n\n`);
  const run = await showProgress(options, (watcher) => fixChange(found, failed, watcher));
  if (!isFinished(run)) {
    printNote(`Run ${run.id} judges only its fix. Once you have taken that, check the change again.`);
    return printRunResult(options, run);
  }
  if (bestOf(run).changes.length === 0) {
    printNote(`Run ${run.id} found nothing to fix.`);
    return printCheck(options, failed);
  }
  process.stderr.write('\n');
  const { state } = await showProgress(options, (watcher) => checkFixed(found, run, watcher));
  if (isFinished(state)) return printRunResult(options, run);
  printNote(
    `Run ${run.id} has a fix, but the change as a whole is not met with it. To read the fix: pawl diff ${run.id}`,
  );
  printCheck(options, state);
}

function printNote(text: string): void {
  process.stderr.write(`${warningLine(text, styleFor(process.stderr))}\n`);
}

function printCheck(options: CommandOptions, state: RunState): void {
  const result = buildRunResult(state);
  printOutput(options, { ...result, proof: buildRunDetail(state).proof }, (style) => [
    ...proofLines(state, style),
    '',
    ...resultLines(state, result, style, 30),
  ]);
  process.exitCode = exitCodeOf(result);
}

function chooseFormat({ format, json, fix, summary }: CommandOptions): ((state: RunState) => string) | undefined {
  if (fix && (format || summary))
    throw new InputError('--fix prints a goal’s result, so it cannot go with --format or --summary.');
  if (format === undefined) return undefined;
  if (json) throw new InputError('Give --json or --format, and not both.');
  if (Object.hasOwn(FORMATS, String(format))) return FORMATS[String(format)];
  throw new InputError(
    `--format: expected ${Object.keys(FORMATS).join(', ')}, and found "${oneLine(String(format), 40)}". For JSON, use --json.`,
  );
}

function addToSummary({ summary }: CommandOptions, text: string): void {
  try {
    if (typeof summary === 'string') fs.appendFileSync(summary, text);
  } catch (error) {
    throw new InputError(`--summary: ${errorMessage(error)}`);
  }
}
