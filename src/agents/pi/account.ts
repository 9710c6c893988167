// Finds who pays by reading pi's files. `pi auth check` says only whether a login is ready.
import type { Account } from '../../core/journal/agent.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { accountId, type Payer, UNRESTRICTED_TOOLS } from '../shared/login-status.ts';
import { CLOUD_PROVIDERS, keyVariables, PLAN_VARIABLES } from './providers.ts';
import { findProvider, providerSetup, userFolder } from './user.ts';

export async function piAccount(model: string | undefined, env: Env): Promise<Account> {
  // pi would guess the provider from a part of a name, and pawl could not tell who pays or which key to pass on.
  if (model && !/^[^/]+\/./.test(model)) {
    throw new InputError(
      `Name a model for pi as PROVIDER/MODEL, such as pi:anthropic/claude-sonnet-4-6. Found "${model}". \`pi --list-models\` lists them.`,
    );
  }
  return { ...findPayer(findProvider(env, model), env), reach: UNRESTRICTED_TOOLS };
}

function findPayer(provider: string | undefined, env: Env): Payer {
  const { login, custom } = provider ? providerSetup(env, provider) : {};
  const paid = (payer: Account['payer'], paidBy: string, whose: string | undefined = userFolder(env)): Payer => ({
    id: accountId('pi', provider, String(custom?.baseUrl ?? ''), whose),
    payer,
    paidBy,
  });
  if (!provider) return paid('unknown', 'whichever provider pi picks, as no model is named');
  if (login?.type === 'oauth') return paid('subscription', `your plan at "${provider}"`);
  if (login) return paid('key', `the API key for "${provider}" that pi has saved`);
  if (custom?.apiKey) return paid('key', `the API key for "${provider}" in pi's models.json`);
  const name = keyVariables(provider).find((each) => env[each]);
  if (name && PLAN_VARIABLES.includes(name)) return paid('subscription', `the plan behind ${name}`, env[name]);
  if (name) return paid('key', `the API key in ${name}`, env[name]);
  if (CLOUD_PROVIDERS.has(provider)) return paid('key', `your cloud account (${provider})`);
  return paid('unknown', `the provider "${provider}"`);
}
