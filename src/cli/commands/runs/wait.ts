// The commands that follow runs which other processes drive: `wait` and `watch`.

import { repositoryListName } from '../../../core/git/repository-id.ts';
import { exitCodeOf } from '../../../core/journal/ending.ts';
import { withHost } from '../../../runs/host.ts';
import { findRun } from '../../../runs/queries/runs.ts';
import { waitForRuns } from '../../../runs/queries/wait.ts';
import { readWatchedRuns } from '../../../runs/queries/watch.ts';
import { findCheckout } from '../../../workspace/git/checkout.ts';
import type { CommandOptions } from '../../flags.ts';
import { isTerminal, printOutput } from '../../output.ts';
import { followRun } from '../../view/live/follow.ts';
import { outcomeLine, watchedRunLines } from '../../view/runs.ts';
import { printRunResult } from '../../watch.ts';

export async function wait(ids: string[], options: CommandOptions): Promise<void> {
  const results = await withHost(process.env, (host) => waitForRuns(host, ids));
  printOutput(options, results, (style) => results.map((result) => outcomeLine(result, style)));
  process.exitCode = results.map(exitCodeOf).find((code) => code !== 0) ?? 0;
}

export function watch(id: string | undefined, options: CommandOptions): Promise<void> {
  return withHost(process.env, async (host) => {
    if (id !== undefined) return printRunResult(options, await followRun(host, id), await findRun(host, id));
    const repository = options.here ? repositoryListName(await findCheckout(process.cwd(), process.env)) : undefined;
    if (!options.json && process.stdin.isTTY && isTerminal(process.stdout))
      return (await import('../../view/live/run-table.ts')).showRunTable(host, repository);
    const rows = await readWatchedRuns(host, repository);
    printOutput(
      options,
      rows.map(({ result }) => result),
      (style) => watchedRunLines(rows, style),
    );
  });
}
