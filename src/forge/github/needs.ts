// Finds out what a token may do, with reads alone.
import type { ForgeNeed, NeedFinding } from '../../core/forge/needs.ts';
import { hasStatus } from '../errors.ts';
import type { GitHubClient } from './client.ts';
import type { RepositoryJson } from './types.ts';

type Verdict = Omit<NeedFinding, 'need'>;
type ReadNeed = Extract<ForgeNeed, `read-${string}`>;
type WriteNeed = Exclude<ForgeNeed, ReadNeed>;

/** A list that the need reads, and GitHub's name for the permission. `{branch}` is the default branch. */
interface Probe {
  path: string;
  permission: string;
}

const WORKFLOW_RUNS: Probe = { path: '/actions/runs', permission: 'Actions' };

const PROBES: Record<ReadNeed, Probe[]> = {
  'read-issues': [{ path: '/issues', permission: 'Issues' }],
  'read-pulls': [{ path: '/pulls', permission: 'Pull requests' }],
  'read-ci': [{ path: '/commits/{branch}/status', permission: 'Commit statuses' }, WORKFLOW_RUNS],
  'read-workflows': [WORKFLOW_RUNS],
  'read-contents': [{ path: '/branches', permission: 'Contents' }],
  'read-deployments': [{ path: '/deployments', permission: 'Deployments' }],
};

const CHECK_RUNS: Probe = { path: '/commits/{branch}/check-runs', permission: 'Checks' };

/** `read` is a need that the write permission includes. */
const WRITES: Record<WriteNeed, { permission: string; read: ReadNeed }> = {
  'write-issues': { permission: 'Issues', read: 'read-issues' },
  'write-pulls': { permission: 'Pull requests', read: 'read-pulls' },
  'write-workflows': { permission: 'Actions', read: 'read-workflows' },
  merge: { permission: 'Contents', read: 'read-contents' },
};

export const WITHOUT_CHECK_RUNS =
  'The token cannot read check runs, so pawl sees only GitHub Actions and commit statuses, and no checks of other apps.';

interface Access {
  client: GitHubClient;
  repository: RepositoryJson;
  /** Only a classic token, or one of an OAuth app such as gh, has scopes. */
  scopes?: string[];
}

export async function checkNeeds(client: GitHubClient, needs: readonly ForgeNeed[]): Promise<NeedFinding[]> {
  const { data: repository, headers } = await client.getWithHeaders<RepositoryJson>('');
  const scopes = headers['x-oauth-scopes']?.toString().split(/,\s*/);
  const access = { client, repository, scopes };
  const findings: NeedFinding[] = [];
  for (const need of needs) {
    const verdict = need in PROBES ? checkRead(access, need as ReadNeed) : checkWrite(access, need as WriteNeed);
    findings.push({ need, ...(await verdict) });
  }
  return findings;
}

async function checkRead(access: Access, need: ReadNeed): Promise<Verdict> {
  if (need === 'read-issues' && !access.repository.has_issues)
    return { status: 'missing', detail: 'The repository has issues turned off.' };
  const refused: string[] = [];
  let unknown: Verdict | undefined;
  for (const probe of PROBES[need]) {
    const verdict = await tryProbe(access, probe);
    if (verdict.status === 'missing') refused.push(`"${probe.permission}: read"`);
    if (verdict.status === 'unknown') unknown = verdict;
  }
  if (refused.length > 0) return { status: 'missing', detail: `Give it ${refused.join(' and ')}.` };
  if (need === 'read-ci' && (await tryProbe(access, CHECK_RUNS)).status === 'missing')
    return { status: 'partial', detail: WITHOUT_CHECK_RUNS };
  return unknown ?? { status: 'granted' };
}

async function tryProbe({ client, repository }: Access, { path }: Probe): Promise<Verdict> {
  try {
    await client.get(path.replace('{branch}', encodeURIComponent(repository.default_branch)), { per_page: 1 });
    return { status: 'granted' };
  } catch (error) {
    if (hasStatus(error, [403])) return { status: 'missing' };
    // The repository may have no commit yet, or the server no Actions.
    if (hasStatus(error, [404, 409, 410, 422])) return { status: 'unknown', detail: error.message };
    throw error;
  }
}

async function checkWrite(access: Access, need: WriteNeed): Promise<Verdict> {
  const { repository, scopes } = access;
  const { permission, read } = WRITES[need];
  if (repository.archived) return { status: 'missing', detail: 'The repository is archived.' };
  if (scopes && !scopes.includes('repo') && (repository.private || !scopes.includes('public_repo')))
    return { status: 'missing', detail: 'Give it the scope "repo".' };
  const byRole = checkRole(repository, need);
  if (byRole?.status === 'missing') return byRole;
  const readable = await checkRead(access, read);
  if (scopes) return readable.status === 'missing' ? readable : (byRole ?? { status: 'granted' });
  const name = `"${permission}: write"`;
  if (readable.status === 'missing') return { status: 'missing', detail: `Give it ${name}.` };
  return byRole ?? { status: 'unknown', detail: `It needs ${name}, which GitHub shows only when a write is tried.` };
}

/** `permissions` are those of the token's user, and not of the token. An app has no user, and gets none at all. */
function checkRole({ permissions }: RepositoryJson, need: WriteNeed): Verdict | undefined {
  if (!permissions?.pull || permissions.push) return undefined;
  if (need === 'merge' || need === 'write-workflows')
    return { status: 'missing', detail: 'Its user needs the role Write in the repository.' };
  if (permissions.triage) return undefined;
  return { status: 'partial', detail: 'Its user needs the role Triage to label, assign or close.' };
}
