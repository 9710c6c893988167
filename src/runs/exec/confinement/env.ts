import { AGENT_API_KEYS } from '../../../agents/manifests.ts';
import { channelNames, isLoopRun, listedNames } from '../../../core/security/confinement-options.ts';
import { filterVariables, type Recipient, withGitSettings } from '../../../core/security/env.ts';
import type { Env } from '../../../process/which.ts';
import type { ExecContext, PreparedWorktree } from '../../context.ts';
import type { ConfinedTask } from './task.ts';
import type { UserSetup } from './user-setup.ts';

/** The environment of an agent, a check or set-up. */
export function variablesFor(
  context: ExecContext,
  prepared: PreparedWorktree,
  { kind, needs, keyless }: ConfinedTask,
  user: UserSetup,
): Env {
  const { state } = context.journal;
  const { goal, assignment } = state.spec;
  const recipient: Recipient = {
    listed: listedNames(state.spec),
    withheld: channelNames(state.spec),
    own: needs?.variables,
    keyless,
    installs: kind === 'setup',
    registryNames: user.registryNames,
    jvmNames: user.jvmNames,
    inLoop: isLoopRun(state.spec),
    strict: goal.sandbox !== undefined,
    foreignTo: assignment?.foreign ? context.repository.env : undefined,
  };
  const env = filterVariables(prepared.env, recipient, AGENT_API_KEYS);
  return withGitSettings(env, [
    // A commit must not hang on a prompt for a signing key, nor fail because the key is hidden.
    ['commit.gpgSign', 'false'],
    ['tag.gpgSign', 'false'],
    // A credential helper would hand out the user's login from a keychain. Only an install keeps it, for private
    // packages.
    ...(kind === 'setup' && !assignment?.foreign ? [] : [['credential.helper', ''] as const]),
  ]);
}
