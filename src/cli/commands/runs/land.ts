// The commands that take a run's work to a branch: `land` and `pr`.

import { findFollowedPull } from '../../../core/forge/follow-pr.ts';
import { exitCodeOf } from '../../../core/journal/ending.ts';
import { landingResult } from '../../../core/landing/entries.ts';
import { buildRunResult } from '../../../core/views/result.ts';
import { recordResultOfRun } from '../../../loops/follow-up/result-of-run.ts';
import { withHost } from '../../../runs/host.ts';
import { openPullRequest } from '../../../runs/lifecycle/control.ts';
import { landRuns } from '../../../runs/lifecycle/land.ts';
import { detachAndPrint } from '../../detach.ts';
import type { CommandOptions } from '../../flags.ts';
import { printOutput } from '../../output.ts';
import { landingLines } from '../../view/run/landing.ts';
import { showProgress, watchRun } from '../../watch.ts';

export async function land(ids: string[], options: CommandOptions): Promise<void> {
  const request = { cwd: process.cwd(), ids, onto: options.onto as string | undefined, push: Boolean(options.push) };
  if (options.detach) return detachAndPrint(options, { kind: 'land', ...request });
  const state = await showProgress(options, (watcher) =>
    withHost(process.env, (host) => landRuns(host, request, watcher)),
  );
  const result = landingResult(state);
  printOutput(options, result, (style) => ['', ...landingLines(state, style)]);
  process.exitCode = exitCodeOf(buildRunResult(state));
}

export async function pr(id: string, options: CommandOptions): Promise<void> {
  const wish = { onto: options.onto as string | undefined, upstream: Boolean(options.upstream) };
  const state = await watchRun(options, (watcher) =>
    withHost(process.env, async (host) => recordResultOfRun(host, await openPullRequest(host, id, wish, watcher))),
  );
  if (!findFollowedPull(state)) process.exitCode ||= 1;
}
