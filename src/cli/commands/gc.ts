import { InputError } from '../../core/shared/errors.ts';
import { oneLine } from '../../core/shared/text.ts';
import { count, formatBytes, parseDuration } from '../../core/shared/units.ts';
import type { SharedGcResult } from '../../runs/backends/fleet/gc.ts';
import { collectGarbage } from '../../runs/gc.ts';
import { withHost } from '../../runs/host.ts';
import type { CommandOptions } from '../flags.ts';
import { printOutput, type Style } from '../output.ts';

const IDS_SHOWN = 10;

export async function gc(options: CommandOptions): Promise<void> {
  const olderThanMs = parseDuration(String(options.olderThan));
  if (olderThanMs === undefined)
    throw new InputError(
      `--older-than: expected a duration such as 14d or 0s, found "${oneLine(String(options.olderThan), 80)}".`,
    );
  const collected = await withHost(process.env, (host) =>
    collectGarbage(host, { olderThanMs, results: Boolean(options.results), dryRun: Boolean(options.dryRun) }),
  );
  const { worktrees, logs, branches, freedBytes, usedBytes, kept, fleet } = collected;
  const what = `${count(worktrees, 'idle worktree')} and the logs of ${count(logs, 'run')}`;
  printOutput(options, collected, (style) => [
    `${options.dryRun ? 'Would free' : 'Freed'} ${formatBytes(freedBytes)}: ${what}. That leaves ${formatBytes(usedBytes)} in use.`,
    `${options.dryRun ? 'Would remove' : 'Removed'} ${count(branches.length, 'branch', 'branches')} whose work has landed or been applied. Every other branch is kept.`,
    ...(fleet ? fleetLines(fleet, Boolean(options.dryRun), style) : []),
    ...kept
      .filter(({ interrupted }) => interrupted)
      .map(
        ({ id }) =>
          `The worktree of run ${id}, which was interrupted or taken over, is kept. To save its work and free it: ${style.cyan(`pawl stop ${id}`)}`,
      ),
  ]);
}

function fleetLines({ logs, refs, keptResults }: SharedGcResult, dryRun: boolean, style: Style): string[] {
  const removed = `${dryRun ? 'Would remove' : 'Removed'} the logs of ${count(logs, 'run')} from the database, and ${count(refs, 'checkpoint')} from origin.`;
  if (keptResults.length === 0) return [removed];
  const ids = keptResults.slice(0, IDS_SHOWN).join(', ') + (keptResults.length > IDS_SHOWN ? ', …' : '');
  return [
    removed,
    `Origin keeps ${count(keptResults.length, 'result')} that this checkout does not have (${ids}). To remove those too, add ${style.cyan('--results')}`,
  ];
}
