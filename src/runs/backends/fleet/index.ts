// Runs that the fleet's workers drive. The code travels through `origin`, and the journal through a shared store.

import { loadAgent } from '../../../agents/load-agent.ts';
import { listAgentSpecs } from '../../../config/goal/roles.ts';
import type { Account } from '../../../core/journal/agent.ts';
import { InputError } from '../../../core/shared/errors.ts';
import type { Driver } from '../../../store/tables/leases.ts';
import type { ClaimLease } from '../../driver/claims.ts';
import type { Journal } from '../../journal.ts';
import type { RunBackend } from '../backend.ts';
import { publishBase, republishBase, requireRemote, startingPoint, whatWorkersLack } from './base.ts';
import { pushCommits, shareCheckpoint } from './commits.ts';
import { openFleetRepository, usersCheckout } from './repository.ts';
import { signalFleet, submitToFleet, whyNoWorker } from './submit.ts';

const ON_A_WORKER: Account = { id: '', payer: 'unknown', paidBy: 'the worker that takes it', reach: '' };

export const FLEET_BACKEND: RunBackend = {
  accounts: async (place, roles) => {
    requireRemote(place);
    await Promise.all(listAgentSpecs(roles).map(loadAgent));
    return Object.fromEntries(listAgentSpecs(roles).map((spec) => [spec, ON_A_WORKER]));
  },
  // Each worker decides this for itself.
  isolation: async () => ({ withheld: [] }),
  startingPoint,
  warnings: whatWorkersLack,

  whyWaiting: (host, goal) => whyNoWorker(host, listAgentSpecs(goal), goal.sandbox !== undefined),
  publishBase,
  requireReady: republishBase,
  submit: ({ host, signal, watcher, own }) => submitToFleet(host, signal, watcher, () => own(queueForWorker)),
  signal: async (host, { id, spec }, command) => {
    // If Temporal cannot be reached, the worker finds the command in the journal within a second.
    if (!spec.parent) await signalFleet(host, id, command).catch(() => {});
  },

  findCheckout: async (host, state) => {
    const place = await usersCheckout(host, state);
    if (place) return place.checkout;
    throw new InputError(
      `Run ${state.id} was made on the fleet. Apply it from a checkout of ${state.spec.origin.remote}.`,
    );
  },
  openRepository: openFleetRepository,
  pushCommits,
  shareCheckpoint,
};

async function queueForWorker(journal: Journal, _driver: Driver, claimLease?: ClaimLease): Promise<void> {
  await journal.append([{ type: 'queued' }]);
  await claimLease?.bind();
}
