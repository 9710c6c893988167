// The JSON of GitHub's REST API, from its OpenAPI description.
import type { components } from '@octokit/openapi-types';

type Schemas = components['schemas'];

export type Branch = Schemas['short-branch'];
export type DiffEntry = Schemas['diff-entry'];
export type CheckRun = Schemas['check-run'];
export type CollaboratorPermission = Schemas['repository-collaborator-permission'];
export type CommitStatus = Schemas['simple-commit-status'];
export type Deployment = Schemas['deployment'];
export type DeploymentStatus = Schemas['deployment-status'];
export type IssueEvent = Schemas['issue-event'];
export type Label = Schemas['label'];
export type Release = Schemas['release'];
export type RepositoryJson = Schemas['full-repository'];
export type Comparison = Schemas['commit-comparison'];

// These have a counterpart in core/forge/ that is the same for every forge. convert.ts turns them into that.
export type CommentJson = Schemas['issue-comment'];
export type IssueJson = Schemas['issue'];
export type JobJson = Schemas['job'];
export type ReviewCommentJson = Schemas['pull-request-review-comment'];
export type ReviewJson = Schemas['pull-request-review'];
export type WorkflowJson = Schemas['workflow'];
export type WorkflowRunJson = Schemas['workflow-run'];

/** A pull request in a list lacks the fields that take GitHub long to compute. */
export type PullJson = (Schemas['pull-request-simple'] | Schemas['pull-request']) &
  Partial<Pick<Schemas['pull-request'], 'mergeable_state' | 'comments' | 'review_comments'>>;
