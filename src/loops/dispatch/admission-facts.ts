// Reads from the store the facts that `admit` needs.
import { type AdmissionFacts, holdsBack } from '../../core/loops/admission.ts';
import { dailyCapsFor, dayOf } from '../../core/loops/daily-budget.ts';
import type { Loop } from '../../core/loops/loop.ts';
import type { Db } from '../../store/schema.ts';
import { liveClaims } from '../../store/tables/claims.ts';
import { readLastAccounts, runsWithStatus, spentOn } from '../../store/tables/loop-runs.ts';
import { readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import { type Project, toLoopKey } from '../project.ts';

/** The runs in `supersedes` are about to be closed, so they do not count as waiting. */
export async function readSituation(
  db: Db,
  project: Project,
  loop: Loop,
  supersedes: readonly string[],
): Promise<AdmissionFacts> {
  const key = toLoopKey(project, loop.name);
  const now = Date.now();
  const waiting = (await runsWithStatus(db, project.id, ['waiting', 'proposed'])).filter(
    ({ run }) => !supersedes.includes(run),
  );
  return {
    now,
    project: project.id,
    all: await readPauseSwitch(db),
    holders: await readHolders(db, project, loop),
    state: (await readLoop(db, key)).state,
    live: await liveClaims(db, ['work', 'item', 'branch']),
    spent: await spentOn(db, key, dayOf(now, project.catalog.shared.timezone)),
    waiting: { loop: waiting.filter((run) => run.loop === loop.name).length, all: waiting.length },
  };
}

/** The loop with its current daily caps. These depend on who pays. Asking the CLIs is slow, so the latest run's accounts are used. */
export async function withCaps(db: Db, project: Project, loop: Loop): Promise<Loop> {
  if (!loop.costByDefault) return loop;
  return { ...loop, daily: dailyCapsFor(loop, await readLastAccounts(db, toLoopKey(project, loop.name))) };
}

export async function readHolders(db: Db, project: Project, loop: Loop): Promise<AdmissionFacts['holders']> {
  const holders: AdmissionFacts['holders'] = [];
  for (const { definition } of project.catalog.all) {
    const other = definition?.loop;
    if (!other || !holdsBack(other, loop)) continue;
    const unfinished = (await runsWithStatus(db, project.id, ['open', 'waiting', 'proposed'])).filter(
      (run) => run.loop === other.name,
    );
    holders.push({
      loop: other,
      state: (await readLoop(db, toLoopKey(project, other.name))).state,
      unfinished: unfinished.length,
    });
  }
  return holders;
}
