// GitHub and GitHub Enterprise. This is the only file of the folder that is imported from outside it.
import type { Env } from '../../process/which.ts';
import type { ForgeProvider, ForgeSession } from '../forge.ts';
import { webhooks } from './webhooks.ts';

export const github: ForgeProvider = {
  name: 'GitHub',
  webhooks,
  runsGitHubWorkflow: true,
  // GitHub is the default. For a repository that is elsewhere, `signIn` says what to set.
  serves: async (): Promise<boolean> => true,
  pullRef: (number: number): string => `refs/pull/${number}/head`,

  async signIn(origin: string | undefined, env: Env): Promise<ForgeSession> {
    const { findLogin } = await import('./auth.ts');
    const login = await findLogin(origin, env);
    const { GitHubForge } = await import('./forge.ts');
    return { open: (options) => new GitHubForge(login, options) };
  },
};
