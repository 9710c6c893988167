// What pawl needs from a host of repositories, issues and pull requests. To add a forge, implement `ForgeProvider` in a
// folder beside `github/`, and list it in registry.ts. Rules that hold for every forge do not go into that folder.

import type { JobLogLine } from '../core/forge/ci/job-log.ts';
import type { CiStatus } from '../core/forge/ci/status.ts';
import type { Workflow, WorkflowJob, WorkflowRun } from '../core/forge/ci/workflows.ts';
import type { EventPayload, ForgeEvent } from '../core/forge/events.ts';
import type { ForgeLacks } from '../core/forge/lacks.ts';
import type { ForgeNeed, NeedFinding } from '../core/forge/needs.ts';
import type { PullRequest, PullReview, ReviewComment } from '../core/forge/types.ts';
import type { Env } from '../process/which.ts';
import type { IssueText, Tracker } from './tracker.ts';

/** One kind of forge. Every command may load this object, so it imports its API client only in `signIn`. */
export interface ForgeProvider {
  /** For messages, such as "GitHub". */
  name: string;
  /** Whether the repository is on this forge. `readOrigin` starts git, so look at `env` first. */
  serves(env: Env, readOrigin: () => Promise<string | undefined>): Promise<boolean>;
  /** Finds the repository and a token, without a request. Throws an `InputError` that says what is missing. */
  signIn(origin: string | undefined, env: Env): Promise<ForgeSession>;
  /** The git ref under which `origin` has a pull request's commit, even if the pull request comes from a fork. */
  pullRef(number: number): string;
  webhooks: WebhookFormat;
  /** Whether it runs the workflow that `pawl init --service actions` writes. */
  runsGitHubWorkflow: boolean;
  /** What a loop file may name, and this forge does not have. */
  lacks?: ForgeLacks;
}

export interface ForgeSession {
  open(options: ForgeOptions): Forge;
}

export interface ForgeOptions {
  /** Shared by all repositories and tokens, so a forge adds its own prefix to each key. */
  cache: ForgeCache;
  /** Whether the part of the rate limit that is reserved for actions may be used. */
  mayUseReserve: boolean;
  /** Must be called immediately before each write is sent. If it throws, the write is not sent. */
  beforeWrite?: () => Promise<void>;
}

/** Keeps answers and rate limits from one process to the next. */
export interface ForgeCache {
  get<T>(key: string): Promise<T | undefined>;
  set(key: string, value: unknown): Promise<void>;
}

/**
 * One repository on a forge. A failed request throws a `ForgeError`.
 *
 * A list is never cut silently. A `list…` method returns every entry, or throws `ListTooLong`. A `sample…` method returns
 * the most recent entries, and says in `omissions` if it left older entries out. Its `sinceMs` is a maximum age.
 */
export interface Forge extends Tracker {
  /** For messages, such as "GitHub". */
  readonly name: string;
  /** Such as "acme/widgets". */
  readonly repository: string;
  /** A cache whose keys belong to this repository alone. */
  readonly cache: ForgeCache;
  /** What could not be read, with the reason. The code that opened the forge shows these to the user. */
  readonly omissions: Map<string, string>;
  /** The folders in which the forge looks for files such as CONTRIBUTING.md. Each is empty or ends in a slash. */
  readonly policyFolders: readonly string[];
  /** Absent if the forge has no CI of its own. `readCi` still reports the results of other CI. */
  readonly workflows?: WorkflowApi;

  /** Throws if the token cannot read the repository. */
  checkAccess(): Promise<void>;
  /** One finding for each need. It only reads, and throws if the token cannot read the repository at all. */
  checkNeeds(needs: readonly ForgeNeed[]): Promise<NeedFinding[]>;
  /** The repository that this is a fork of, if any. Its `createPull` and `findPullFromBranch` take a branch of the fork. */
  findUpstream?(): Promise<Forge | undefined>;
  /** Needed with `findUpstream`. False too if there is no such branch. */
  branchHasCommit?(branch: string, commit: string): Promise<boolean>;
  /** Undefined if the token is not allowed to ask. */
  hasWriteAccess(login: string): Promise<boolean | undefined>;

  /** Only this method gives a pull request's merge state, once the forge has worked it out. Lists need not. */
  getPull(number: number): Promise<PullRequest>;
  listOpenPulls(): Promise<PullRequest[]>;
  sampleOpenPulls(sinceMs?: number): Promise<PullRequest[]>;
  /** The pull requests into `base` that were merged or closed. */
  sampleClosedPulls(base: string, sinceMs?: number): Promise<PullRequest[]>;
  /** The pull request, in any state, that comes from this branch of the repository itself. */
  findPullFromBranch(branch: string): Promise<PullRequest | undefined>;
  /** Oldest first. */
  listReviews(number: number): Promise<PullReview[]>;
  listReviewComments(number: number): Promise<ReviewComment[]>;
  /** The paths that a pull request changes. If the forge itself limits this list, `omissions` says so. */
  listChangedFiles(number: number): Promise<string[]>;
  createPull(input: NewPullRequest): Promise<PullRequest>;
  /** Must fail if `commit` is no longer the pull request's head. */
  mergePull(number: number, commit: string, method: 'merge' | 'squash' | 'rebase'): Promise<MergeResult>;

  readCi(commit: string): Promise<CommitCi>;
  /** The latest entries that stand for events of this name, newest first. The names are those in `FORGE_EVENTS`. */
  pollEvents(name: string): Promise<PolledEvent[]>;
}

/** `queued`: the pull request waits in a merge queue, which merges it later or drops it. */
export type MergeResult = 'merged' | 'queued';

/** A forge's own CI, such as GitHub Actions. Runs are newest first, and only those of workflows that have a file. */
export interface WorkflowApi {
  /** `branch` is the one whose runs are wanted, for a forge that knows its workflows only by their runs. */
  listWorkflows(branch?: string): Promise<Workflow[]>;
  /** A workflow's runs on a branch, back to its last green run at least. Runs for pull requests are left out. */
  sampleRunsSinceGreen(workflow: number, branch: string): Promise<WorkflowRun[]>;
  /** The runs of all workflows on all branches. */
  sampleRuns(sinceMs: number): Promise<WorkflowRun[]>;
  listJobs(run: number): Promise<WorkflowJob[]>;
  /** The non-empty lines of the step that failed. */
  readFailedStep(job: number): Promise<JobLogLine[]>;
  /** Does nothing if anybody has re-run the run already. */
  rerunFailedJobs?(run: number): Promise<void>;
  /** Whether `ForgeEvent.checkSuite` belongs to the workflow in which pawl itself runs. */
  isOwnCheckSuite?(suite: number): Promise<boolean>;
}

export interface NewPullRequest extends IssueText {
  /** The branch with the work, and the branch that it is to be merged into. */
  head: string;
  base?: string;
  draft: boolean;
}

export interface CommitCi {
  /** A workflow run that has not finished is among these, as `pending`. */
  statuses: CiStatus[];
  /** The ids of the failed workflow runs that can be re-run. */
  reruns: number[];
}

export interface PolledEvent {
  /** Changes when something happens that counts as a new event. It is stored, so it must stay stable. */
  stamp: string;
  /** Changes with any change at all, even one that pawl made. */
  changeStamp?: string;
  /** As similar to the webhook's payload as the list allows. `WebhookFormat.readEvent` reads it. */
  payload: EventPayload;
}

/** How a forge sends webhooks. A loop's own `webhook:` takes deliveries in the same format, from any sender. */
export interface WebhookFormat {
  /** `POST /hooks/<sharedPath>` takes the repository's events for all loops. */
  sharedPath: string;
  /** The environment variable with the secret of that shared webhook. If it is not set, pawl polls. */
  sharedSecretEnv: string;
  /** The name of the header with the signature, for messages. */
  signatureHeader: string;
  readHeaders(headers: Headers): DeliveryHeaders;
  /** False if there is no secret. */
  isSigned(body: Uint8Array, secret: string | undefined, headers: Headers): Promise<boolean>;
  /** The payload may be any JSON object. */
  readEvent(payload: EventPayload): ForgeEvent;
}

export interface DeliveryHeaders {
  id?: string;
  /** The event's name, as in `FORGE_EVENTS`. */
  event?: string;
  /** The forge is only testing the webhook. */
  isPing: boolean;
}
