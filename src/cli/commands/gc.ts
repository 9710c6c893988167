import { InputError } from '../../core/errors.ts';
import { count, oneLine } from '../../core/text.ts';
import { formatBytes, parseDuration } from '../../core/units.ts';
import { collectGarbage } from '../../runs/gc.ts';
import { withHost } from '../../runs/host.ts';
import type { Options } from '../flags.ts';
import { answer } from '../output.ts';

export async function gc(options: Options): Promise<void> {
  const olderThanMs = parseDuration(String(options.olderThan));
  if (olderThanMs === undefined)
    throw new InputError(
      `--older-than: expected a duration such as 14d or 0s, found "${oneLine(String(options.olderThan), 80)}".`,
    );
  const collected = await withHost(process.env, (host) =>
    collectGarbage(host, { olderThanMs, dryRun: Boolean(options.dryRun) }),
  );
  const { worktrees, logs, freedBytes, usedBytes, kept } = collected;
  const what = `${count(worktrees, 'idle worktree')} and the logs of ${count(logs, 'run')}`;
  answer(options, collected, (style) => [
    `${options.dryRun ? 'Would free' : 'Freed'} ${formatBytes(freedBytes)}: ${what}. That leaves ${formatBytes(usedBytes)} in use.`,
    'Every branch and checkpoint is kept.',
    ...kept
      .filter(({ interrupted }) => interrupted)
      .map(
        ({ id }) =>
          `The worktree of run ${id}, which was interrupted or taken over, is kept. To save its work and free it: ${style.cyan(`pawl stop ${id}`)}`,
      ),
  ]);
}
