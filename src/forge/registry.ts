import type { Env } from '../process/which.ts';
import type { ForgeProvider } from './forge.ts';
import { gitea } from './gitea/index.ts';
import { github } from './github/index.ts';

/** The first provider that serves a repository is used. GitHub serves every repository, so it must stay last. */
const PROVIDERS: readonly ForgeProvider[] = [gitea, github];

/** `readOrigin` gives the address of the remote `origin`. It is only called if a provider needs the address. */
export async function chooseProvider(env: Env, readOrigin: () => Promise<string | undefined>): Promise<ForgeProvider> {
  for (const provider of PROVIDERS) {
    if (await provider.serves(env, readOrigin)) return provider;
  }
  throw new Error('No forge provider serves this repository.');
}
