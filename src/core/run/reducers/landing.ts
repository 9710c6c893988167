import type { LandingEntry, LandingState, Round } from '../../journal/landing.ts';
import type { Reducer } from './reducer.ts';

type LandingEvent =
  'combined' | 'combination-tried' | 'checked-on-tip' | 'objected' | 'sent-back' | 'entry-ended' | 'round-ended';

export const LANDING_REDUCER: Reducer<LandingState, LandingEvent> = {
  combined: (_, { round }) => ({ round }),
  'combination-tried': ({ round }, { length, failures }) => ({
    round: round && (failures.length === 0 ? { ...round, passed: length } : { ...round, failed: { length, failures } }),
  }),
  'checked-on-tip': (landing, { run, holds }) => withEntry(landing, run, () => ({ holds })),
  objected: (landing, { run, objection }) => ({
    ...withEntry(landing, run, () => ({ objection })),
    round: withoutLinksFrom(landing.round, run),
  }),
  'sent-back': (landing, { run, tip, why }) => ({
    ...withEntry(landing, run, ({ sentBack }) => ({ objection: undefined, sentBack: [...sentBack, { tip, why }] })),
    round: undefined,
  }),
  'entry-ended': (landing, { run, result }) => ({
    ...withEntry(landing, run, () => ({ result })),
    round: undefined,
  }),
  'round-ended': ({ lostRounds }, { moved }) => ({ round: undefined, lostRounds: moved ? 0 : lostRounds + 1 }),
};

function withEntry(
  { entries }: LandingState,
  id: string,
  change: (entry: LandingEntry) => Partial<LandingEntry>,
): Partial<LandingState> {
  return { entries: entries.map((entry) => (entry.id === id ? { ...entry, ...change(entry) } : entry)) };
}

/** The links before a run that is objected to have passed, and can still land. With none, a new round begins. */
function withoutLinksFrom(round: Round | undefined, id: string): Round | undefined {
  const at = round?.links.findIndex((link) => link.id === id) ?? -1;
  return round && at > 0 ? { ...round, links: round.links.slice(0, at), failed: undefined } : undefined;
}
