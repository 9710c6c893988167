import { loadInstalledAgent } from '../../agents/load-agent.ts';
import { AGENT_API_KEYS } from '../../agents/manifests.ts';
import type { Roles } from '../../config/goal/roles.ts';
import { listAgentSpecs } from '../../config/goal/roles.ts';
import type { Account } from '../../core/journal/agent.ts';
import { withoutVendorKeys } from '../../core/security/env.ts';
import type { Env } from '../../process/which.ts';

/**
 * Finds who pays for each agent. `listedByLoop` is given for a loop's run, with the variables that the loop passes on.
 * A subscription then pays if there is one, unless the loop lists the API key.
 */
export async function findAccounts(
  roles: Roles,
  env: Env,
  listedByLoop?: readonly string[],
): Promise<Record<string, Account>> {
  const specs = listAgentSpecs(roles);
  const accounts = specs.map(async (spec) => {
    const { adapter, argument } = await loadInstalledAgent(spec, env);
    const keyless = listedByLoop ? withoutVendorKeys(env, listedByLoop, AGENT_API_KEYS) : env;
    const account = await adapter.account(argument, keyless);
    const keysWithheld = Object.keys(keyless).length < Object.keys(env).length;
    if (account.payer === 'subscription' || !keysWithheld) return [spec, account] as const;
    return [spec, await adapter.account(argument, env)] as const;
  });
  return Object.fromEntries(await Promise.all(accounts));
}
