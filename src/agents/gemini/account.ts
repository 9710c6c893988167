import type { Account } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import { accountId, type Payer, UNRESTRICTED_SHELL } from '../shared/login-status.ts';
import { findAuthType, savedVariables, userFolder } from './user.ts';

export async function geminiAccount(_model: string | undefined, given: Env): Promise<Account> {
  const env = { ...given, ...savedVariables(given) };
  return { ...findPayer(env), reach: UNRESTRICTED_SHELL };
}

function findPayer(env: Env): Payer {
  const type = findAuthType(env);
  const paid = (payer: Account['payer'], paidBy: string, whose: string | undefined = userFolder(env)): Payer => ({
    id: accountId('gemini', type, env.GOOGLE_GEMINI_BASE_URL, whose),
    payer,
    paidBy,
  });
  switch (type) {
    case undefined:
      return paid('unknown', 'nobody yet: set GEMINI_API_KEY, or run `gemini` and sign in');
    case 'oauth-personal':
      return paid('subscription', 'the plan of your Google account');
    case 'vertex-ai':
      return paid('key', 'your cloud account (Vertex AI)', env.GOOGLE_API_KEY ?? env.GOOGLE_CLOUD_PROJECT);
    case 'gemini-api-key':
      if (env.GEMINI_API_KEY) return paid('key', 'the API key in GEMINI_API_KEY', env.GEMINI_API_KEY);
      return paid('key', 'the API key that Gemini CLI has saved');
    default:
      return paid('unknown', `whatever Gemini CLI is signed in with (${type})`);
  }
}
