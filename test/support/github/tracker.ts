// The state of issues and pull requests, which share one sequence of numbers, and of their comments and reviews.

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;
export const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();

export function tracker(git, { now, nextId }) {
  const issues = [];
  const pulls = [];
  const comments = [];
  const reviews = [];
  const reviewComments = [];
  const labels = ['bug', 'enhancement', 'question', 'duplicate', 'documentation', 'agent-watch'];
  /** By pull request: the head when last looked at and, once it is closed, the base at that time. */
  const heads = new Map();
  const bases = new Map();
  const seen = new Map();
  /** Only reopenings are recorded. */
  const events = [];
  const content = (item) =>
    JSON.stringify([item.title, item.body, item.state, item.labels, item.assignees, item.draft, heads.get(item)]);
  const stamped = (fields) => ({ id: nextId(), created_at: now(), updated_at: now(), ...fields });
  const pullRef = (pull) => `refs/pull/${pull.number}/head`;

  function open(list, { labels: names = [], ...fields }) {
    const number = issues.length + pulls.length + 1;
    const defaults = { title: `Number ${number}`, body: null, state: 'open', state_reason: null, closed_at: null };
    const item = stamped({ number, ...defaults, labels: t.known(names), assignees: [], ...fields });
    list.push(item);
    return item;
  }

  function say(list, number, fields) {
    t.touch(t.get(number));
    list.push(stamped({ number, ...fields }));
    return list.at(-1);
  }

  const t = {
    issues,
    pulls,
    comments,
    reviews,
    reviewComments,
    labels,
    events,
    pullRef,
    all: () => [...issues, ...pulls].sort((a, b) => a.number - b.number),
    find: (number) => t.all().find((item) => item.number === Number(number)),
    head: (pull) => heads.get(pull),
    base: (pull) => bases.get(pull) ?? git.tip(pull.base),

    get(number) {
      if (!t.find(number)) throw new Error(`The stand-in has no issue or pull request ${number}.`);
      return t.find(number);
    },

    /** The repository's spelling of each label. As on GitHub, using a label creates it. */
    known(names) {
      for (const name of names) if (!labels.some((label) => sameName(label, name))) labels.push(name);
      return [...new Set(names.map((name) => labels.find((label) => sameName(label, name))))];
    },

    touch(item) {
      item.updated_at = now();
      seen.set(item, content(item));
    },

    /** Notices pushes, deleted branches, and edits made straight to a record. */
    sync() {
      const active = pulls.filter((pull) => pull.state === 'open');
      const refs = active.length > 0 ? git.refs('refs/pull/') : new Map();
      for (const pull of active) {
        const sha = refs.get(`${pull.number}/head`);
        if (sha) heads.set(pull, sha);
        else t.close(pull);
      }
      for (const item of t.all()) if (seen.get(item) !== content(item)) t.touch(item);
    },

    issue(fields) {
      const issue = open(issues, fields);
      seen.set(issue, content(issue));
      return issue;
    },

    /** A fork's commits are added by `prepare`, which is given the only ref that they have here. */
    pull(fields, prepare = (_ref) => {}) {
      const pull = open(pulls, { merged: false, merged_at: null, merge_commit_sha: null, ...fields });
      if (pull.fork) prepare(pullRef(pull));
      else git.run('symbolic-ref', pullRef(pull), `refs/heads/${pull.branch}`);
      Object.defineProperty(pull, 'sha', { get: () => git.tip(pullRef(pull)) ?? heads.get(pull) });
      heads.set(pull, pull.sha);
      seen.set(pull, content(pull));
      return pull;
    },

    close(item, reason = 'completed') {
      if (pulls.includes(item)) {
        heads.set(item, item.sha);
        bases.set(item, t.base(item));
        git.run('update-ref', '--no-deref', pullRef(item), item.sha);
      } else item.state_reason = reason;
      Object.assign(item, { state: 'closed', closed_at: item.closed_at ?? now() });
      t.touch(item);
    },

    reopen(item) {
      if (!pulls.includes(item)) item.state_reason = 'reopened';
      else if (!item.fork) git.run('symbolic-ref', pullRef(item), `refs/heads/${item.branch}`);
      bases.delete(item);
      events.push(stamped({ number: item.number, event: 'reopened' }));
      Object.assign(item, { state: 'open', closed_at: null });
    },

    mergeState(pull, strict) {
      if (!git.mergedTree(t.base(pull), pull.sha)) return 'dirty';
      return strict && git.ahead(pull.sha, t.base(pull)) > 0 ? 'behind' : 'clean';
    },

    merge(pull, { squash = false, message = `Merge pull request #${pull.number} from ${pull.branch}` } = {}) {
      const base = t.base(pull);
      const tree = pull.state === 'open' && git.mergedTree(base, pull.sha);
      if (!tree) throw new Error(`Pull request ${pull.number} is closed or has conflicts.`);
      t.close(pull);
      const sha = git.commitTree(pull.base, tree, squash ? [base] : [base, pull.sha], message);
      Object.assign(pull, { merged: true, merged_at: pull.closed_at, merge_commit_sha: sha });
      const named = pull.base === 'main' ? [...(pull.body ?? '').matchAll(CLOSING)].map(([, n]) => Number(n)) : [];
      for (const issue of issues) if (issue.state === 'open' && named.includes(issue.number)) t.close(issue);
      return sha;
    },

    comment: (number, { user = 'outsider', body = 'A comment', ...more } = {}) =>
      say(comments, number, { user, body, ...more }),

    review: (number, { user = 'colleague', state = 'COMMENTED', body = '', ...more } = {}) =>
      say(reviews, number, { user, body, state: state.toUpperCase(), commit_id: t.get(number).sha, ...more }),

    /** On GitHub every such comment belongs to a review, so an empty one is made unless `review` is given. */
    reviewComment(number, { user = 'colleague', review = t.review(number, { user }), ...more } = {}) {
      const defaults = { body: 'A comment', path: 'README.md', line: 1, outdated: false };
      return say(reviewComments, number, { user, ...defaults, reviewId: review.id, sha: review.commit_id, ...more });
    },
  };
  return t;
}
