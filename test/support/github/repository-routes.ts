// The repository itself: branches, permissions, labels and releases.
import { WEB } from './examples.ts';
import { person } from './people.ts';
import { found, matches, ok, page } from './replies.ts';

export function repositoryRoutes({ git, t, v }) {
  const branch = ([name, sha]) => ({ name, commit: { sha, url: `${v.home}/commits/${sha}` }, protected: false });
  const permissions = { admin: true, maintain: true, push: true, triage: true, pull: true };

  return {
    'GET ': () => ok({ ...v.repository(), permissions }),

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
