// Validators for the values that only loops have.

import { FORGE_EVENTS } from '../../core/forge/events.ts';
import { type DailyCaps, LEVELS, type Level, type Loop, type Triggers } from '../../core/loops/loop.ts';
import { findCronError } from '../../core/loops/schedule.ts';
import { isForgeCredential } from '../../core/security/env.ts';
import { parseDuration } from '../../core/shared/units.ts';
import { table } from '../parse/table.ts';
import {
  amount,
  described,
  dollars,
  duration,
  globs,
  listOf,
  refined,
  scalar,
  tableOr,
  text,
  type Validator,
  variableName,
  yesOrNo,
} from '../parse/values.ts';

const DEFAULT_POLL_MS = 60_000;

export const passedVariable = (): Validator<string> =>
  refined(variableName(), (name, refuse) =>
    isForgeCredential(name)
      ? refuse(
          `agents and checks never get ${name}, because pawl alone acts on the forge. If they need a token, make one that can do less, under another name`,
        )
      : name,
  );

export const timezone = (): Validator<string> =>
  scalar('a time zone, such as Europe/Berlin or UTC', (name) => {
    try {
      // The constructor throws for an unknown zone.
      new Intl.DateTimeFormat('en', { timeZone: name });
      return name;
    } catch {
      return undefined;
    }
  });

export const level = (): Validator<Level> =>
  described(
    scalar('report, assist or auto (or L1, L2, L3)', (written) =>
      LEVELS.find((name, index) => [name, `l${index + 1}`].includes(written.toLowerCase())),
    ),
    undefined,
    { enum: [...LEVELS, 'L1', 'L2', 'L3'] },
  );

export const daily = (): Validator<DailyCaps> =>
  refined(
    table({
      tokens: described(amount('500k or 2M'), 'Output and uncached input.'),
      cost: described(dollars(), 'Dollars.'),
      runs: described(amount('20'), 'Runs started.'),
    }),
    ({ cost, ...rest }) => ({ ...rest, ...(cost !== undefined && { costUsd: cost }) }),
  );

/** A date without a time means the end of that day, in UTC. */
export const expiry = (): Validator<NonNullable<Loop['expires']>> =>
  scalar('a date such as 2027-01-31, a time such as 2027-01-31T17:00Z, or a duration such as 14d', (written) => {
    const afterMs = parseDuration(written);
    if (afterMs) return { afterMs };
    const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/.exec(written) ?? [];
    const at = time ? Date.parse(`${day}T${time}`) : Date.parse(`${day}`) + 86_400_000;
    if (Number.isNaN(at)) return undefined;
    // `Date` would take 30 February for a day in March.
    const dayExists = new Date(`${day}`).toISOString().slice(0, 10) === day;
    return dayExists ? { at } : undefined;
  });

const triggerTable = table({
  every: described(duration(), 'An interval, of at least 1s.'),
  cron: described(
    refined(text('a cron pattern, such as "0 9 * * 1-5"'), (pattern, refuse) => {
      const error = findCronError(pattern);
      return error ? refuse(`"${pattern}" is not a cron pattern such as "0 9 * * 1-5": ${error}`) : pattern;
    }),
    'A cron pattern.',
  ),
  timezone: described(
    timezone(),
    'The zone of the cron pattern. Default: that of .pawl/config.yaml, or the machine’s.',
  ),
  files: described(globs(), 'Files of the checkout whose change fires the loop, under pawl serve.'),
  webhook: described(
    table({ secretEnv: variableName() }),
    'POST /hooks/NAME, signed with the secret in this variable.',
  ),
  github: described(
    listOf(
      scalar(`a GitHub event, such as ${FORGE_EVENTS.slice(0, 4).join(', ')} or issues.opened`, (name) =>
        FORGE_EVENTS.includes(name.replace(/\.\w+$/, '')) ? name : undefined,
      ),
    ),
    'Events of the repository on GitHub, by webhook or by polling.',
  ),
  poll: described(duration(), 'How often GitHub is asked for its events. Default: 1m.'),
  handOff: described(yesOrNo(), 'The loop gets its items from other loops.'),
});

const triggersAsTable = refined(triggerTable, (keys, refuse): Triggers => {
  const { every, cron, timezone, files, webhook, github, poll = DEFAULT_POLL_MS, handOff } = keys;
  if (every && cron) return refuse('give "every" or "cron", and not both');
  if (every && every < 1000) return refuse('the shortest interval is 1s', 'every');
  if (timezone && !cron) return refuse('a time zone needs "cron"', 'timezone');
  if (webhook && !webhook.secretEnv)
    return refuse('it needs "secretEnv", the name of the variable that holds its secret', 'webhook');
  let schedule: Triggers['schedule'];
  if (every) schedule = { everyMs: every };
  else if (cron) schedule = { cron, timezone };
  const events = github?.length ? { events: github, pollMs: Math.max(1000, poll) } : undefined;
  return { schedule, files, handOff, github: events, webhook: webhook as Triggers['webhook'] };
});

const noTriggers = scalar<Triggers>('triggers such as { every: 15m }, or "manual"', (word) =>
  /^(manual|hand)$/i.test(word) ? {} : undefined,
);

export const triggers = (): Validator<Triggers> => tableOr(triggersAsTable, noTriggers);
