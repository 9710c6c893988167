// The commands that only look.

import { once } from 'node:events';
import path from 'node:path';
import { listedAs } from '../../../core/git/repository-id.ts';
import { oneLine, plain } from '../../../core/shared/text.ts';
import { formatDuration } from '../../../core/shared/units.ts';
import { detailOf } from '../../../core/views/detail.ts';
import type { RunResult } from '../../../core/views/result.ts';
import { withHost } from '../../../runs/host.ts';
import { readLogs } from '../../../runs/queries/logs.ts';
import { listRuns, RUNS_IN_JSON, readRunToShow } from '../../../runs/queries/runs.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import type { Options } from '../../flags.ts';
import { countFlag } from '../../numbers.ts';
import { answer, printJson, type Style, styleFor } from '../../output.ts';
import { table } from '../../view/layout.ts';
import { itemsText, spendText, statusOf } from '../../view/phrases.ts';
import { storyLines } from '../../view/timeline.ts';

export async function runs(options: Options): Promise<void> {
  const limit = options.all ? undefined : (countFlag('--limit', options.limit) ?? (options.json ? RUNS_IN_JSON : 20));
  const loop = options.loop as string | undefined;
  const repository = options.here ? listedAs(await findCheckout(process.cwd(), process.env)) : undefined;
  const results = await withHost(process.env, (host) =>
    listRuns(host, { limit, repository, loop, children: Boolean(options.children) }),
  );
  answer(options, results, (style) => {
    if (results.length === 0)
      return ['No runs yet. Start one with: pawl goal "…" --check "…". Or watch one: pawl demo'];
    const header = ['ID', 'OUTCOME', 'TURNS', 'SPEND', 'AGE', 'REPOSITORY', 'GOAL'].map(style.dim);
    const more = results.length === limit ? [style.dim('For older ones: pawl runs --all')] : [];
    return [...table([header, ...results.map((result) => cellsOf(result, style))]), ...more];
  });
}

function cellsOf(result: RunResult, style: Style): string[] {
  const spend = spendText(result.usage);
  const age = formatDuration(Math.max(1000, Date.now() - Date.parse(result.startedAt))).replace(
    /(?<=[a-z])\d+[a-z]$|\.\d/,
    '',
  );
  const goalWidth = Math.max(20, (process.stdout.columns || 140) - 60);
  return [
    result.id,
    statusOf(result, style),
    String(result.turns),
    spend,
    age,
    oneLine(path.basename(result.repository), 16),
    oneLine(result.loop ? `${result.loop}: ${itemsText(result.items ?? [])}` : result.goal, goalWidth),
  ];
}

export async function show(id: string, options: Options): Promise<void> {
  const { state, result, entries } = await withHost(process.env, (host) => readRunToShow(host, id));
  answer(options, { ...result, ...detailOf(state) }, (style) => storyLines(entries, result, style));
}

export async function logs(id: string, options: Options): Promise<void> {
  const choice = {
    turn: countFlag('--turn', options.turn),
    prompts: Boolean(options.prompts),
    follow: Boolean(options.follow),
  };
  const style = styleFor(process.stdout);
  const all: { name: string; text: string }[] = [];
  await withHost(process.env, async (host) => {
    for await (const { name, text } of readLogs(host, id, choice)) {
      const fresh = all.at(-1)?.name !== name;
      if (fresh) all.push({ name, text: '' });
      if (options.json) (all.at(-1) as { text: string }).text += text;
      else if (!(await write(`${fresh ? `${style.bold(`── ${name} ──`)}\n` : ''}${plain(text)}`))) return;
    }
  });
  if (options.json) printJson({ id, logs: all });
  else if (all.length === 0)
    process.stderr.write(`Run ${id} has no such logs. Nothing was printed, or pawl gc removed them.\n`);
}

/** False once nobody is reading. */
async function write(text: string): Promise<boolean> {
  if (process.stdout.write(text)) return true;
  return (
    !process.stdout.errored &&
    once(process.stdout, 'drain').then(
      () => true,
      () => false,
    )
  );
}
