// What the token may do. The repository is private, so even a read needs a permission.
import { refusal } from './replies.ts';

/** The permissions of a fine-grained token, of which a path needs any one. The first row that matches counts. */
const NEEDED = [
  // A fine-grained token cannot be given the permission for checks.
  [/\/check-runs$/, []],
  [/\/commits\/.+\/status$/, ['statuses']],
  [/\/actions\//, ['actions']],
  [/\/deployments/, ['deployments']],
  [/\/(branches|releases|compare|merge$)/, ['contents']],
  [/\/pulls|^\/api\/graphql$/, ['pull_requests']],
  [/\/issues$/, ['issues']],
  [/\/(issues|labels)/, ['issues', 'pull_requests']],
];

export function tokenRules() {
  /** A classic token has `scopes`, and a fine-grained one `permissions`. `role` is that of the token's user. */
  const token = { scopes: ['repo'], permissions: undefined, role: 'admin' };

  function refuse({ path, isWrite }) {
    const needed = token.permissions && NEEDED.find(([pattern]) => pattern.test(path))?.[1];
    const enough = isWrite ? ['write'] : ['read', 'write'];
    if (!needed || needed.some((name) => enough.includes(token.permissions[name]))) return undefined;
    const message = 'Resource not accessible by personal access token';
    if (path === '/api/graphql') return { status: 200, body: { data: null, errors: [{ type: 'FORBIDDEN', message }] } };
    return refusal(403, message);
  }

  const headers = () => (token.permissions ? {} : { 'x-oauth-scopes': token.scopes.join(', ') });
  return { token, refuse, headers };
}
