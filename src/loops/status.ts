// Reads the status of a repository's loops. Nothing here changes a loop.

import { type Claim, heldBy } from '../core/loops/admission.ts';
import { dayOf } from '../core/loops/daily-budget.ts';
import { recordOf } from '../core/loops/history/record.ts';
import type { LoopStatus } from '../core/loops/history/status.ts';
import { readiness } from '../core/loops/history/trust.ts';
import { expiryOf, type Loop, levelOf, type Switch } from '../core/loops/loop.ts';
import { describeSchedule, firstDue } from '../core/loops/schedule.ts';
import type { Db } from '../store/schema.ts';
import { liveClaims } from '../store/tables/claims.ts';
import { lastReportOf, marksOf, spentOn, type Tally, talliesOf } from '../store/tables/loop-runs.ts';
import { notesOf, readLoop, readSwitch } from '../store/tables/loops.ts';
import type { Listed } from './catalog.ts';
import { holdersOf, withCaps } from './dispatch/admission.ts';
import { keyOf, type Project } from './project.ts';

interface SharedFacts {
  all: Switch;
  claims: Claim[];
  tallies: Tally[];
}

export function statusOfLoops(project: Project, listed = project.catalog.all): Promise<LoopStatus[]> {
  return project.store.withRetry(async (db) => {
    const claims = (await liveClaims(db, ['fire', 'work', 'branch'])).filter((claim) => claim.project === project.id);
    const common = { all: await readSwitch(db), claims, tallies: await talliesOf(db, project.id) };
    const statuses: LoopStatus[] = [];
    for (const each of listed) statuses.push(await readLoopStatus(db, project, each, common));
    return statuses.sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0));
  });
}

async function readLoopStatus(
  db: Db,
  project: Project,
  { name, file, definition, fault }: Listed,
  common: SharedFacts,
): Promise<LoopStatus> {
  const record = recordOf(common.tallies.filter(({ loop }) => loop === name));
  const known = { name, file: file ?? null };
  if (!definition) return { ...known, state: 'broken', reason: fault, record };
  const { loop } = definition;
  const key = keyOf(project, name);
  const now = Date.now();
  const { state } = await readLoop(db, key);
  const level = levelOf(loop, state);
  const expiry = expiryOf(loop, state);
  const claims = common.claims.filter((claim) => claim.loop === name);
  const paused = state.paused ?? (common.all.paused ? 'All loops are paused.' : undefined);
  let activity: LoopStatus['state'] = claims.length > 0 ? 'running' : 'active';
  if (paused) activity = 'paused';
  if (expiry !== undefined && expiry <= now) activity = 'expired';
  const scheduled = activity !== 'expired' && activity !== 'paused' && loop.on.schedule;
  let reason = fault ?? paused ?? state.error;
  if (level !== 'report') reason ??= heldBy({ holders: await holdersOf(db, project, loop), all: common.all, now });
  if (level !== loop.level) reason ??= state.dropped?.reason;
  return {
    ...known,
    state: activity,
    reason,
    record,
    description: loop.description,
    level,
    writtenLevel: loop.level,
    priority: loop.priority,
    readiness: readiness(level, await marksOf(db, key)),
    triggers: triggersOf(loop),
    nextFireAt: iso(scheduled ? firstDue(scheduled, state, now) : undefined),
    lastFireAt: iso(state.firedAt),
    pausedItself: state.paused !== undefined,
    lastReport: await lastReportOf(db, key),
    expiresAt: iso(expiry),
    today: (await spentOn(db, key, dayOf(now, project.catalog.shared.timezone))).loop,
    daily: (await withCaps(db, project, loop)).daily,
    claims: claims.filter(({ kind }) => kind !== 'fire').map(({ kind, subject, run }) => ({ kind, subject, run })),
    notes: (await notesOf(db, key)).map((note) => ({ ...note, at: new Date(note.at).toISOString() })),
  };
}

export function triggersOf({ name, on: { schedule, files, webhook, github, handOff } }: Loop): string[] {
  return [
    ...(schedule ? [describeSchedule(schedule)] : []),
    ...(files?.length ? [`files ${files.join(', ')}`] : []),
    ...(github ? [`github ${github.events.join(', ')}`] : []),
    ...(handOff ? ['hand-off'] : []),
    ...(webhook ? [`webhook /hooks/${name}`] : []),
  ];
}

function iso(at: number | undefined): string | undefined {
  return at === undefined ? undefined : new Date(at).toISOString();
}
