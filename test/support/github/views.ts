// Issues, pull requests and their parts as the REST API shows them.
import { createHash } from 'node:crypto';
import { example, NAME, OWNER, REPO, WEB } from './examples.ts';
import { person, VIEWER } from './people.ts';

export const idOf = (name) => createHash('sha1').update(name).digest().readUIntBE(0, 3);
export const pick = (record, ...keys) => Object.fromEntries(keys.map((key) => [key, record[key]]));
export const on = (list, item) => list.filter(({ number }) => number === item.number);
/** A copy of `base` in which whatever `pattern` matches is replaced, for the many links that hold an id. */
export const relinked = (base, pattern, text) => JSON.parse(JSON.stringify(base).replace(pattern, text));

export function views(api, t) {
  const { issue, repository, sender } = example(api, 'issues', 'opened');
  const { comment } = example(api, 'issue_comment', 'created');
  const { pull_request } = example(api, 'pull_request', 'opened');
  const { review } = example(api, 'pull_request_review', 'submitted');
  const { comment: reviewComment } = example(api, 'pull_request_review_comment', 'created');
  const home = `${api}/repos/${REPO}`;

  const written = (base, record) => ({
    ...relinked(base, /\/(issues|pulls?)\/\d+/g, `/$1/${record.number}`),
    ...pick(record, 'id', 'body', 'created_at', 'updated_at'),
    node_id: `N_${record.id}`,
    user: v.user(record.user),
    author_association: person(record.user).association,
  });

  const tracked = (base, item) => ({
    ...written(base, item),
    ...pick(item, 'number', 'title', 'state', 'closed_at', 'draft'),
    labels: item.labels.map(v.label),
    milestone: null,
    comments: on(t.comments, item).length,
    assignees: item.assignees.map(v.user),
    assignee: item.assignees.map(v.user)[0] ?? null,
  });

  const side = (owner, ref, sha) => ({
    label: `${owner}:${ref}`,
    ref,
    sha,
    user: v.user(owner),
    repo: v.repository(owner),
  });

  const v = {
    home,
    headOwner: (pull) => (pull.fork ? pull.user : OWNER),

    user: (login) => ({
      ...relinked(sender, new RegExp(sender.login, 'g'), encodeURIComponent(login)),
      login,
      id: idOf(login),
      type: login.endsWith('[bot]') ? 'Bot' : login === OWNER ? 'Organization' : 'User',
    }),

    repository: (owner = OWNER) => ({
      ...relinked(repository, new RegExp(REPO, 'g'), `${owner}/${NAME}`),
      owner: v.user(owner),
      ...(owner !== OWNER && { id: idOf(owner), fork: true }),
    }),

    label: (name) => ({
      archived_at: null,
      id: idOf(name),
      node_id: `L_${idOf(name)}`,
      url: `${home}/labels/${encodeURIComponent(name)}`,
      name,
      description: '',
      color: 'ededed',
      default: false,
    }),

    issue(item) {
      const view = { ...tracked(issue, item), state_reason: item.state_reason };
      if (!t.pulls.includes(item)) return view;
      const html_url = `${WEB}/pull/${item.number}`;
      const links = { url: `${home}/pulls/${item.number}`, diff_url: `${html_url}.diff` };
      const pull_request = { ...links, html_url, patch_url: `${html_url}.patch`, merged_at: item.merged_at };
      return { ...view, html_url, pull_request };
    },

    pull: (pull) => ({
      ...tracked(pull_request, pull),
      ...pick(pull, 'merged', 'merged_at', 'merge_commit_sha'),
      head: side(v.headOwner(pull), pull.branch, t.head(pull)),
      base: side(OWNER, pull.base, t.base(pull)),
      merged_by: pull.merged ? v.user(VIEWER) : null,
      requested_reviewers: [],
      requested_teams: [],
      review_comments: on(t.reviewComments, pull).length,
    }),

    comment: (record) => ({
      ...written(comment, record),
      url: `${home}/issues/comments/${record.id}`,
      html_url: `${v.issue(t.get(record.number)).html_url}#issuecomment-${record.id}`,
    }),

    review: (record) => ({
      ...written(review, record),
      ...pick(record, 'state', 'commit_id'),
      submitted_at: record.created_at,
      html_url: `${WEB}/pull/${record.number}#pullrequestreview-${record.id}`,
    }),

    reviewComment: (record) => ({
      ...written(reviewComment, record),
      ...pick(record, 'path', 'in_reply_to_id'),
      pull_request_review_id: record.reviewId,
      original_commit_id: record.sha,
      commit_id: record.outdated ? record.sha : t.head(t.get(record.number)),
      original_line: record.line,
      original_position: record.line,
      side: 'RIGHT',
      subject_type: 'line',
      // GitHub sends null for an outdated comment, which its description forbids. Leaving them out is the nearest.
      line: record.outdated ? undefined : record.line,
      position: record.outdated ? undefined : record.line,
      url: `${home}/pulls/comments/${record.id}`,
      html_url: `${WEB}/pull/${record.number}#discussion_r${record.id}`,
    }),
  };
  return v;
}
