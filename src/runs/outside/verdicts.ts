// Remembers which run has judged a change, so that no tree is judged twice.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import type { Snapshot } from '../../core/journal/checkpoint.ts';
import type { Outcome } from '../../core/journal/ending.ts';
import type { RunState } from '../../core/journal/state.ts';
import { readCache, writeCache } from '../../store/tables/cache.ts';
import { filesToCarry } from '../../workspace/git/checkout.ts';
import type { Host, Watcher } from '../host.ts';
import type { PreparedRun } from '../lifecycle/prepare-run.ts';
import { readRun } from '../queries/runs.ts';
import { isActive, waitForRuns } from '../queries/wait.ts';

/** Other endings say more about the machine or the moment than about the change. */
const VERDICTS: readonly (Outcome | null)[] = ['met', 'failed', 'needs-human'];
/** An install changes the time of at least one of these. */
const INSTALL_MARKS = [
  'node_modules',
  'node_modules/.package-lock.json',
  'node_modules/.modules.yaml',
  'vendor',
  '.venv/bin',
];

/** Everything that a verdict depends on, as far as pawl knows it. A file that git does not hold counts by its time. */
export async function verdictKey({ goal, origin, order, repository }: PreparedRun, work: Snapshot): Promise<string> {
  const { checkout, folder, tree, hidden, holdoutPaths = [], localFiles } = origin;
  const installs = INSTALL_MARKS.flatMap((mark) => [mark, path.join(folder, mark)]);
  const files = [
    ...hidden,
    ...holdoutPaths,
    ...installs,
    ...(localFiles?.large ?? []),
    ...(await filesToCarry(repository)),
  ];
  const times = files.map((file) => [file, timeOf(path.resolve(checkout, file))]);
  const facts = [manifest.version, checkout, folder, tree, work.tree, goal, order, times];
  return `check ${createHash('sha256').update(JSON.stringify(facts)).digest('hex')}`;
}

function timeOf(file: string): number | undefined {
  return fs.existsSync(file) ? fs.statSync(file).mtimeMs : undefined;
}

/** A failure costs only a second judgement. */
export function rememberVerdict({ store }: Host, key: string, id: string): Promise<void> {
  return store.withRetry((db) => writeCache(db, key, id)).catch(() => {});
}

/** Waits for the run if it is still at work. */
export async function findVerdict(host: Host, key: string, watcher: Watcher): Promise<RunState | undefined> {
  const id = await host.store.withRetry((db) => readCache<string>(db, key));
  const stored = id ? await host.store.find(id) : undefined;
  if (!id || !stored) return undefined;
  if (isActive(stored)) watcher.onWait?.(`Run ${id} is judging this very change.`);
  const [result] = await waitForRuns(host, [id], watcher.signal);
  const isSilent = result?.approval?.doubts.some(({ kind }) => kind === 'verifier');
  return result && VERDICTS.includes(result.outcome) && !isSilent ? (await readRun(host, id)).state : undefined;
}
