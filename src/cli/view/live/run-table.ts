// `pawl watch` on a terminal: a live table of runs, from which one can be opened.

import { emitKeypressEvents, type Key } from 'node:readline';
import { createLogUpdate } from 'log-update';
import type { Host } from '../../../runs/host.ts';
import { findRun } from '../../../runs/queries/runs.ts';
import type { WatchedRun } from '../../../runs/queries/watch.ts';
import { readWatchedRuns } from '../../../runs/queries/watch.ts';
import type { Style } from '../../output.ts';
import { styleFor } from '../../output.ts';
import { resultLines } from '../run/result.ts';
import { watchedRunLines } from '../runs.ts';
import { followRun } from './follow.ts';

const REFRESH_MS = 1000;
/** The header, the line of keys and the gaps. */
const OTHER_LINES = 5;
const KEYS = '↑↓ choose · Enter open · q quit. Quitting stops no run.';

type Action = 'up' | 'down' | 'open' | 'back' | 'quit';

const ACTIONS: Record<string, Action> = {
  up: 'up',
  k: 'up',
  down: 'down',
  j: 'down',
  return: 'open',
  enter: 'open',
  escape: 'back',
  q: 'back',
};

export async function showRunTable(host: Host, repository: string | undefined): Promise<void> {
  const style = styleFor(process.stdout);
  const draw = createLogUpdate(process.stdout);
  const keys = readKeys();
  let chosen: string | undefined;
  try {
    for (;;) {
      const runs = await readWatchedRuns(host, repository);
      const at = Math.max(
        0,
        runs.findIndex(({ result }) => result.id === chosen),
      );
      chosen = runs[at]?.result.id;
      draw(tableText(runs, at, style));
      const action = await keys.next(AbortSignal.timeout(REFRESH_MS));
      if (action === 'quit' || action === 'back') return;
      if (action === 'up' || action === 'down') chosen = runs[at + (action === 'up' ? -1 : 1)]?.result.id ?? chosen;
      if (action !== 'open' || !chosen) continue;
      draw.clear();
      if ((await openRun(host, chosen, keys, style)) === 'quit') return;
    }
  } finally {
    draw.done();
    keys.close();
  }
}

function tableText(runs: readonly WatchedRun[], at: number, style: Style): string {
  const room = Math.max(1, (process.stdout.rows || 24) - OTHER_LINES);
  const from = Math.max(0, at - room + 1);
  const lines = watchedRunLines(runs.slice(from, from + room), style);
  const marked = lines.map(
    (line, index) => `${runs.length > 0 && index === at - from + 1 ? style.cyan('›') : ' '} ${line}`,
  );
  const hidden = runs.length > room ? `${runs.length - room} more · ` : '';
  return [...marked, '', style.dim(`${hidden}${KEYS}`)].join('\n');
}

async function openRun(host: Host, id: string, keys: Keys, style: Style): Promise<Action> {
  const left = new AbortController();
  const leaving = (async (): Promise<Action> => {
    let action = await keys.next();
    while (action !== 'back' && action !== 'quit') action = await keys.next();
    left.abort();
    return action;
  })();
  process.stdout.write(`${style.dim('q goes back to the table.')}\n\n`);
  const state = await followRun(host, id, left.signal);
  const lines = left.signal.aborted
    ? []
    : [...resultLines(state, await findRun(host, id), style), '', style.dim('q goes back to the table.')];
  process.stdout.write(`${['', ...lines].join('\n')}\n`);
  return leaving;
}

interface Keys {
  /** Undefined if `signal` fires first. */
  next(signal?: AbortSignal): Promise<Action | undefined>;
  close(): void;
}

function readKeys(): Keys {
  const { stdin } = process;
  const pressed: Action[] = [];
  let wake = (): void => {};
  const press = (action: Action | undefined): void => {
    if (action) pressed.push(action);
    wake();
  };
  emitKeypressEvents(stdin);
  stdin.setRawMode(true);
  stdin.on('keypress', (_, { name = '', ctrl }: Key = {}) =>
    press(ctrl && /^[cd]$/.test(name) ? 'quit' : ACTIONS[name]),
  );
  stdin.on('end', () => press('quit'));
  return {
    async next(signal?: AbortSignal): Promise<Action | undefined> {
      if (pressed.length === 0)
        await new Promise<void>((resolve) => {
          wake = resolve;
          signal?.addEventListener('abort', () => resolve());
        });
      return pressed.shift();
    },
    close(): void {
      stdin.setRawMode(false);
      stdin.pause();
    },
  };
}
