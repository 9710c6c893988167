// What the store and PATH show about this repository's agents and loops. No agent is started.

import { firstAgentOnPath, loadInstalledAgent } from '../../agents/load-agent.ts';
import { resolveRoles } from '../../config/goal/roles.ts';
import type { Layer } from '../../config/goal/schema.ts';
import { projectKey, repositoryListName } from '../../core/git/repository-id.ts';
import type { LoopFacts, LoopHistory, RunHistory } from '../../core/learning/audit/facts.ts';
import { BY_HAND_PREFIX } from '../../core/loops/item.ts';
import { type Loop, whyHalted } from '../../core/loops/loop.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { RunResult } from '../../core/views/result.ts';
import type { Env } from '../../process/which.ts';
import type { Host } from '../../runs/host.ts';
import { listRuns } from '../../runs/queries/runs.ts';
import { readLoop, readPauseSwitch } from '../../store/tables/loops.ts';
import type { CheckoutLocation } from '../../workspace/git/checkout.ts';
import { definitionsIn, type LoopFile } from './loop-files.ts';

const RUNS_READ = 2000;
const JOURNALS_READ = 10;

export async function readHistory(
  host: Host,
  place: CheckoutLocation,
  keys: Layer,
  files: readonly LoopFile[],
): Promise<RunHistory & { loops: LoopFacts[] }> {
  const runs = await listRuns(host, { repository: repositoryListName(place), limit: RUNS_READ });
  const met = runs.filter(({ outcome }) => outcome === 'met');
  const usual = firstAgentOnPath(host.env) ?? '';
  const layers = [keys, ...definitionsIn(files).map((definition) => definition.keys)];
  const roles = layers.map((layer) => resolveRoles(layer, () => usual));
  const verifier = await firstInstalled(
    roles.map((role) => role.verifier),
    host.env,
  );
  const loops: LoopFacts[] = [];
  for (const each of files) {
    if ('error' in each) {
      loops.push(each);
      continue;
    }
    const history = await readLoopHistory(host, place, each.settings.loop, runs);
    loops.push({ name: each.name, file: each.file, ...each.settings, ...history });
  }
  return {
    loops,
    runs: runs.length,
    met: met.length,
    agent: await firstInstalled(
      roles.map(({ agent }) => agent),
      host.env,
    ),
    verifier: verifier !== undefined || (await wasVerified(host, met)),
  };
}

/** The name of the first agent that is installed. Its command is not returned, because that may hold a secret. */
async function firstInstalled(specs: readonly (string | null)[], env: Env): Promise<string | undefined> {
  for (const spec of specs) {
    try {
      if (spec) return (await loadInstalledAgent(spec, env)).name.replace(/^(cmd|acp)$/, 'Your $1: agent');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
  return undefined;
}

async function wasVerified({ store }: Host, runs: readonly RunResult[]): Promise<boolean> {
  for (const { id } of runs.slice(0, JOURNALS_READ))
    if ((await store.entries(id)).some((entry) => entry.type === 'verified' && entry.verdict)) return true;
  return false;
}

async function readLoopHistory(
  { store }: Host,
  place: CheckoutLocation,
  loop: Loop,
  runs: readonly RunResult[],
): Promise<LoopHistory> {
  const key = { project: projectKey(place), loop: loop.name };
  const [{ state }, all] = await store.withRetry(
    async (db) => [await readLoop(db, key), await readPauseSwitch(db)] as const,
  );
  const halt = whyHalted(loop, state, all, Date.now());
  if (state.firedAt === undefined) return { fired: 'never', halt };
  const items = runs.filter((run) => run.loop === loop.name).flatMap((run) => run.items ?? []);
  // Without a source, the trigger is the item, so its id shows how the loop fired. With a source, look for a next slot
  // or a poll's result, which only `serve` and `tick` store.
  const triggered = loop.source
    ? Boolean(state.due ?? state.seen)
    : items.some(({ id }) => !id.startsWith(BY_HAND_PREFIX));
  return { fired: triggered ? 'by-trigger' : 'somehow', halt };
}
