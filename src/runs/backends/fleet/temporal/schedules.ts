// Temporal's Schedules: one for each repository of the fleet, and one for each loop that has a schedule.
import { createHash } from 'node:crypto';
import type { Client, ScheduleOptions, ScheduleSpec } from '@temporalio/client';
import { addressKey } from '../../../../core/git/repository-id.ts';
import type { Loop, Schedule } from '../../../../core/loops/loop.ts';
import type { FleetSettings } from '../../../../core/run/failover.ts';
import { COMMON_QUEUE, type FireInput } from './contract.ts';

const PLAIN_FIELD = /^(\*|\d+(-\d+)?)(\/\d+)?(,\d+(-\d+)?)*$/;

export interface FleetSchedule {
  id: string;
  remote: string;
  /** Absent for the repository's own Schedule, which starts `tend`. */
  loop?: string;
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 10);
}

/**
 * Translates a loop's schedule for Temporal. Temporal has no `L` or `#`. It also requires both the day and the weekday
 * to match, where cron requires either. So such a pattern fires every day, and the `fire` activity checks it with
 * pawl's own rule.
 */
function toScheduleSpec(schedule: Schedule): ScheduleSpec {
  if ('everyMs' in schedule) return { intervals: [{ every: schedule.everyMs }] };
  const { cron, timezone = 'UTC' } = schedule;
  const fields = cron.trim().split(/\s+/);
  if (fields.length === 1) return { timezone, cronExpressions: [cron.toLowerCase().replace('@midnight', '@daily')] };
  const [second, minute, hour, day = '', month = '', weekday = ''] = fields.length === 5 ? ['0', ...fields] : fields;
  const plain = [day, weekday].includes('*') && [day, month, weekday].every((field) => PLAIN_FIELD.test(field));
  const date = plain ? [day, month, weekday] : ['*', '*', '*'];
  const anyYear = '*';
  return { timezone, cronExpressions: [[second, minute, hour, ...date, anyYear].join(' ')] };
}

function scheduleOptions(input: FireInput, spec: ScheduleSpec, catchUp: boolean): ScheduleOptions {
  const { remote, loop } = input;
  // The id depends on everything that can change. So a Schedule is never updated, only created and deleted.
  const suffix = loop === undefined ? 'repository' : `loop-${loop}-${digest([spec, catchUp])}`;
  const scheduleId = `pawl-${digest(addressKey(remote))}-${suffix}`;
  return {
    scheduleId,
    spec,
    memo: { remote, loop },
    policies: { overlap: 'SKIP', catchupWindow: catchUp ? '365 days' : '10 minutes' },
    action: {
      type: 'startWorkflow',
      workflowType: loop === undefined ? 'tend' : 'fire',
      taskQueue: COMMON_QUEUE,
      args: [input],
    },
  };
}

async function create(client: Client, options: ScheduleOptions): Promise<void> {
  await client.schedule.create(options).catch((error: Error) => {
    if (error.name !== 'ScheduleAlreadyRunning') throw error;
  });
}

async function remove(client: Client, id: string): Promise<void> {
  await client.schedule
    .getHandle(id)
    .delete()
    .catch((error: Error) => {
      if (error.name !== 'ScheduleNotFoundError') throw error;
    });
}

/** The Schedules of one repository, or of all repositories. The list can be a few seconds old. */
export async function listSchedules(client: Client, remote?: string): Promise<FleetSchedule[]> {
  const prefix = `pawl-${remote === undefined ? '' : digest(addressKey(remote))}`;
  const timers: FleetSchedule[] = [];
  for await (const { scheduleId: id, memo } of client.schedule.list())
    if (id.startsWith(prefix) && typeof memo?.remote === 'string')
      timers.push({ id, remote: memo.remote, loop: memo.loop as string | undefined });
  return timers;
}

export function addRepository(client: Client, { failoverMs }: FleetSettings, remote: string): Promise<void> {
  const options = scheduleOptions({ remote, failoverMs }, { intervals: [{ every: 3 * failoverMs }] }, false);
  return create(client, { ...options, state: { triggerImmediately: true } });
}

export async function removeRepository(client: Client, remote: string): Promise<void> {
  await remove(client, scheduleOptions({ remote, failoverMs: 0 }, {}, false).scheduleId);
  for (const { id } of await listSchedules(client, remote)) await remove(client, id);
}

/**
 * Creates a Schedule for each of `loops` that has a schedule, and deletes the Schedules of the repository's other
 * loops.
 */
export async function syncSchedules(client: Client, input: FireInput, loops: readonly Loop[]): Promise<void> {
  const wanted = loops.flatMap(({ name, on: { schedule }, missed }) => {
    const options = schedule && scheduleOptions({ ...input, loop: name }, toScheduleSpec(schedule), missed === 'once');
    return options ? { ...options, state: { triggerImmediately: 'everyMs' in schedule } } : [];
  });
  const existing = (await listSchedules(client, input.remote)).filter(({ loop }) => loop !== undefined);
  for (const { id } of existing) if (!wanted.some(({ scheduleId }) => scheduleId === id)) await remove(client, id);
  for (const options of wanted)
    if (!existing.some(({ id }) => id === options.scheduleId)) await create(client, options);
}
