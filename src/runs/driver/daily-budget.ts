import { endingOf } from '../../core/journal/selectors.ts';
import { dailyRefusal, dayOf } from '../../core/loops/daily-budget.ts';
import { spentOn } from '../../store/tables/loop-runs.ts';
import type { RunContext } from '../context.ts';

/** Whether a daily budget forbids a call, by what all runs have spent so far. If so, it emits `capped`. */
export async function isOverDailyBudget({ journal, store }: RunContext, wanted: 'call' | 'going-on'): Promise<boolean> {
  const { loop } = journal.state.spec.assignment ?? {};
  if (!loop) return false;
  await journal.flush();
  const day = dayOf(Date.now(), loop.timezone);
  const spent = await store.withRetry((db) => spentOn(db, { project: loop.project, loop: loop.name }, day));
  const reason = dailyRefusal(loop.name, loop.daily, spent, wanted);
  if (reason && !journal.state.agents.dailyCap && !endingOf(journal.state)) journal.emit({ type: 'capped', reason });
  return reason !== undefined;
}
