// The operations of `Forge`, on Gitea's API.

import { setTimeout as sleep } from 'node:timers/promises';
import type { ForgeNeed, NeedFinding } from '../../core/forge/needs.ts';
import type { Target } from '../../core/forge/subject.ts';
import { findMissingLabel } from '../../core/forge/subject.ts';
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
import type { GiteaLogin } from './auth.ts';
import { GiteaStatuses, readCommitCi } from './ci.ts';
import type { Query } from './client.ts';
import { GiteaClient } from './client.ts';
import { readParentNumber, timeAgo, toComment, toIssue, toPull, toReviewComments, toReviews } from './convert.ts';
import { checkNeeds } from './needs.ts';
import { pollEvents } from './poll.ts';
import type {
  CommentJson,
  IssueJson,
  LabelJson,
  PullJson,
  RepositoryJson,
  ReviewCommentJson,
  ReviewJson,
  UserJson,
} from './types.ts';

/** After a push, Gitea calls a pull request not mergeable until it has looked. pawl asks again after each of these pauses. */
const MERGEABLE_PAUSES_MS = [500, 1000, 2000];

export class GiteaForge implements Forge {
  readonly name = 'Gitea';
  readonly policyFolders = ['', '.gitea/', '.forgejo/', '.github/', 'docs/'];
  readonly repository: string;
  readonly cache: ForgeCache;
  readonly omissions: Map<string, string>;
  readonly workflows: WorkflowApi;
  readonly #client: GiteaClient;
  readonly #owner: string;
  #createdAt?: number;

  constructor(login: GiteaLogin, options: ForgeOptions) {
    this.#client = new GiteaClient(login, options);
    this.#owner = login.owner;
    this.repository = this.#client.repository;
    this.cache = this.#client.cache;
    this.omissions = this.#client.omissions;
    this.workflows = new GiteaStatuses(this.#client);
  }

  async checkAccess(): Promise<void> {
    await this.#client.get('');
  }

  checkNeeds(needs: readonly ForgeNeed[]): Promise<NeedFinding[]> {
    return checkNeeds(this.#client, needs);
  }

  async hasWriteAccess(login: string): Promise<boolean | undefined> {
    if (login.toLowerCase() === this.#owner.toLowerCase()) return true;
    const answer = await this.#client
      .get<{ permission: string }>(`/collaborators/${encodeURIComponent(login)}/permission`)
      .catch(fallbackOn([404], { permission: 'none' }))
      .catch(fallbackOn([403], undefined));
    if (answer) return ['owner', 'admin', 'write'].includes(answer.permission);
    this.omissions.set(
      `@${login}`,
      `The comments of ${login} are left out: only an administrator of ${this.repository} may ask Gitea who can write to it. Make the token’s user one.`,
    );
    return undefined;
  }

  async getIssue(number: number): Promise<Issue> {
    return toIssue(await this.#client.get(`/issues/${number}`));
  }

  async listOpenIssues(): Promise<Issue[]> {
    return (await this.#client.listAll<IssueJson>('/issues', { state: 'open', type: 'issues' })).map(toIssue);
  }

  /** Gitea ignores a label that it does not know, and would then list every issue. */
  async sampleOpenIssues(labels: readonly string[], sinceMs?: number): Promise<Issue[]> {
    const query = { state: 'open', type: 'issues', labels: labels[0], since: timeAgo(sinceMs) };
    const issues = await this.#client.sample<IssueJson>('open issues', '/issues', query);
    return issues.map(toIssue).filter((issue) => findMissingLabel(issue, labels) === undefined);
  }

  /** Gitea can only list them by the time when they were opened. */
  async getLatestIssues(count: number): Promise<Issue[]> {
    return (await this.#client.listFirst<IssueJson>(count, '/issues', { state: 'all' })).map(toIssue);
  }

  async createIssue({ title, body, labels }: IssueText & { labels: readonly string[] }): Promise<Issue> {
    return toIssue(await this.#client.write('POST', '/issues', { title, body, labels: await this.#labelIds(labels) }));
  }

  async updateIssue(number: number, { title, body }: IssueText): Promise<Issue> {
    return toIssue(await this.#client.write('PATCH', `/issues/${number}`, { title, body }));
  }

  async close({ number }: Target): Promise<void> {
    await this.#client.write('PATCH', `/issues/${number}`, { state: 'closed' });
  }

  /** The timeline's total counts only the page, so it is read in one piece. */
  async wasReopened({ number }: Target): Promise<boolean> {
    const events = await this.#client.get<{ type: string }[] | null>(`/issues/${number}/timeline`);
    return (events ?? []).some(({ type }) => type === 'reopen');
  }

  async listLabels(): Promise<string[]> {
    return (await this.#labels()).map(({ name }) => name);
  }

  async addLabels({ number }: Target, labels: readonly string[]): Promise<void> {
    await this.#client.write('POST', `/issues/${number}/labels`, { labels: await this.#labelIds(labels) });
  }

  /** Gitea takes the whole list, and refuses all of it for one login that cannot be assigned. */
  async addAssignees({ number }: Target, logins: readonly string[]): Promise<string[]> {
    const possible = (await this.#client.get<UserJson[]>('/assignees')).map(({ login }) => login);
    const added = possible.filter((login) => logins.some((wanted) => wanted.toLowerCase() === login.toLowerCase()));
    const { assignees } = await this.getIssue(number);
    if (added.length === 0) return assignees;
    const all = [...new Set([...assignees, ...added])];
    return toIssue(await this.#client.write('PATCH', `/issues/${number}`, { assignees: all })).assignees;
  }

  /** This list has no pages. */
  async listComments({ number }: Target): Promise<IssueComment[]> {
    const comments = await this.#client.get<CommentJson[]>(`/issues/${number}/comments`);
    return (await this.#withTrueAuthors(comments)).map(toComment);
  }

  /** Gitea has no list of a repository's review comments, so they are read from each pull request that has changed. */
  async sampleComments(sinceMs: number): Promise<RecentComment[]> {
    const comments = await this.#client.listAll<CommentJson>('/issues/comments', { since: timeAgo(sinceMs) });
    const recent = (await this.#withTrueAuthors(comments)).map(
      (json): RecentComment => ({
        ...toComment(json),
        kind: 'comment',
        number: readParentNumber(json),
        isOnPull: json.pull_request_url !== '',
      }),
    );
    for (const { number } of await this.#samplePulls('pull requests', { state: 'all' }, sinceMs)) {
      const own = (await this.listReviewComments(number)).filter(
        ({ updatedAt }) => Date.now() - Date.parse(updatedAt) <= sinceMs,
      );
      recent.push(
        ...own.map((comment): RecentComment => ({ ...comment, kind: 'review-comment', number, isOnPull: true })),
      );
    }
    return recent;
  }

  async createComment({ number }: Target, body: string): Promise<IssueComment> {
    return toComment(await this.#client.write('POST', `/issues/${number}/comments`, { body }));
  }

  async updateComment(_: Target, id: number, body: string): Promise<IssueComment> {
    return toComment(await this.#client.write('PATCH', `/issues/comments/${id}`, { body }));
  }

  /** A real conflict is waited for only once for each pair of commits. */
  async getPull(number: number): Promise<PullRequest> {
    let json = await this.#client.get<PullJson>(`/pulls/${number}`);
    const key = (): string => `conflict ${json.head.sha} ${json.base.sha}`;
    for (const pause of MERGEABLE_PAUSES_MS) {
      if (json.state !== 'open' || json.mergeable || json.draft || (await this.cache.get(key()))) return toPull(json);
      await sleep(pause);
      json = await this.#client.get(`/pulls/${number}`);
    }
    if (!json.mergeable) await this.cache.set(key(), true);
    return toPull(json);
  }

  async listOpenPulls(): Promise<PullRequest[]> {
    return (await this.#client.listAll<PullJson>('/pulls', { state: 'open' })).map(toPull);
  }

  sampleOpenPulls(sinceMs?: number): Promise<PullRequest[]> {
    return this.#samplePulls('open pull requests', { state: 'open' }, sinceMs);
  }

  /** Forgejo and older versions of Gitea cannot filter by the base. */
  async sampleClosedPulls(base: string, sinceMs?: number): Promise<PullRequest[]> {
    const pulls = await this.#samplePulls('closed pull requests', { state: 'closed', base_branch: base }, sinceMs);
    return pulls.filter((pull) => pull.base === base);
  }

  /** Gitea can look a pull request up only by both of its branches, so the list is searched, newest first. */
  async findPullFromBranch(branch: string): Promise<PullRequest | undefined> {
    const isWanted = ({ head, base }: PullJson): boolean => head.label === branch && head.repo_id === base.repo_id;
    const found = (await this.#client.listAll('/pulls', { state: 'all' }, isWanted)).find(isWanted);
    return found && toPull(found);
  }

  async listReviews(number: number): Promise<PullReview[]> {
    return toReviews(await this.#reviews(number));
  }

  async listReviewComments(number: number): Promise<ReviewComment[]> {
    const comments: ReviewCommentJson[] = [];
    for (const { id } of (await this.#reviews(number)).filter(({ comments_count }) => comments_count > 0))
      comments.push(...(await this.#client.get<ReviewCommentJson[]>(`/pulls/${number}/reviews/${id}/comments`)));
    return toReviewComments(await this.#withTrueAuthors(comments));
  }

  async listChangedFiles(number: number): Promise<string[]> {
    return (await this.#client.listAll<{ filename: string }>(`/pulls/${number}/files`)).map(({ filename }) => filename);
  }

  /** A draft is a pull request with this prefix. */
  async createPull({ title, head, base, body, draft }: NewPullRequest): Promise<PullRequest> {
    const into = base ?? (await this.#client.get<RepositoryJson>('')).default_branch;
    return toPull(
      await this.#client.write('POST', '/pulls', { title: draft ? `WIP: ${title}` : title, head, base: into, body }),
    );
  }

  async mergePull(number: number, commit: string, method: 'merge' | 'squash' | 'rebase'): Promise<MergeResult> {
    await this.#client.write('POST', `/pulls/${number}/merge`, { Do: method, head_commit_id: commit });
    return 'merged';
  }

  readCi(commit: string): Promise<CommitCi> {
    return readCommitCi(this.#client, commit);
  }

  pollEvents(name: string): Promise<PolledEvent[]> {
    return pollEvents(this.#client, name);
  }

  /** Without requests for a review, and without the reviews that are still being written. */
  async #reviews(number: number): Promise<ReviewJson[]> {
    const reviews = await this.#client.listAll<ReviewJson>(`/pulls/${number}/reviews`);
    return this.#withTrueAuthors(reviews.filter(({ state }) => state !== 'REQUEST_REVIEW' && state !== 'PENDING'));
  }

  /**
   * A migration credits strangers' posts to the person who ran it, and the API does not show that. Such a post is older than the
   * repository, and here has no author, so that it cannot steer an agent.
   */
  async #withTrueAuthors<Json extends CommentJson | ReviewCommentJson | ReviewJson>(posts: Json[]): Promise<Json[]> {
    if (posts.length === 0) return posts;
    this.#createdAt ??= Date.parse((await this.#client.get<RepositoryJson>('')).created_at);
    const createdAt = this.#createdAt;
    const timeOf = (post: CommentJson | ReviewCommentJson | ReviewJson): string =>
      'created_at' in post ? post.created_at : post.submitted_at;
    return posts.map((post) => (Date.parse(timeOf(post)) < createdAt ? { ...post, user: null } : post));
  }

  async #samplePulls(what: string, query: Query, sinceMs = Number.POSITIVE_INFINITY): Promise<PullRequest[]> {
    const isOld = ({ updated_at }: PullJson): boolean => Date.now() - Date.parse(updated_at) > sinceMs;
    return (await this.#client.sample(what, '/pulls', { ...query, sort: 'recentupdate' }, isOld)).map(toPull);
  }

  /** An organisation's labels can be used in all of its repositories. */
  async #labels(): Promise<LabelJson[]> {
    const shared = await this.#client
      .listAll<LabelJson>(`//orgs/${this.#owner}/labels`)
      .catch(fallbackOn([403, 404], []));
    return [...(await this.#client.listAll<LabelJson>('/labels')), ...shared];
  }

  async #labelIds(names: readonly string[]): Promise<number[]> {
    const labels = names.length > 0 ? await this.#labels() : [];
    return names.flatMap((wanted) => labels.find(({ name }) => name.toLowerCase() === wanted.toLowerCase())?.id ?? []);
  }
}
