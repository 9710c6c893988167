// Records how a loop's runs ended: in the loop's memory, in its trust, and by a notice. This happens once for each
// ending, in whichever process gets there first, so a crash only delays it.

import { endingOf } from '../../core/journal/selectors.ts';
import type { RunState } from '../../core/journal/state.ts';
import { dayOf } from '../../core/loops/daily-budget.ts';
import { addRunToMemory } from '../../core/loops/history/memory.ts';
import { channelOf, endingNotice } from '../../core/loops/history/notice.ts';
import { lowerTrust } from '../../core/loops/history/trust.ts';
import type { Host } from '../../runs/host.ts';
import { readRun } from '../../runs/queries/runs.ts';
import type { Db } from '../../store/schema.ts';
import { releaseClaimsOf } from '../../store/tables/claims.ts';
import { markSettled, readTrustResults, unsettledRuns } from '../../store/tables/loop-runs.ts';
import { addNotes, readLoop, writeLoop } from '../../store/tables/loops.ts';
import { addNotice } from '../../store/tables/notices.ts';
import type { Observer } from '../project.ts';
import { queueLoopNotice, sendNotices } from './notify.ts';

export async function recordResults(host: Host, project: string, observer: Observer): Promise<void> {
  for (const { run, loop } of await host.store.withRetry((db) => unsettledRuns(db, project))) {
    const { state } = await readRun(host, run);
    const text = await host.store.lockedTransaction(
      async (db) => (await markSettled(db, run, state.time.updatedAt)) && recordEnding(db, state),
    );
    if (text) observer.onNote?.(loop, { kind: 'trust', text });
  }
  await sendNotices(host, project, observer);
}

/** Returns a message if the ending has paused the loop or lowered its level. */
async function recordEnding(db: Db, run: RunState): Promise<string | undefined> {
  const { assignment } = run.spec;
  const ending = endingOf(run);
  if (!assignment?.loop || !ending || ending.cause === 'shutdown') return undefined;
  if (run.spec.fleet) await releaseClaimsOf(db, run.id);
  const key = { project: assignment.loop.project, loop: assignment.loop.name };
  const channel = channelOf(assignment.permits, assignment.level);
  const { state, memory } = await readLoop(db, key);
  const notice = endingNotice(run);
  if (channel && notice) await addNotice(db, key, { channel, notice });

  const lockedOut =
    ending.cause === 'login' && !state.paused && `The loop was paused. ${ending.reason.replace(/\.?$/, '.')}`;
  const change = lockedOut
    ? { state: { ...state, paused: lockedOut }, text: lockedOut }
    : lowerTrust({ level: assignment.loop.written }, state, await readTrustResults(db, key), Date.now());
  await writeLoop(db, key, { memory: addRunToMemory(memory, run), state: change?.state });
  if (!change) return undefined;
  await addNotes(db, key, [{ kind: 'trust', text: change.text }]);
  // Every loop that uses a bad login fails separately. They share this topic, so that only one notice is sent.
  const login = `login-${Object.values(run.spec.accounts)[0]?.id}-${dayOf(Date.now(), assignment.loop.timezone)}`;
  await queueLoopNotice(db, key, channel, lockedOut ? login : `trust-${run.id}-${run.time.updatedAt}`, change.text);
  return change.text;
}
