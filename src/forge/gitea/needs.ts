// Finds out what a token may do, with reads alone.

import type { ForgeNeed, NeedFinding } from '../../core/forge/needs.ts';
import { fallbackOn } from '../errors.ts';
import type { GiteaClient } from './client.ts';
import type { RepositoryJson } from './types.ts';

/** For each need: a list that it reads, and the scope of a token that covers it. */
const PROBES: Partial<Record<ForgeNeed, { path: string; scope: string }>> = {
  'read-issues': { path: '/issues', scope: 'read:issue' },
  'read-pulls': { path: '/pulls', scope: 'read:repository' },
  'read-ci': { path: '/branches', scope: 'read:repository' },
  'read-workflows': { path: '/branches', scope: 'read:repository' },
  'read-contents': { path: '/branches', scope: 'read:repository' },
  'write-issues': { path: '/issues', scope: 'write:issue' },
  'write-pulls': { path: '/issues', scope: 'write:issue and write:repository' },
  merge: { path: '/pulls', scope: 'write:repository' },
};

const NOT_ADMINISTRATOR =
  'Its user must be an administrator of the repository to ask who can write to it. Until then, only the comments of the repository’s owner steer an agent.';

export async function checkNeeds(client: GiteaClient, needs: readonly ForgeNeed[]): Promise<NeedFinding[]> {
  const { permissions } = await client.get<RepositoryJson>('');
  const check = async (need: ForgeNeed): Promise<Omit<NeedFinding, 'need'>> => {
    const probe = PROBES[need];
    if (!probe) return { status: 'partial', detail: 'Gitea has no such thing, and the loop runs without it.' };
    const isReadable = await client.get(probe.path, { limit: 1 }).then(() => true, fallbackOn([403, 404], false));
    if (!isReadable)
      return { status: 'missing', detail: `Give it ${probe.scope}, and see that the repository has that turned on.` };
    if (need === 'read-issues' || need === 'read-pulls')
      return permissions?.admin ? { status: 'granted' } : { status: 'partial', detail: NOT_ADMINISTRATOR };
    if (need.startsWith('read-')) return { status: 'granted' };
    if (!permissions?.push) return { status: 'missing', detail: 'Its user needs write access to the repository.' };
    return { status: 'unknown', detail: `It needs ${probe.scope}, which Gitea shows only when a write is tried.` };
  };
  const findings: NeedFinding[] = [];
  for (const need of needs) findings.push({ need, ...(await check(need)) });
  return findings;
}
