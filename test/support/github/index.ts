// A stateful GitHub on loopback, over a real bare repository and validated against GitHub's OpenAPI description.
import fs from 'node:fs';
import { buildRoutes, logText } from './build-routes.ts';
import { buildViews } from './build-views.ts';
import { builds } from './builds.ts';
import { example, merge, WEB } from './examples.ts';
import { faults as makeFaults } from './faults.ts';
import { cloneFork, forkRoutes } from './fork.ts';
import { bareRepository } from './git.ts';
import { graphql } from './graphql.ts';
import { issueRoutes } from './issue-routes.ts';
import { pullRoutes } from './pull-routes.ts';
import { repositoryRoutes } from './repository-routes.ts';
import { listen, TOKEN } from './server.ts';
import { tokenRules } from './token.ts';
import { tracker } from './tracker.ts';
import { on, views } from './views.ts';

/** Times are in whole seconds, as GitHub's are, so two changes can share one. Ids never look like issue numbers. */
function counters() {
  let time = 0;
  let id = 1000;
  const now = () => {
    time = Math.max(time, Date.now());
    return new Date(time).toISOString().replace(/\.\d+/, '');
  };
  return { now, nextId: () => ++id };
}

/** Makes acme/widgets the `origin` of the `loopProject` `p`. Seeding takes any field of a record, such as a date. */
export async function github(p) {
  if (!fs.existsSync(p.bare)) p.origin();
  p.git('config', 'remote.origin.url', `${WEB}.git`);
  p.git('config', `url.${p.bare}.insteadOf`, `${WEB}.git`);
  const git = bareRepository(p);
  // GitHub refuses pushes to these refs.
  git.run('config', 'receive.hideRefs', 'refs/pull');

  const { logOrigin, api, requests, violations, serve } = await listen();
  Object.assign(p.env, { GITHUB_API_URL: api, GITHUB_TOKEN: TOKEN });
  const count = counters();
  const t = tracker(git, count);
  const b = builds(git, t, count);
  const v = views(api, t);
  const faults = makeFaults();
  const access = tokenRules();
  const settings = {
    mergeQueue: false,
    /** How often a pull request's merge state is answered as unknown, after its head or its base has moved. */
    unknownReads: 0,
    /** The owner of the repository that this one is a fork of. */
    parentOwner: undefined,
    /** The folder of the user's fork. */
    fork: undefined,
  };

  const gh = {
    url: api,
    strict: false,
    settings,
    token: access.token,
    requests,
    issues: t.issues,
    pulls: t.pulls,
    labels: t.labels,
    comment: t.comment,
    review: t.review,
    reviewComment: t.reviewComment,
    run: b.run,
    runs: b.runs,
    reruns: b.reruns,
    finish: b.finish,
    status: b.status,
    deployment: b.deployment,
    workflowStates: b.workflowStates,
    ...faults.controls,
    /** Whatever is still in this list when the test ends fails it. */
    violations,
    writes: () => requests.filter(({ isWrite }) => isWrite),
    comments: (number) => on(t.comments, t.get(number)),
    issue: (fields = {}) => t.issue({ user: 'outsider', ...fields }),

    /** Without `files`, a branch that exists is taken as it is, and a new one gets a file of its own. */
    pull({ branch = `topic-${t.all().length + 1}`, base = 'main', fork = false, files, ...fields } = {}) {
      const commit = (ref) => git.commit(ref, files ?? { [`${branch}.txt`]: 'new\n' }, fields.title ?? branch, base);
      if (!fork && (files || !git.tip(branch))) commit(branch);
      return t.pull({ user: 'colleague', draft: false, ...fields, branch, base, fork }, commit);
    },

    /** `branch` may be a full ref, which is how a fork's refs/pull/N/head is pushed to. */
    commit(branch, files, message = 'Change some files') {
      const sha = git.commit(branch, files, message);
      t.sync();
      return sha;
    },

    workInFork() {
      settings.fork = cloneFork(p);
    },

    tag: (name, ref = 'main') => git.run('tag', name, ref),
    merge: (number) => t.merge(t.get(number)),
    close: (number, reason = 'completed') => t.close(t.get(number), reason),
    reopen: (number) => t.reopen(t.get(number)),
    delivery: (event, action, overrides = {}) => merge(example(api, event, action), overrides),
  };

  const bv = buildViews(api, t, v);
  const world = { git, t, b, v, bv, logOrigin, settings, token: access.token, now: count.now, strict: () => gh.strict };
  const table = Object.assign({}, ...[repositoryRoutes, issueRoutes, pullRoutes, buildRoutes].map((f) => f(world)));
  const log = (id) => {
    const attempt = b.attempts().find(({ jobId }) => jobId === id);
    return attempt && logText(attempt);
  };
  serve(table, { forkTable: forkRoutes(world), graphql: graphql(world), access, faults, log, before: t.sync });
  return gh;
}
