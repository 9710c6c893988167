// Recovers spend that an agent reported and that a killed pawl never stored. During a call, the run's folder has a copy
// of the agent's reports. The next owner adds them up and records only what the journal lacks, so nothing counts twice.
import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent, SpendTrail } from '../../agents/adapter.ts';
import { loadAgent } from '../../agents/load-agent.ts';
import { LINE_BYTES, parseLine } from '../../agents/shared/json-line.ts';
import { followLines } from '../../agents/shared/tail-file.ts';
import { addUsage, NO_USAGE, type Usage, uncounted } from '../../core/journal/agent.ts';
import { awaitCopy, type OutputCopy } from '../../process/relay.ts';
import { runFolder } from '../../store/home.ts';
import type { Store } from '../../store/store.ts';
import type { Journal } from '../journal.ts';

/** The first line of a copy. */
interface Heading {
  /** The call's number in the run, from 1. */
  call: number;
  since: number;
  trail: SpendTrail;
}

function copyFile({ home }: Store, { state }: Journal): string {
  return path.join(runFolder(home, state.id), 'usage.jsonl');
}

/**
 * Calls `work` with the copy for the call that has just started. The copy is removed once its spend is in the store.
 */
export async function withUsageCopy<T>(
  store: Store,
  journal: Journal,
  trail: SpendTrail | undefined,
  work: (copy?: OutputCopy) => Promise<T>,
): Promise<T> {
  if (!trail) return work();
  const file = copyFile(store, journal);
  const heading: Heading = { call: journal.state.agents.calls.length, since: Date.now(), trail };
  fs.writeFileSync(file, `${JSON.stringify(heading)}\n`, { mode: 0o600 });
  const value = await work({ file, words: trail.words, lineBytes: LINE_BYTES });
  await journal.flush();
  fs.rmSync(file, { force: true });
  return value;
}

/**
 * A new owner must call this before it clears the former owner's temporary files, which may hold a CLI's own usage
 * record.
 */
export async function recoverSpend(store: Store, journal: Journal): Promise<void> {
  const file = copyFile(store, journal);
  if (!fs.existsSync(file)) return;
  const { calls } = journal.state.agents;
  const call = calls.at(-1);
  const heading = headingOf(file);
  // In a fleet, other workers may have made calls since.
  if (call && heading?.call === calls.length) {
    await awaitCopy(file);
    const model = (await lastModel(store, journal, heading.since)) ?? heading.trail.model;
    const whole = await usageIn(file, call.agent, { ...heading.trail, model }, heading.since);
    const spend = uncounted(whole, call.usage);
    if (spend) journal.emit({ type: 'spent', spend, model });
    await journal.flush();
  }
  fs.rmSync(file, { force: true });
}

function headingOf(file: string): Heading | undefined {
  const lines: unknown[] = [];
  const isWanted = (): boolean => lines.length === 0;
  followLines(file, LINE_BYTES, (line) => lines.push(parseLine(line).message), isWanted)();
  return lines[0] as Heading | undefined;
}

/** opencode names its model only on stderr, of which there is no copy. */
async function lastModel(store: Store, { state }: Journal, since: number): Promise<string | undefined> {
  const entries = await store.entries(state.id);
  const own = entries.filter((entry) => entry.type === 'spent').filter(({ at, child }) => at >= since && !child);
  return own.findLast(({ model }) => model)?.model;
}

async function usageIn(file: string, agent: string, trail: SpendTrail, since: number): Promise<Usage> {
  const recounter = await (await loadAgent(agent)).adapter.recount(trail, since);
  let usage = NO_USAGE;
  const add = (events: AgentEvent[] = []): void => {
    for (const event of events) if (event.type === 'spend') usage = addUsage(usage, event.spend);
  };
  followLines(file, LINE_BYTES, (line) => {
    const { message } = parseLine(line);
    if (message) add(recounter.read(message));
  })();
  add(recounter.poll?.());
  return usage;
}
