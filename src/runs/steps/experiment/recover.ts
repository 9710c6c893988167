// A trial that a crash interrupted is run again from the start. What it had spent still counts.
import fs from 'node:fs';
import { addUsage, asSpend, NO_USAGE, type Usage, uncounted } from '../../../core/journal/agent.ts';
import { trialsLeft } from '../../../core/run/kinds/experiment/replay.ts';
import { Store } from '../../../store/store.ts';
import type { RunContext } from '../../context.ts';
import { withOwnership } from '../../driver/ownership.ts';
import { recoverSpend } from '../../driver/recover-spend.ts';
import type { Host } from '../../host.ts';
import { trialHome, trialName } from './trials.ts';

/**
 * After a crash: records the spend that is in the stores of unfinished trials, but not yet in the experiment's journal.
 */
export async function recoverTrials(context: RunContext): Promise<void> {
  const { journal, store, host } = context;
  const { id, experiment: findings } = journal.state;
  const { assignment } = journal.state.spec;
  if (!assignment?.experiment) return;
  const reports = (await store.entries(id)).filter((entry) => entry.type === 'spent');
  for (const slot of trialsLeft(assignment.experiment, findings.trials)) {
    const home = trialHome(context, slot);
    if (!fs.existsSync(home)) continue;
    const own = await Store.open(home);
    const { usage, since } = await spentIn({ store: own, env: host.env }).finally(() => own.close());
    const child = trialName(slot);
    const counted = reports
      .filter((report) => report.child === child && report.at >= since)
      .reduce((sum, report) => addUsage(sum, report.spend), NO_USAGE);
    const spend = uncounted(usage, counted);
    if (spend) journal.emit({ type: 'spent', spend, child });
  }
}

/** The spend of all calls in a trial's store, and when its first run began. */
async function spentIn(host: Host): Promise<{ usage: Usage; since: number }> {
  let usage = NO_USAGE;
  let since = Number.POSITIVE_INFINITY;
  for (const { result } of await host.store.list({ children: true })) {
    const state = await withOwnership(host, result.id, async (journal) => {
      await recoverSpend(host.store, journal);
      return journal.state;
    });
    const { calls } = state.agents;
    const { createdAt } = state.time;
    usage = calls.reduce((sum, call) => addUsage(sum, asSpend(call.usage)), usage);
    since = Math.min(since, createdAt);
  }
  return { usage, since };
}
