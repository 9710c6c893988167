// `pawl check`: the proof, on a change that pawl did not make.

import fs from 'node:fs';
import manifest from '../../../../package.json' with { type: 'json' };
import { exitCodeOf } from '../../../core/journal/ending.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { errorMessage, InputError } from '../../../core/shared/errors.ts';
import { oneLine } from '../../../core/shared/text.ts';
import { checkAsAnnotations } from '../../../core/views/check/annotations.ts';
import { checkAsMarkdown } from '../../../core/views/check/markdown.ts';
import { checkAsSarif } from '../../../core/views/check/sarif.ts';
import { buildRunDetail } from '../../../core/views/detail.ts';
import type { RunResult } from '../../../core/views/result.ts';
import { buildRunResult } from '../../../core/views/result.ts';
import { withHost } from '../../../runs/host.ts';
import type { CheckRequest } from '../../../runs/outside/check.ts';
import { checkChange } from '../../../runs/outside/check.ts';
import { parseCountFlag } from '../../count-flag.ts';
import type { CommandOptions } from '../../flags.ts';
import { locateByFlag, onlyText, readGoalFlags } from '../../flags.ts';
import type { Style } from '../../output.ts';
import { printOutput, styleFor } from '../../output.ts';
import { warningLine } from '../../view/live/progress.ts';
import { resultLines } from '../../view/run/result.ts';
import { proofLines } from '../../view/run/timeline.ts';
import { outcomeLine } from '../../view/runs.ts';
import { showProgress, watchRun } from '../../watch.ts';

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
    again: Boolean(options.again),
    willFix: Boolean(options.fix),
  };
  await withHost(process.env, async (host) => {
    const { state, isEarlier, fix } = await showProgress(options, (watcher) => checkChange(host, request, watcher));
    if (isEarlier) {
      const note = `Run ${state.id} has judged this very change, by the same rules. To judge it anew: --again`;
      process.stderr.write(`${warningLine(note, styleFor(process.stderr))}\n`);
    }
    const result = buildRunResult(state);
    if (fix && result.outcome === 'failed') {
      process.stderr.write(`${outcomeLine(result, styleFor(process.stderr))}\n\n`);
      await watchRun(options, fix);
      return;
    }
    addToSummary(options, checkAsMarkdown(state));
    if (format) process.stdout.write(format(state));
    else
      printOutput(options, { ...result, proof: buildRunDetail(state).proof }, (style) =>
        reportLines(state, result, style),
      );
    process.exitCode = exitCodeOf(result);
  });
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

function reportLines(state: RunState, result: RunResult, style: Style): string[] {
  return [...proofLines(state, style), '', ...resultLines(state, result, style, 30)];
}
