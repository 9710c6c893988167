// Finds who pays by reading opencode's files. `opencode auth list` takes seconds, and has no machine-readable output.
import path from 'node:path';
import * as z from 'zod/mini';
import type { Account } from '../../core/journal/agent.ts';
import { InputError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { parseJsonc, readOrEmpty } from '../shared/jsonc.ts';
import { accountId, type Payer, UNRESTRICTED_SHELL } from '../shared/login-status.ts';
import { userConfigs, userFolder } from './user.ts';

const options = z.object({ apiKey: z.optional(z.string()), baseURL: z.optional(z.string()) });
const config = z.object({
  model: z.optional(z.string()),
  provider: z.optional(z.record(z.string(), z.object({ options: z.optional(options) }))),
});
const logins = z.record(z.string(), z.object({ type: z.string() }));

export async function opencodeAccount(argument: string | undefined, env: Env): Promise<Account> {
  if (argument && !/^[^/]+\/./.test(argument)) {
    throw new InputError(
      `opencode names a model as PROVIDER/MODEL, such as opencode:anthropic/claude-sonnet-4-5. Found "${argument}". \`opencode models\` lists them.`,
    );
  }
  const configs = userConfigs(env).flatMap((text) => config.safeParse(parseJsonc(text)).data ?? []);
  const provider = (argument ?? configs.findLast(({ model }) => model)?.model)?.split('/')[0];
  if (!provider) {
    const id = accountId('opencode', userFolder(env, 'DATA'));
    return {
      id,
      payer: 'unknown',
      paidBy: 'whichever provider opencode picks, as no model is named',
      reach: UNRESTRICTED_SHELL,
    };
  }
  const own = Object.assign({}, ...configs.map((each) => each.provider?.[provider]?.options));
  return { ...findPayer(provider, own, env), reach: UNRESTRICTED_SHELL };
}

function findPayer(provider: string, { apiKey, baseURL }: z.infer<typeof options>, env: Env): Payer {
  const data = userFolder(env, 'DATA');
  const paid = (payer: Account['payer'], paidBy: string, whose: string | undefined = data): Payer => ({
    id: accountId('opencode', provider, baseURL, whose),
    payer,
    paidBy,
  });
  if (apiKey) return paid('key', `the API key for "${provider}" in opencode's configuration`, apiKey);
  const login = logins.safeParse(parseJsonc(readOrEmpty(path.join(data, 'auth.json')))).data?.[provider];
  if (login?.type === 'oauth') return paid('subscription', `your plan at "${provider}"`);
  if (login) return paid('key', `the API key for "${provider}" saved by \`opencode auth login\``);
  const usual = `${provider.toUpperCase().replaceAll('-', '_')}_API_KEY`;
  const names = provider === 'google' ? [usual, 'GOOGLE_GENERATIVE_AI_API_KEY', 'GEMINI_API_KEY'] : [usual];
  const name = names.find((each) => env[each]);
  return name ? paid('key', `the API key in ${name}`, env[name]) : paid('unknown', `the provider "${provider}"`);
}
