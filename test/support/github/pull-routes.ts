// Pull requests, their files and their reviews.
import { OWNER, WEB } from './examples.ts';
import { checkText } from './issue-routes.ts';
import { VIEWER } from './people.ts';
import { created, found, inState, invalid, matches, ok, page, Refusal, sorted, sortedComments } from './replies.ts';
import { on } from './views.ts';

export function pullRoutes({ git, t, v, strict, settings }) {
  const named = ({ params }) => found(t.pulls.find(({ number }) => number === Number(params.pull_number)));
  const changes = (pull) => git.changes(t.base(pull), t.head(pull));

  /** By head and base. GitHub starts to work out a merge state when it is first asked for it. */
  const reads = new Map();

  function isWorkedOut(pull) {
    const key = `${t.head(pull)} ${t.base(pull)}`;
    reads.set(key, (reads.get(key) ?? 0) + 1);
    return reads.get(key) > settings.unknownReads;
  }

  function detailed(pull) {
    const isKnown = pull.mergeable !== null && pull.state === 'open' && isWorkedOut(pull);
    const state = isKnown ? t.mergeState(pull, strict()) : 'unknown';
    const mergeable = state === 'unknown' ? null : state !== 'dirty';
    const files = changes(pull);
    const total = (key) => files.reduce((sum, file) => sum + file[key], 0);
    return {
      ...v.pull(pull),
      mergeable,
      rebaseable: mergeable,
      mergeable_state: state,
      additions: total('additions'),
      deletions: total('deletions'),
      changed_files: files.length,
      commits: git.ahead(t.base(pull), t.head(pull)),
    };
  }

  function checkOpening(branch, base) {
    const custom = (message) => invalid('PullRequest', { code: 'custom', message });
    const tips = git.refs('refs/heads/');
    if (!tips.has(base)) throw invalid('PullRequest', { field: 'base', code: 'invalid' });
    if (!tips.has(branch)) throw invalid('PullRequest', { field: 'head', code: 'invalid' });
    if (t.pulls.some((pull) => pull.state === 'open' && !pull.fork && pull.branch === branch && pull.base === base))
      throw custom(`A pull request already exists for ${OWNER}:${branch}.`);
    if (git.ahead(tips.get(base), tips.get(branch)) === 0) throw custom(`No commits between ${base} and ${branch}`);
  }

  return {
    'GET /pulls': (request) => {
      const { query } = request;
      // GitHub silently ignores a head that names no owner.
      const head = query.head?.includes(':') ? query.head : undefined;
      const list = t.pulls
        .filter((pull) => inState(query, pull) && matches(query.base, pull.base))
        .filter((pull) => matches(head, `${v.headOwner(pull)}:${pull.branch}`));
      const { sort = 'created', direction = sort === 'created' ? 'desc' : 'asc' } = query;
      const by = sort === 'popularity' ? (pull) => on(t.comments, pull).length : sort;
      return page(request, sorted(list, by, direction), v.pull);
    },

    'POST /pulls': ({ body: { head, base, title = '', body = null, draft = false } }) => {
      const branch = head.replace(`${OWNER}:`, '');
      checkText('PullRequest', { title, body });
      if (settings.fork && head.startsWith(`${VIEWER}:`)) {
        const fields = { user: VIEWER, branch: head.replace(`${VIEWER}:`, ''), base, title, body, draft, fork: true };
        const fetchHead = (ref) => git.run('fetch', '-q', settings.fork, `refs/heads/${fields.branch}:${ref}`);
        return created(detailed(t.pull(fields, fetchHead)));
      }
      checkOpening(branch, base);
      return created(detailed(t.pull({ user: VIEWER, branch, base, title, body, draft, fork: false })));
    },

    'GET /pulls/comments': (request) => page(request, sortedComments(request.query, t.reviewComments), v.reviewComment),

    'GET /pulls/{pull_number}': (request) => ok(detailed(named(request))),

    'GET /pulls/{pull_number}/files': (request) => {
      const pull = named(request);
      return page(request, changes(pull), (file) => {
        const name = encodeURIComponent(file.filename);
        const sha = t.head(pull);
        const links = { blob_url: `${WEB}/blob/${sha}/${name}`, raw_url: `${WEB}/raw/${sha}/${name}` };
        return { ...file, ...links, contents_url: `${v.home}/contents/${name}?ref=${sha}` };
      });
    },

    'GET /pulls/{pull_number}/reviews': (request) => page(request, on(t.reviews, named(request)), v.review),

    'GET /pulls/{pull_number}/comments': (request) =>
      page(request, sortedComments(request.query, on(t.reviewComments, named(request))), v.reviewComment),

    'PUT /pulls/{pull_number}/merge': (request) => {
      const pull = named(request);
      const { sha, merge_method, commit_title, commit_message } = request.body;
      if (merge_method === 'rebase') throw new Error('the stand-in lacks merging by rebase');
      if (!matches(sha, pull.sha)) throw new Refusal(409, 'Head branch was modified. Review and try the merge again.');
      if (settings.mergeQueue) throw new Refusal(405, 'Changes must be made through the merge queue');
      if (pull.draft) throw new Refusal(405, 'Pull Request is still a draft');
      if (pull.state !== 'open' || t.mergeState(pull, strict()) !== 'clean')
        throw new Refusal(405, 'Pull Request is not mergeable');
      const message = commit_title && [commit_title, commit_message].filter(Boolean).join('\n\n');
      const commit = t.merge(pull, { squash: merge_method === 'squash', message });
      return ok({ sha: commit, merged: true, message: 'Pull Request successfully merged' });
    },
  };
}
