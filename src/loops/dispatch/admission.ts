// Reading what `admit` decides by.
import { holds, type Situation } from '../../core/loops/admission.ts';
import { dailyFor, dayOf } from '../../core/loops/daily-budget.ts';
import type { Loop } from '../../core/loops/loop.ts';
import type { Db } from '../../store/schema.ts';
import { liveClaims } from '../../store/tables/claims.ts';
import { lastAccountsOf, runsWith, spentOn } from '../../store/tables/loop-runs.ts';
import { readLoop, readSwitch } from '../../store/tables/loops.ts';
import { keyOf, type Project } from '../project.ts';

/** The runs in `supersedes` are about to stop waiting. */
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

/** The loop with the caps that hold for it now. Asking the CLIs who pays takes too long, so it goes by its latest run. */
export async function withCaps(db: Db, project: Project, loop: Loop): Promise<Loop> {
  if (!loop.costByDefault) return loop;
  return { ...loop, daily: dailyFor(loop, await lastAccountsOf(db, keyOf(project, loop.name))) };
}

export async function holdersOf(db: Db, project: Project, loop: Loop): Promise<Situation['holders']> {
  const holders: Situation['holders'] = [];
  for (const other of project.catalog.all.flatMap(({ definition }) =>
    definition && holds(definition.loop, loop) ? definition.loop : [],
  )) {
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
