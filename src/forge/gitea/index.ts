// Gitea and Forgejo. This is the only file of the folder that is imported from outside it.

import type { Env } from '../../process/which.ts';
import type { ForgeProvider, ForgeSession } from '../forge.ts';
import { webhooks } from './webhooks.ts';

export const gitea: ForgeProvider = {
  name: 'Gitea',
  webhooks,
  runsGitHubWorkflow: false,
  lacks: {
    actions: ['rerun'],
    events: ['pull_request_review_comment', 'check_suite', 'check_run', 'deployment', 'deployment_status'],
  },

  async serves(env: Env, readOrigin: () => Promise<string | undefined>): Promise<boolean> {
    if (!env.GITEA_URL) return false;
    return (await import('./auth.ts')).isOnServer(await readOrigin(), env);
  },

  pullRef: (number: number): string => `refs/pull/${number}/head`,

  async signIn(origin: string | undefined, env: Env): Promise<ForgeSession> {
    const login = (await import('./auth.ts')).findLogin(origin, env);
    const { GiteaForge } = await import('./forge.ts');
    return { open: (options) => new GiteaForge(login, options) };
  },
};
