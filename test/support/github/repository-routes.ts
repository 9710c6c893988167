// The repository itself: branches, permissions, labels and releases.
import { WEB } from './examples.ts';
import { person } from './people.ts';
import { found, matches, ok, page } from './replies.ts';

const ROLES = ['pull', 'triage', 'push', 'maintain', 'admin'];

export function repositoryRoutes({ git, t, v, settings, token }) {
  const branch = ([name, sha]) => ({ name, commit: { sha, url: `${v.home}/commits/${sha}` }, protected: false });

  function repository() {
    // These are the permissions of the token's user, whatever the token itself may do.
    const permissions = Object.fromEntries(ROLES.map((role, at) => [role, at <= ROLES.indexOf(token.role)]));
    const fork = settings.parentOwner && { fork: true, parent: v.repository(settings.parentOwner) };
    return { ...v.repository(), private: true, permissions, ...fork };
  }

  /** GitHub also finds a commit that is only in a fork. */
  function compare({ params }) {
    if (settings.fork) git.run('fetch', '-q', settings.fork, '+refs/heads/*:refs/fork/*');
    const [base, head] = params.basehead.split('...').map((ref) => found(git.sha(ref)));
    const ahead_by = git.ahead(base, head);
    const behind_by = git.ahead(head, base);
    const status = [
      ['identical', 'behind'],
      ['ahead', 'diverged'],
    ][Math.sign(ahead_by)][Math.sign(behind_by)];
    return ok({ status, ahead_by, behind_by, total_commits: ahead_by });
  }

  return {
    'GET ': () => ok(repository()),
    'GET /compare/{basehead}': compare,

    'GET /branches': (request) =>
      page(request, matches(request.query.protected, 'false') ? [...git.refs('refs/heads/')] : [], branch),

    'GET /branches/{branch}': ({ params }) => {
      const sha = found(git.refs('refs/heads/').get(params.branch));
      const view = branch([params.branch, sha]);
      const commit = { ...view.commit, html_url: `${WEB}/commit/${sha}`, commit: { message: git.subject(sha) } };
      return ok({ ...view, commit });
    },

    'GET /collaborators/{username}/permission': ({ params: { username } }) => {
      const { permission } = person(username);
      return ok({ permission, role_name: permission, user: { ...v.user(username), role_name: permission } });
    },

    'GET /labels': (request) => page(request, t.labels, v.label),
    'GET /releases': (request) => page(request, [], (release) => release),
  };
}
