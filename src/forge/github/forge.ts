// The operations of `Forge`, on GitHub's API.

import type { ForgeNeed, NeedFinding } from '../../core/forge/needs.ts';
import type { Target } from '../../core/forge/subject.ts';
import type {
  Issue,
  IssueComment,
  PullRequest,
  PullReview,
  RecentComment,
  ReviewComment,
} from '../../core/forge/types.ts';
import { fallbackOn } from '../errors.ts';
import type {
  CommitCi,
  Forge,
  ForgeCache,
  ForgeOptions,
  MergeResult,
  NewPullRequest,
  PolledEvent,
  WorkflowApi,
} from '../forge.ts';
import type { IssueText } from '../tracker.ts';
import type { GitHubLogin } from './auth.ts';
import { GitHubActions } from './ci.ts';
import { GitHubClient, NEWEST_FIRST, type Query } from './client.ts';
import { readCommitCi } from './commit-ci.ts';
import { isOnPull, readParentNumber, toComment, toIssue, toPull, toReview, toReviewComment } from './convert.ts';
import { mergePull } from './merge.ts';
import { checkNeeds } from './needs.ts';
import { pollEvents } from './poll.ts';
import { listResolvedComments } from './review-threads.ts';
import type {
  CollaboratorPermission,
  CommentJson,
  Comparison,
  DiffEntry,
  IssueEvent,
  IssueJson,
  Label,
  PullJson,
  RepositoryJson,
  ReviewCommentJson,
  ReviewJson,
} from './types.ts';

/** GitHub lists no more files than this for one pull request. */
const MAX_CHANGED_FILES = 3000;

type RepositoryName = Pick<GitHubLogin, 'owner' | 'name'>;

export class GitHubForge implements Forge {
  readonly name = 'GitHub';
  readonly policyFolders = ['', '.github/', 'docs/'];
  readonly repository: string;
  readonly cache: ForgeCache;
  readonly omissions: Map<string, string>;
  readonly workflows: WorkflowApi;
  readonly #client: GitHubClient;
  readonly #login: GitHubLogin;
  readonly #options: ForgeOptions;
  readonly #headRepository: RepositoryName;

  /** `headRepository` has the branches from which pawl opens pull requests. */
  constructor(login: GitHubLogin, options: ForgeOptions, headRepository: RepositoryName = login) {
    this.#client = new GitHubClient(login, options);
    this.#login = login;
    this.#options = options;
    this.#headRepository = headRepository;
    this.repository = this.#client.repository;
    this.cache = this.#client.cache;
    this.omissions = this.#client.omissions;
    this.workflows = new GitHubActions(this.#client);
  }

  async checkAccess(): Promise<void> {
    await this.#client.get('');
  }

  checkNeeds(needs: readonly ForgeNeed[]): Promise<NeedFinding[]> {
    return checkNeeds(this.#client, needs);
  }

  async findUpstream(): Promise<Forge | undefined> {
    const { parent } = await this.#client.get<RepositoryJson>('');
    if (!parent) return undefined;
    const login = { ...this.#login, owner: parent.owner.login, name: parent.name };
    return new GitHubForge(login, this.#options, this.#login);
  }

  async branchHasCommit(branch: string, commit: string): Promise<boolean> {
    const comparison = await this.#client
      .get<Comparison>(`/compare/${encodeURIComponent(branch)}...${commit}`, { per_page: 1 })
      .catch(fallbackOn([404], undefined));
    return comparison?.ahead_by === 0;
  }

  async hasWriteAccess(login: string): Promise<boolean | undefined> {
    const answer = await this.#client
      .get<CollaboratorPermission>(`/collaborators/${encodeURIComponent(login)}/permission`)
      .catch(fallbackOn([404], { permission: 'none' }))
      .catch(fallbackOn([403], undefined));
    return answer && ['admin', 'maintain', 'write'].includes(answer.permission);
  }

  async getIssue(number: number): Promise<Issue> {
    return toIssue(await this.#client.get(`/issues/${number}`));
  }

  async listOpenIssues(): Promise<Issue[]> {
    const issues = await this.#client.listAll<IssueJson>('/issues', { state: 'open' });
    return issues.map(toIssue).filter(({ isPull }) => !isPull);
  }

  async sampleOpenIssues(labels: readonly string[], sinceMs?: number): Promise<Issue[]> {
    const query = { state: 'open', labels: labels.join(',') || undefined };
    const issues = await this.#sampleChanged<IssueJson>('open issues and pull requests', '/issues', query, sinceMs);
    return issues.map(toIssue).filter(({ isPull }) => !isPull);
  }

  async getLatestIssues(count: number): Promise<Issue[]> {
    const issues = await this.#client.get<IssueJson[]>('/issues', { state: 'all', per_page: count, ...NEWEST_FIRST });
    return issues.map(toIssue);
  }

  async createIssue({ title, body, labels }: IssueText & { labels: readonly string[] }): Promise<Issue> {
    return toIssue(await this.#client.write('POST', '/issues', { title, body, labels }));
  }

  async updateIssue(number: number, { title, body }: IssueText): Promise<Issue> {
    return toIssue(await this.#client.write('PATCH', `/issues/${number}`, { title, body }));
  }

  async close({ number, type }: Target): Promise<void> {
    const reason = type === 'issue' ? 'not_planned' : undefined;
    await this.#client.write('PATCH', `/issues/${number}`, { state: 'closed', state_reason: reason });
  }

  /** An issue has a field that says so. For a pull request, only its events show it. */
  async wasReopened({ number }: Target): Promise<boolean> {
    const issue = await this.#client.get<IssueJson>(`/issues/${number}`);
    if (!issue.pull_request) return issue.state_reason === 'reopened';
    const events = await this.#client.listAll<IssueEvent>(`/issues/${number}/events`);
    return events.some(({ event }) => event === 'reopened');
  }

  async listLabels(): Promise<string[]> {
    const labels = await this.#client.listAll<Label>('/labels');
    return labels.map(({ name }) => name);
  }

  async addLabels({ number }: Target, labels: readonly string[]): Promise<void> {
    await this.#client.write('POST', `/issues/${number}/labels`, { labels });
  }

  async addAssignees({ number }: Target, logins: readonly string[]): Promise<string[]> {
    const issue = await this.#client.write<IssueJson>('POST', `/issues/${number}/assignees`, { assignees: logins });
    return toIssue(issue).assignees;
  }

  async listComments({ number }: Target): Promise<IssueComment[]> {
    const comments = await this.#client.listAll<CommentJson>(`/issues/${number}/comments`);
    return comments.map(toComment);
  }

  async sampleComments(sinceMs: number): Promise<RecentComment[]> {
    const comments = await this.#sampleChanged<CommentJson>('comments', '/issues/comments', {}, sinceMs);
    const onFiles = await this.#sampleChanged<ReviewCommentJson>('review comments', '/pulls/comments', {}, sinceMs);
    const toRecent = (json: CommentJson | ReviewCommentJson, kind: RecentComment['kind']): RecentComment => ({
      ...toComment(json),
      kind,
      number: readParentNumber(json),
      isOnPull: isOnPull(json),
    });
    return [
      ...comments.map((json) => toRecent(json, 'comment')),
      ...onFiles.map((json) => ({ ...toRecent(json, 'review-comment'), path: json.path })),
    ];
  }

  async createComment({ number }: Target, body: string): Promise<IssueComment> {
    return toComment(await this.#client.write('POST', `/issues/${number}/comments`, { body }));
  }

  async updateComment(_: Target, id: number, body: string): Promise<IssueComment> {
    return toComment(await this.#client.write('PATCH', `/issues/comments/${id}`, { body }));
  }

  async getPull(number: number): Promise<PullRequest> {
    return toPull(await this.#client.get(`/pulls/${number}`));
  }

  async listOpenPulls(): Promise<PullRequest[]> {
    const pulls = await this.#client.listAll<PullJson>('/pulls', { state: 'open' });
    return pulls.map(toPull);
  }

  async sampleOpenPulls(sinceMs?: number): Promise<PullRequest[]> {
    const pulls = await this.#sampleChanged<PullJson>('open pull requests', '/pulls', { state: 'open' }, sinceMs);
    return pulls.map(toPull);
  }

  async sampleClosedPulls(base: string, sinceMs?: number): Promise<PullRequest[]> {
    const query = { state: 'closed', base };
    const pulls = await this.#sampleChanged<PullJson>('closed pull requests', '/pulls', query, sinceMs);
    return pulls.map(toPull);
  }

  async findPullFromBranch(branch: string): Promise<PullRequest | undefined> {
    const query = { state: 'all', head: `${this.#headRepository.owner}:${branch}` };
    const pulls = await this.#client.listAll<PullJson>('/pulls', query);
    return pulls.map(toPull).find(({ head }) => head.branch === branch);
  }

  async listReviews(number: number): Promise<PullReview[]> {
    const reviews = await this.#client.listAll<ReviewJson>(`/pulls/${number}/reviews`);
    return reviews.map(toReview);
  }

  async listReviewComments(number: number): Promise<ReviewComment[]> {
    const comments = await this.#client.listAll<ReviewCommentJson>(`/pulls/${number}/comments`);
    if (comments.length === 0) return [];
    const resolved = await listResolvedComments(this.#client, number);
    return comments.map((comment) => toReviewComment(comment, resolved));
  }

  async listChangedFiles(number: number): Promise<string[]> {
    const files = await this.#client.listAll<DiffEntry>(`/pulls/${number}/files`);
    if (files.length >= MAX_CHANGED_FILES)
      this.omissions.set(`files of #${number}`, `GitHub lists only the first ${MAX_CHANGED_FILES} changed files.`);
    return files.map(({ filename }) => filename);
  }

  async createPull({ title, head, base, body, draft }: NewPullRequest): Promise<PullRequest> {
    return toPull(await this.#client.write('POST', '/pulls', { title, ...this.#nameHead(head), base, body, draft }));
  }

  mergePull(number: number, commit: string, method: 'merge' | 'squash' | 'rebase'): Promise<MergeResult> {
    return mergePull(this.#client, number, commit, method);
  }

  readCi(commit: string): Promise<CommitCi> {
    return readCommitCi(this.#client, commit);
  }

  pollEvents(name: string): Promise<PolledEvent[]> {
    return pollEvents(this.#client, name);
  }

  /** A fork with the same owner as its upstream must be named in full. */
  #nameHead(branch: string): { head: string; head_repo?: string } {
    const { owner, name } = this.#headRepository;
    if (`${owner}/${name}` === this.repository) return { head: branch };
    return { head: `${owner}:${branch}`, head_repo: owner === this.#login.owner ? `${owner}/${name}` : undefined };
  }

  /** GitHub's own parameter `since` is not used: it would make a new address each time, and so defeat the cache. */
  #sampleChanged<Entry extends { updated_at: string }>(
    what: string,
    path: string,
    query: Query,
    sinceMs: number | undefined,
  ): Promise<Entry[]> {
    const stopBefore = (entry: Entry): boolean =>
      sinceMs !== undefined && Date.now() - Date.parse(entry.updated_at) > sinceMs;
    return this.#client.sample(path, { ...query, ...NEWEST_FIRST }, { what, stopBefore });
  }
}
