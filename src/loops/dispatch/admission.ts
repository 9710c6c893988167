// Reads from the store the facts that `admit` needs.
import { holds, type Situation } from '../../core/loops/admission.ts';
import { dailyFor, dayOf } from '../../core/loops/daily-budget.ts';
import type { Loop } from '../../core/loops/loop.ts';
import type { Db } from '../../store/schema.ts';
import { liveClaims } from '../../store/tables/claims.ts';
import { lastAccountsOf, runsWith, spentOn } from '../../store/tables/loop-runs.ts';
import { readLoop, readSwitch } from '../../store/tables/loops.ts';
import { keyOf, type Project } from '../project.ts';

/** The runs in `supersedes` are about to be closed, so they do not count as waiting. */
export async function situationOf(
  db: Db,
  project: Project,
  loop: Loop,
  supersedes: readonly string[],
): Promise<Situation> {
  const key = keyOf(project, loop.name);
  const now = Date.now();
  const waiting = (await runsWith(db, project.id, ['waiting', 'proposed'])).filter(
    ({ run }) => !supersedes.includes(run),
  );
  return {
    now,
    project: project.id,
    all: await readSwitch(db),
    holders: await holdersOf(db, project, loop),
    state: (await readLoop(db, key)).state,
    live: await liveClaims(db, ['work', 'item', 'branch']),
    spent: await spentOn(db, key, dayOf(now, project.catalog.shared.timezone)),
    waiting: { loop: waiting.filter((run) => run.loop === loop.name).length, all: waiting.length },
  };
}

/** The loop with its current daily caps. These depend on who pays. Asking the CLIs is slow, so the latest run's accounts are used. */
export async function withCaps(db: Db, project: Project, loop: Loop): Promise<Loop> {
  if (!loop.costByDefault) return loop;
  return { ...loop, daily: dailyFor(loop, await lastAccountsOf(db, keyOf(project, loop.name))) };
}

export async function holdersOf(db: Db, project: Project, loop: Loop): Promise<Situation['holders']> {
  const holders: Situation['holders'] = [];
  for (const { definition } of project.catalog.all) {
    const other = definition?.loop;
    if (!other || !holds(other, loop)) continue;
    const unfinished = (await runsWith(db, project.id, ['open', 'waiting', 'proposed'])).filter(
      (run) => run.loop === other.name,
    );
    holders.push({
      loop: other,
      state: (await readLoop(db, keyOf(project, other.name))).state,
      unfinished: unfinished.length,
    });
  }
  return holders;
}
