// Shows a run that another process drives: what it has done so far, and then what it does.

import { setTimeout as sleep } from 'node:timers/promises';
import type { RunState } from '../../../core/journal/state.ts';
import { apply, fold } from '../../../core/run/fold.ts';
import type { Host } from '../../../runs/host.ts';
import { lastOutput } from '../../../runs/queries/log-files.ts';
import { readRun } from '../../../runs/queries/runs.ts';
import { pullFiles } from '../../../runs/queries/shared-files.ts';
import { isActive } from '../../../runs/queries/wait.ts';
import { styleFor } from '../../output.ts';
import { headerLines } from '../run/goal.ts';
import { openDisplay } from './open-display.ts';
import { progressLines } from './progress.ts';

const POLL_MS = 200;

/** Returns when the run is no longer active, or `signal` fires. The run itself is not affected. */
export async function followRun(host: Host, id: string, signal?: AbortSignal): Promise<RunState> {
  const { store } = host;
  const { entries, state: latest } = await readRun(host, id);
  const style = styleFor(process.stderr);
  const display = await openDisplay(style);
  let state = fold(entries.slice(0, 1));
  let position = 1;
  display.print(headerLines(latest, style), state);
  try {
    for (let isLive = true; isLive && !signal?.aborted; await sleep(isLive ? POLL_MS : 0)) {
      const stored = await store.find(id);
      isLive = stored !== undefined && isActive(stored);
      for (const entry of await store.entries(id, position)) {
        state = apply(state, entry);
        position++;
        display.print(progressLines(entry, state, style), state);
      }
      await pullFiles(store, id);
      const working = state.subruns.children.filter(({ result }) => !result).map((child) => child.id);
      const line = lastOutput(store.home, [id, ...working])?.line;
      if (line) display.activity(line);
    }
  } finally {
    display.close();
  }
  return state;
}
