// A landing tries its runs together, bisects on a failure, and sends a run back to its agent only when the rest are in.

import type { Ending } from '../../journal/ending.ts';
import type { Decision } from '../../journal/events.ts';
import type { Link, Round } from '../../journal/landing.ts';
import { headOf } from '../../journal/selectors.ts';
import type { RunState } from '../../journal/state.ts';
import { endWith } from '../../journal/steps.ts';
import { landingResult, waitingEntries } from '../../landing/entries.ts';
import { nextProofStep } from '../../proof/proof.ts';
import { formatList } from '../../shared/text.ts';
import { count } from '../../shared/units.ts';
import type { RunKind } from './kind.ts';

/** After so many lost rounds in a row, the landing gives up. */
const MOST_LOST_ROUNDS = 10;

export const LANDING_KIND: RunKind = {
  next,
  result: (state) => ({ landing: landingResult(state) }),
};

/** A run that only checks its base. A landing starts one for each combination that it tries. */
export const COMBINATION_KIND: RunKind = {
  next(state: RunState): Decision {
    const { judgement } = headOf(state);
    if (!judgement) return nextProofStep(state);
    return judgement.proven
      ? endWith({ outcome: 'met', reason: 'The checks pass.' })
      : endWith({ outcome: 'stalled', reason: `The checks have ${count(judgement.failing, 'failure')}.` });
  },
};

function next(state: RunState): Decision {
  const { round, lostRounds } = state.landing;
  const waiting = waitingEntries(state);
  const [first] = waiting;
  if (!first) return endWith(landingEnding(state));
  if (lostRounds >= MOST_LOST_ROUNDS) {
    const reason = `${state.spec.landing?.branch} or its checkout changed during each of ${lostRounds} tries.`;
    return { kind: 'record', event: { type: 'entry-ended', run: first.id, result: { reason } } };
  }
  if (!round) return { kind: 'combine' };
  if (round.links.length > 0) return nextInRound(round);
  const stuck = waiting.find(({ id, objection }) => objection || round.conflicts.includes(id));
  return stuck ? { kind: 'send-back', run: stuck.id } : { kind: 'combine' };
}

function nextInRound({ links, passed, failed }: Round): Decision {
  if (passed === links.length) return { kind: 'move-branch' };
  if (!failed) return { kind: 'try-combination', length: links.length };
  if (failed.length - passed > 1) return { kind: 'try-combination', length: Math.floor((passed + failed.length) / 2) };
  const objection = { kind: 'failures', failures: failed.failures } as const;
  return { kind: 'record', event: { type: 'objected', run: (links[passed] as Link).id, objection } };
}

function landingEnding(state: RunState): Ending {
  const { branch, landed, failed } = landingResult(state);
  const ids = (runs: { id: string }[]): string =>
    formatList(
      runs.map(({ id }) => id),
      20,
    );
  const sentences = [
    landed.length > 0 && `Landed on ${branch}: ${ids(landed)}.`,
    failed.length > 0 && `Set aside: ${ids(failed)}.`,
  ];
  return { outcome: failed.length > 0 ? 'stalled' : 'met', reason: sentences.filter(Boolean).join(' ') };
}
