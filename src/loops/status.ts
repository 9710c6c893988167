// Reads the status of a repository's loops. Nothing here changes a loop.

import { describeLacks } from '../core/forge/lacks.ts';
import { repositoryListName } from '../core/git/repository-id.ts';
import { type Claim, heldBy } from '../core/loops/admission.ts';
import { dayOf } from '../core/loops/daily-budget.ts';
import { buildLoopRecord } from '../core/loops/history/record.ts';
import type { LoopStatus } from '../core/loops/history/status.ts';
import { ALL_PAUSED_REASON } from '../core/loops/history/status.ts';
import { readiness } from '../core/loops/history/trust.ts';
import { expiryOf, type Loop, levelOf, type PauseSwitch } from '../core/loops/loop.ts';
import { describeSchedule, firstDue } from '../core/loops/schedule.ts';
import type { Db } from '../store/schema.ts';
import { liveClaims } from '../store/tables/claims.ts';
import {
  countRunsByStatus,
  findLastReport,
  readTrustResults,
  type StatusCount,
  spentOn,
} from '../store/tables/loop-runs.ts';
import { readLoop, readLoopNotes, readLoopStates, readPauseSwitch } from '../store/tables/loops.ts';
import type { CatalogEntry } from './catalog.ts';
import { readHolders, withCaps } from './dispatch/admission-facts.ts';
import { type Project, toLoopKey } from './project.ts';

interface SharedFacts {
  all: PauseSwitch;
  claims: Claim[];
  tallies: StatusCount[];
}

export function readLoopStatuses(project: Project, listed = project.catalog.all): Promise<LoopStatus[]> {
  return project.store.withRetry(async (db) => {
    const claims = (await liveClaims(db, ['fire', 'work', 'branch'])).filter((claim) => claim.project === project.id);
    const common = { all: await readPauseSwitch(db), claims, tallies: await countRunsByStatus(db, project.id) };
    const statuses: LoopStatus[] = [];
    for (const each of listed) statuses.push(await readLoopStatus(db, project, each, common));
    return statuses.sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0));
  });
}

async function readLoopStatus(
  db: Db,
  project: Project,
  { name, file, definition, error }: CatalogEntry,
  common: SharedFacts,
): Promise<LoopStatus> {
  const record = buildLoopRecord(common.tallies.filter(({ loop }) => loop === name));
  const known = { name, file: file ?? null, repository: repositoryListName(project.place) };
  if (!definition) return { ...known, state: 'broken', reason: error, record };
  const { loop } = definition;
  const key = toLoopKey(project, name);
  const now = Date.now();
  const { state } = await readLoop(db, key);
  const level = levelOf(loop, state);
  const expiry = expiryOf(loop, state);
  const claims = common.claims.filter((claim) => claim.loop === name);
  const paused = state.paused ?? (common.all.paused ? ALL_PAUSED_REASON : undefined);
  let activity: LoopStatus['state'] = claims.length > 0 ? 'running' : 'active';
  if (paused) activity = 'paused';
  if (expiry !== undefined && expiry <= now) activity = 'expired';
  const scheduled = activity !== 'expired' && activity !== 'paused' && loop.on.schedule;
  let reason = (error && `${error}\nIts last good version stays in force.`) ?? paused ?? state.error;
  if (level !== 'report') reason ??= heldBy({ holders: await readHolders(db, project, loop), all: common.all, now });
  if (level !== loop.level) reason ??= state.dropped?.reason;
  reason ??= describeLacks(loop, project.forgeProvider);
  const { daily: sharedCaps, timezone } = project.catalog.shared;
  const spent = await spentOn(db, key, dayOf(now, timezone));
  const isShared = Object.values(sharedCaps).some((cap) => cap !== undefined);
  return {
    ...known,
    state: error ? 'broken' : activity,
    reason,
    record,
    description: loop.description,
    level,
    writtenLevel: loop.level,
    priority: loop.priority,
    readiness: readiness(level, await readTrustResults(db, key)),
    triggers: describeTriggers(loop, project.label),
    nextFireAt: iso(scheduled ? firstDue(scheduled, state, now) : undefined),
    lastFireAt: iso(state.firedAt),
    pausedItself: state.paused !== undefined,
    lastReport: await findLastReport(db, key),
    expiresAt: iso(expiry),
    today: spent.loop,
    shared: isShared ? { today: spent.all, daily: sharedCaps } : undefined,
    daily: (await withCaps(db, project, loop)).daily,
    claims: claims.filter(({ kind }) => kind !== 'fire').map(({ kind, subject, run }) => ({ kind, subject, run })),
    notes: (await readLoopNotes(db, key)).map((note) => ({ ...note, at: new Date(note.at).toISOString() })),
  };
}

export function describeTriggers(
  { name, on: { schedule, files, webhook, github, handOff } }: Loop,
  label?: string,
): string[] {
  return [
    ...(schedule ? [describeSchedule(schedule)] : []),
    ...(files?.length ? [`files ${files.join(', ')}`] : []),
    ...(github ? [`github ${github.events.join(', ')}`] : []),
    ...(handOff ? ['hand-off'] : []),
    ...(webhook ? [`webhook /hooks/${label ? `${encodeURIComponent(label)}/` : ''}${name}`] : []),
  ];
}

function iso(at: number | undefined): string | undefined {
  return at === undefined ? undefined : new Date(at).toISOString();
}

/** Changes when a loop's status changes with no write to the store: at an edit of a file, at midnight, or at an expiry. */
export async function statusFingerprint(db: Db, { id, catalog }: Project): Promise<string> {
  const now = Date.now();
  const expiring = catalog.definitions.filter(({ loop }) => loop.expires !== undefined);
  const states = expiring.length > 0 ? await readLoopStates(db, id) : undefined;
  const expired = expiring.map(({ loop }) => {
    const state = states?.get(loop.name) ?? { firstSeenAt: now };
    return (expiryOf(loop, state) ?? Number.POSITIVE_INFINITY) <= now;
  });
  const files = catalog.all.map(({ stamp, error }) => [stamp, error]);
  return JSON.stringify([files, catalog.configError, catalog.shared, dayOf(now, catalog.shared.timezone), expired]);
}
