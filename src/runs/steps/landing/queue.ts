// What the steps of a landing share.

import type { RunEvent } from '../../../core/journal/events.ts';
import type { LandingSpec, Link, Round } from '../../../core/journal/landing.ts';
import { endingOf } from '../../../core/journal/selectors.ts';
import type { RunState } from '../../../core/journal/state.ts';
import { waitingEntries } from '../../../core/landing/entries.ts';
import { OutsideError } from '../../../core/shared/errors.ts';
import { isDiskFull } from '../../../store/db/errors.ts';
import type { Repository } from '../../../workspace/git/repository.ts';
import { withoutObjectFolder } from '../../../workspace/git/repository.ts';
import type { RunContext } from '../../context.ts';
import { Journal } from '../../journal.ts';

export interface Queue {
  context: RunContext;
  spec: LandingSpec;
  /** New commits go straight into the user's repository, since all that they hold is there already. */
  repository: Repository;
}

export function openQueue(context: RunContext): Queue {
  const { landing } = context.journal.state.spec;
  if (!landing) throw new Error('Only a landing has a queue.');
  return { context, spec: landing, repository: withoutObjectFolder(context.repository) };
}

export function currentRound({ context }: Queue): Round {
  const { round } = context.journal.state.landing;
  if (!round) throw new Error('A step needs the round, and the landing has none.');
  return round;
}

export async function readEntry({ context }: Queue, id: string): Promise<RunState> {
  return (await Journal.open(context.store, id)).state;
}

export async function tellRun({ context }: Queue, id: string, event: RunEvent): Promise<void> {
  await (await Journal.open(context.store, id)).append([event]);
}

/** The queue's runs that are on the branch, and whose checks must go on passing. */
export function readLanded(queue: Queue): Promise<RunState[]> {
  const { entries } = queue.context.journal.state.landing;
  const landed = entries.filter(({ result, holds }) => result && 'commit' in result && holds !== false);
  return Promise.all(landed.map(({ id }) => readEntry(queue, id)));
}

export async function markLanded(
  queue: Queue,
  { id, work, commit, adds }: Pick<Link, 'id' | 'work' | 'commit' | 'adds'>,
): Promise<void> {
  const { branch } = queue.spec;
  const { landed } = (await readEntry(queue, id)).delivery;
  if (landed?.work !== work || landed.commit !== commit)
    await tellRun(queue, id, { type: 'landed', branch, work, commit });
  await queue.context.journal.append([{ type: 'entry-ended', run: id, result: { commit, adds } }]);
}

export async function setAside(queue: Queue, id: string, why: string): Promise<void> {
  const reason = queue.context.mask(why);
  // Any other run shows by its own outcome why it cannot land.
  if (endingOf(await readEntry(queue, id))?.outcome === 'met') await tellRun(queue, id, { type: 'not-landed', reason });
  await queue.context.journal.append([{ type: 'entry-ended', run: id, result: { reason } }]);
}

/** A failure outside pawl, such as a hook that hangs or an origin that is unreachable, would hit every run that waits. */
export async function orSetAllAside(queue: Queue, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof OutsideError) || isDiskFull(error)) throw error;
    for (const { id } of waitingEntries(queue.context.journal.state)) await setAside(queue, id, error.message);
  }
}
