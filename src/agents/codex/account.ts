import type { Account } from '../../core/journal/agent.ts';
import type { Env } from '../../process/which.ts';
import { accountId, type Payer, runStatusCommand } from '../shared/login-status.ts';
import { allowsNetwork, type CodexConfig, codexHome, readConfig } from './config.ts';

export async function codexAccount(_model: string | undefined, env: Env): Promise<Account> {
  const config = readConfig(env);
  const network = allowsNetwork(config) ? 'may use the network' : 'have no network but loopback';
  const reach = `its commands read whatever you can, write only in the worktree and temporary folders, and ${network}`;
  return { ...(providerPayer(config, env) ?? (await openaiPayer(env))), reach };
}

/** Who pays for a custom model provider. Undefined if OpenAI's key or login is used. */
function providerPayer({ model_provider: name, model_providers }: CodexConfig, env: Env): Payer | undefined {
  if (!name || name === 'openai') return undefined;
  const { base_url, env_key, requires_openai_auth } = model_providers?.[name] ?? {};
  if (env_key) {
    const id = accountId('codex', base_url, env[env_key]);
    return { id, payer: 'key', paidBy: `the API key in ${env_key}, at the provider "${name}"` };
  }
  if (requires_openai_auth) return undefined;
  return { id: accountId('codex', base_url ?? name), payer: 'unknown', paidBy: `the provider "${name}"` };
}

/** Codex ignores OPENAI_API_KEY. */
async function openaiPayer(env: Env): Promise<Payer> {
  if (env.CODEX_API_KEY) {
    return { id: accountId('codex', env.CODEX_API_KEY), payer: 'key', paidBy: 'the API key in CODEX_API_KEY' };
  }
  const id = accountId('codex', codexHome(env));
  const { stdout, stderr } = await runStatusCommand('codex', ['login', 'status'], env);
  const said = `${stdout}\n${stderr}`;
  if (/^Logged in using ChatGPT/m.test(said)) return { id, payer: 'subscription', paidBy: 'your ChatGPT plan' };
  if (/^(Logged in using an )?API key/m.test(said)) {
    return { id, payer: 'key', paidBy: 'the API key saved by `codex login`' };
  }
  const none = /^Not logged in/m.test(said);
  return { id, payer: 'unknown', paidBy: none ? 'nobody yet: run `codex login`' : 'whatever Codex is signed in with' };
}
