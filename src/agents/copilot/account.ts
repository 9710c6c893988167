// Finds who pays by reading Copilot CLI's variables and files. It has no command that prints its login.
import * as z from 'zod/mini';
import type { Account } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import { accountId, type Payer, UNRESTRICTED_TOOLS } from '../shared/login-status.ts';
import { LOGIN_HINT } from './errors.ts';
import { userFile, userFolder } from './user.ts';

const KEY_VARIABLES = ['COPILOT_PROVIDER_API_KEY_COMMAND', 'COPILOT_PROVIDER_BEARER_TOKEN', 'COPILOT_PROVIDER_API_KEY'];
const user = z.object({ host: z.string(), login: z.string() });

export async function copilotAccount(_model: string | undefined, env: Env): Promise<Account> {
  return { ...findPayer(env), reach: UNRESTRICTED_TOOLS };
}

function findPayer(env: Env): Payer {
  const paid = (payer: Account['payer'], paidBy: string, ...whose: (string | undefined)[]): Payer => ({
    id: accountId('copilot', env.COPILOT_PROVIDER_BASE_URL, ...whose),
    payer,
    paidBy,
  });
  if (env.COPILOT_PROVIDER_BASE_URL) {
    const name = KEY_VARIABLES.find((each) => env[each]);
    if (name) return paid('key', `the API key from ${name}`, env[name]);
    return paid('unknown', 'the provider at COPILOT_PROVIDER_BASE_URL');
  }
  if (env.COPILOT_GITHUB_TOKEN) {
    return paid('subscription', 'the Copilot plan behind COPILOT_GITHUB_TOKEN', env.COPILOT_GITHUB_TOKEN);
  }
  const saved = user.safeParse(userFile(env, 'config.json').lastLoggedInUser).data;
  if (saved) return paid('subscription', 'your Copilot plan', saved.host, saved.login);
  return paid('unknown', `nobody yet: ${LOGIN_HINT}`, userFolder(env));
}
