// Runs that are driven by the process that started them, on the user's own repository.

import fs from 'node:fs';
import { loadInstalledAgent } from '../../agents/load-agent.ts';
import { listAgentSpecs } from '../../config/goal/roles.ts';
import { localFileWarnings } from '../../core/git/local-files.ts';
import { withheldNames } from '../../core/security/env.ts';
import { OutsideError } from '../../core/shared/errors.ts';
import { openRepository } from '../../workspace/git/repository.ts';
import { snapshotCheckout } from '../../workspace/git/snapshot.ts';
import { chooseConfiner } from '../exec/confinement/machine.ts';
import { findAccounts } from '../lifecycle/accounts.ts';
import { newPlaceOf } from '../lifecycle/moved-repository.ts';
import type { RunBackend } from './backend.ts';

export const LOCAL_BACKEND: RunBackend = {
  accounts: (_place, roles, env, listedByLoop) => findAccounts(roles, env, listedByLoop),

  isolation: async (goal, env, listed, askConsent) => {
    const { unconfined } = await chooseConfiner(goal, listAgentSpecs(goal), env, askConsent);
    return { unconfined, withheld: withheldNames(env, listed) };
  },

  startingPoint: async ({ repository, hidden, secrets }) => {
    const start = await snapshotCheckout(repository, hidden, secrets);
    return { ...start, leftOut: start.localFiles ? localFileWarnings(start.localFiles, false) : [] };
  },

  requireReady: async ({ env }, { spec }, command, watcher) => {
    if (command === 'resume') {
      for (const agent of Object.keys(spec.accounts)) await loadInstalledAgent(agent, env);
    }
    await chooseConfiner(spec.goal, listAgentSpecs(spec.goal), env, watcher.askConsent);
  },

  submit: async ({ own, driveHere }) => (await own(driveHere)).state,

  findCheckout: async (_host, state) => state.spec.origin.checkout,

  openRepository: async (_host, state, _commits, env) => {
    const origin = { ...state.spec.origin, ...(await newPlaceOf(state, env)) };
    if (origin.remote && !fs.existsSync(origin.gitDir))
      throw new OutsideError(
        `Run ${state.id} was made without the fleet, so its work is only on the machine that has ${origin.checkout}.`,
      );
    return openRepository(origin, env);
  },

  // Nothing leaves this machine, and the driver reads new commands from the journal ten times a second.
  warnings: () => [],
  whyWaiting: async () => undefined,
  publishBase: async () => {},
  signal: async () => {},
  pushCommits: async () => {},
  shareCheckpoint: async (_run, _commits, onShared) => onShared?.(),
};
