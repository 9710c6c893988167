import { allowMatcher, denyMatcher, type Matcher } from '../shared/globs.ts';
import { formatList } from '../shared/text.ts';
import { count } from '../shared/units.ts';
import type { Budget, Goal } from './goal.ts';

/** A file that differs between two trees. */
export interface TreeChange {
  path: string;
  status: 'added' | 'changed' | 'deleted';
  /** Its git mode and object id after the change, as `git update-index --index-info` takes them. */
  entry: string;
  added: number;
  removed: number;
}

/** The mode of an entry that points to another repository's commit. */
export const GITLINK = '160000';

export const SECRET_FILES: readonly string[] = [
  '.env',
  '.env.*',
  '!.env.{example,sample,template,dist,defaults}',
  '!.env.*.{example,sample,template}',
  '*.{pem,key,p12,pfx,jks,keystore}',
  'id_{rsa,dsa,ecdsa,ed25519}',
  '.netrc',
  '.pypirc',
  '.git-credentials',
  '**/.aws/credentials',
  'secrets.{json,yaml,yml,toml}',
];

/** No builder of pawl's may change these, and a person must review them in work from outside. */
export const GUARDED_PATHS: readonly string[] = [...SECRET_FILES, '.pawl'];

export const REVIEW_PATHS: readonly string[] = [
  '{auth,authn,authz,authentication,authorization,oauth,payment,payments,billing,migrations,migrate}',
  '{auth,authentication,authorization,oauth,payment,payments,billing}.*',
  '.github/workflows',
  '.github/actions',
  '.{gitea,forgejo}/workflows',
  '.woodpecker{,.yml,.yaml}',
  '.gitlab-ci.yml',
  '.circleci',
  '.buildkite',
  'azure-pipelines.yml',
  'Jenkinsfile',
];

const LOCKFILES = ['*.lock', '*.lockb', 'package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'go.sum'];

/** Whether a path may change. Secret files and `.pawl/` may change only if `allow` names the exact file. */
export function inScope(goal: Pick<Goal, 'allow' | 'deny' | 'within'>): Matcher {
  const stated = inStatedScope(goal);
  const guarded = denyMatcher(GUARDED_PATHS);
  return (path: string): boolean => stated(path) && (!guarded(path) || allowsByName(goal, path));
}

/** Whether the goal's own lists let a path change. */
function inStatedScope(goal: Pick<Goal, 'allow' | 'deny' | 'within'>): Matcher {
  const allowed = allowMatcher(goal.allow);
  const narrower = (goal.within ?? []).map(allowMatcher);
  const denied = denyMatcher(goal.deny);
  return (path: string): boolean =>
    (goal.allow.length === 0 || allowed(path)) && narrower.every((allows) => allows(path)) && !denied(path);
}

export function allowsByName(goal: Pick<Goal, 'allow'>, path: string): boolean {
  return goal.allow.some((glob) => glob.replace(/^\.?\//, '') === path);
}

/** Lines added and removed. Lockfiles do not count: they are generated, and nobody reviews them. */
function countLines(changes: readonly TreeChange[]): number {
  const generated = denyMatcher(LOCKFILES);
  return changes.reduce((sum, { path, added, removed }) => sum + (generated(path) ? 0 : added + removed), 0);
}

/** Why a change is too large to deliver, if it is. */
export function describeOversize(changes: readonly TreeChange[], budget: Budget): string | undefined {
  if (changes.length > budget.files) {
    return `The change touches ${count(changes.length, 'file')}, and the budget is ${count(budget.files, 'file')}.`;
  }
  const lines = countLines(changes);
  if (lines <= budget.lines) return undefined;
  return `The change has ${count(lines, 'line')}, and the budget is ${count(budget.lines, 'line')}.`;
}

/** Whether the goal may change nothing but documentation, and protects none of it by name. */
export function allowsOnlyDocs({ allow, protect }: Pick<Goal, 'allow' | 'protect'>): boolean {
  const isDocs = (glob: string): boolean => /^\/?docs?(\/\**)?$|\.(mdx?|rst|adoc)$/i.test(glob);
  return allow.length > 0 && allow.every(isDocs) && protect.length === 0;
}

/** pawl undoes what its own builder changes outside the scope. Work from elsewhere is refused for it. */
export function describeOutOfScope(changes: readonly TreeChange[], goal: Goal): string | undefined {
  const allowed = inStatedScope(goal);
  const outside = changes.map(({ path }) => path).filter((path) => !allowed(path));
  return outside.length > 0 ? `The change touches ${formatList(outside, 10)}, outside the scope.` : undefined;
}
