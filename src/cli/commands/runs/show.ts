// The commands that read runs and change nothing.

import { once } from 'node:events';
import path from 'node:path';
import { repositoryListName } from '../../../core/git/repository-id.ts';
import { oneLine, stripControlCharacters } from '../../../core/shared/text.ts';
import { buildRunDetail } from '../../../core/views/detail.ts';
import type { RunResult } from '../../../core/views/result.ts';
import { withHost } from '../../../runs/host.ts';
import { readLogs } from '../../../runs/queries/logs.ts';
import { listRuns, RUNS_IN_JSON, readRunToShow } from '../../../runs/queries/runs.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import { parseCountFlag } from '../../count-flag.ts';
import type { CommandOptions } from '../../flags.ts';
import { printJson, printOutput, type Style, styleFor } from '../../output.ts';
import { table } from '../../view/layout.ts';
import { spendText } from '../../view/phrases.ts';
import { timelineLines } from '../../view/run/timeline.ts';
import { ageText, runStatus, runTitle } from '../../view/runs.ts';

const RUNS_IN_TABLE = 20;

export async function runs(options: CommandOptions): Promise<void> {
  const defaultLimit = options.json ? RUNS_IN_JSON : RUNS_IN_TABLE;
  const limit = options.all ? undefined : (parseCountFlag('--limit', options.limit) ?? defaultLimit);
  const loop = options.loop as string | undefined;
  const repository = options.here ? repositoryListName(await findCheckout(process.cwd(), process.env)) : undefined;
  const results = await withHost(process.env, (host) =>
    listRuns(host, { limit, repository, loop, children: Boolean(options.children) }),
  );
  printOutput(options, results, (style) => {
    if (results.length === 0) return ['No runs yet. Start one with: pawl goal "…". Or watch one: pawl demo'];
    const header = ['ID', 'OUTCOME', 'TURNS', 'SPEND', 'AGE', 'REPOSITORY', 'GOAL'].map(style.dim);
    const more = results.length === limit ? [style.dim('For older ones: pawl runs --all')] : [];
    return [...table([header, ...results.map((result) => runCells(result, style))]), ...more];
  });
}

function runCells(result: RunResult, style: Style): string[] {
  const spend = spendText(result.usage);
  const goalWidth = Math.max(20, (process.stdout.columns || 140) - 60);
  return [
    result.id,
    runStatus(result, style),
    String(result.turns),
    spend,
    ageText(result.startedAt),
    oneLine(path.basename(result.repository), 16),
    oneLine(runTitle(result), goalWidth),
  ];
}

export async function show(id: string, options: CommandOptions): Promise<void> {
  const { state, result, entries } = await withHost(process.env, (host) => readRunToShow(host, id));
  printOutput(options, { ...result, ...buildRunDetail(state) }, (style) => timelineLines(entries, result, style));
}

export async function logs(id: string, options: CommandOptions): Promise<void> {
  const choice = {
    turn: parseCountFlag('--turn', options.turn),
    prompts: Boolean(options.prompts),
    follow: Boolean(options.follow),
  };
  const style = styleFor(process.stdout);
  const all: { name: string; text: string }[] = [];
  await withHost(process.env, async (host) => {
    for await (const { name, text } of readLogs(host, id, choice)) {
      let log = all.at(-1);
      let heading = '';
      if (log?.name !== name) {
        log = { name, text: '' };
        all.push(log);
        heading = `${style.bold(`── ${name} ──`)}\n`;
      }
      if (options.json) {
        log.text += text;
        continue;
      }
      const isOpen = await writeToStdout(`${heading}${stripControlCharacters(text)}`);
      if (!isOpen) return;
    }
  });
  if (options.json) printJson({ id, logs: all });
  else if (all.length === 0)
    process.stderr.write(`Run ${id} has no such logs. Nothing was printed, or pawl gc removed them.\n`);
}

/** Writes to stdout, and waits while its buffer is full. Returns false once the reader has closed the pipe. */
async function writeToStdout(text: string): Promise<boolean> {
  if (process.stdout.write(text)) return true;
  if (process.stdout.errored) return false;
  try {
    await once(process.stdout, 'drain');
    return true;
  } catch {
    return false;
  }
}
