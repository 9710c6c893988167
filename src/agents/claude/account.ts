import * as z from 'zod';
import type { Account } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import { accountId, type Payer, runStatusCommand, UNRESTRICTED_SHELL, userHome } from '../shared/login-status.ts';
import { CLAUDE_ENV } from './command.ts';
import { PROVIDERS } from './needs.ts';

const status = z.object({
  authMethod: z.string(),
  apiProvider: z.string().nullish(),
  apiKeySource: z.string().nullish(),
  subscriptionType: z.string().nullish(),
  email: z.string().nullish(),
  orgId: z.string().nullish(),
});
type Status = z.infer<typeof status>;

export async function claudeAccount(_model: string | undefined, env: Env): Promise<Account> {
  const said = await askAuthStatus(env);
  const cloud = PROVIDERS.find(({ name }) => name === said?.apiProvider);
  return { ...findPayer(said, env), reach: UNRESTRICTED_SHELL, chosenBy: cloud && { [cloud.chosenBy]: '1' } };
}

/** Asks the CLI, because only it knows which login wins among the environment, the user's settings and the keychain. */
async function askAuthStatus(env: Env): Promise<Status | undefined> {
  const { stdout } = await runStatusCommand('claude', ['--setting-sources=user', 'auth', 'status'], {
    ...env,
    ...CLAUDE_ENV,
  });
  try {
    return status.parse(JSON.parse(stdout));
  } catch {
    return undefined;
  }
}

function findPayer(said: Status | undefined, env: Env): Payer {
  const paid = (payer: Account['payer'], paidBy: string, ...whose: (string | null | undefined)[]): Payer => ({
    id: accountId('claude', env.ANTHROPIC_BASE_URL, ...whose),
    payer,
    paidBy,
  });
  const home = env.CLAUDE_CONFIG_DIR || userHome(env);
  if (said?.authMethod === 'third_party') {
    const cloud = [env.AWS_PROFILE, env.AWS_REGION, env.ANTHROPIC_VERTEX_PROJECT_ID, env.ANTHROPIC_FOUNDRY_RESOURCE];
    return paid('key', `your cloud account (${said.apiProvider})`, said.apiProvider, ...cloud);
  }
  if (said?.authMethod === 'claude.ai') {
    const plan = said.subscriptionType ? ` (${said.subscriptionType})` : '';
    return paid('subscription', `your Claude plan${plan}`, said.orgId ?? home, said.email);
  }
  for (const name of ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY']) {
    if (env[name]) return paid('key', `the API key in ${name}`, env[name]);
  }
  if (said?.apiKeySource) return paid('key', `the API key from ${said.apiKeySource}`, said.apiKeySource, home);
  if (env.CLAUDE_CODE_OAUTH_TOKEN) {
    return paid('subscription', 'the Claude plan behind CLAUDE_CODE_OAUTH_TOKEN', env.CLAUDE_CODE_OAUTH_TOKEN);
  }
  const none = said?.authMethod === 'none';
  return paid('unknown', none ? 'nobody yet: run `claude auth login`' : 'whatever Claude Code is signed in with', home);
}
