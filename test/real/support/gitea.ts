// A real Gitea on loopback, with the repository acme/widgets, and people who act on it through its API and through git.
import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { NOBODY, ownPort, serve } from '../../../scripts/fleet/servers.ts';
import { programPath } from '../../../scripts/tools/path.ts';
import { until } from '../../support/project.ts';

const PASSWORD = 'made-up-password';
/** `maintainer` owns the token that pawl gets. The same people as in the stand-in for GitHub. */
const ACCESS = { maintainer: 'admin', colleague: 'write', reader: 'read', outsider: undefined };
const LABELS = ['bug', 'enhancement', 'question', 'duplicate', 'agent-watch'];

/** Its times are not in UTC, and its pages are short, as a server's may be. */
export async function startGitea() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pawl-gitea-'));
  const port = await ownPort();
  const url = `http://127.0.0.1:${port}`;
  const user = NOBODY ? 'nobody' : os.userInfo().username;
  const settings = `WORK_PATH = ${folder}
RUN_USER = ${user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${url}
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[api]
MAX_RESPONSE_ITEMS = 20
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
`;
  fs.writeFileSync(path.join(folder, 'app.ini'), settings);
  if (NOBODY) for (const name of ['', 'app.ini']) fs.chownSync(path.join(folder, name), NOBODY.uid, NOBODY.gid);
  const env = { PATH: '/usr/bin:/bin', USER: user, TZ: 'Asia/Kolkata' };
  const config = ['--config', path.join(folder, 'app.ini')];
  const server = await serve({
    folder,
    address: url,
    user: NOBODY,
    env,
    command: ['gitea', ...config, 'web'],
    probe: [
      'node',
      '-e',
      `fetch('${url}/api/healthz').then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))`,
    ],
  });
  const create = [
    'admin',
    'user',
    'create',
    '--admin',
    '--username',
    'root',
    '--password',
    PASSWORD,
    '--email',
    'root@example.invalid',
  ];
  execFileSync(programPath('gitea'), [...config, ...create], { ...NOBODY, cwd: folder, env: { ...env, HOME: folder } });

  /** A request to the API as `login`. */
  const as =
    (login) =>
    async (method, route, body = undefined) => {
      const headers = { authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`, 'content-type': 'application/json' };
      const response = await fetch(`${url}/api/v1${route}`, { method, headers, body: body && JSON.stringify(body) });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${route}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    };
  for (const username of Object.keys(ACCESS)) {
    const account = { username, password: PASSWORD, email: `${username}@example.invalid`, must_change_password: false };
    await as('root')('POST', '/admin/users', account);
  }
  await as('root')('POST', '/orgs', { username: 'acme' });
  let tokens = 0;
  const token = async (login, scopes = ['write:issue', 'write:repository', 'read:organization']) =>
    (await as(login)('POST', `/users/${login}/tokens`, { name: `token-${++tokens}`, scopes })).sha1;
  return { ...server, url, as, token };
}

let repositories = 0;

/** Makes a new repository on `server` the `origin` of the project `p`. The methods are those of the stand-in for GitHub. */
export async function gitea(server, p) {
  const name = `widgets-${++repositories}`;
  const api = (login, method, route, body = undefined) => server.as(login)(method, `/repos/acme/${name}${route}`, body);
  await server.as('root')('POST', '/orgs/acme/repos', { name, default_branch: 'main' });
  for (const [login, permission] of Object.entries(ACCESS))
    if (permission) await api('root', 'PUT', `/collaborators/${login}`, { permission });
  const labelIds = {};
  for (const label of LABELS)
    labelIds[label] = (await api('root', 'POST', '/labels', { name: label, color: '#cccccc' })).id;
  const addressFor = (login, owner = 'acme') =>
    `${server.url.replace('//', `//${login}:${PASSWORD}@`)}/${owner}/${name}.git`;
  p.git('remote', 'add', 'origin', addressFor('maintainer'));
  p.git('push', '-q', 'origin', 'main');
  // Gitea takes note of a first push a moment later.
  await until(async () => !(await api('root', 'GET', '')).empty, 'the first push');
  Object.assign(p.env, { GITEA_URL: server.url, GITEA_TOKEN: await server.token('maintainer') });

  /** Clones, commits `files` on `branch`, which starts from `base` if it is new, and pushes. */
  async function commit(
    branch,
    files,
    message = 'Change some files',
    { base = 'main', address = addressFor('colleague') } = {},
  ) {
    const clone = fs.mkdtempSync(path.join(p.root, 'clone-'));
    const identity = ['-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.invalid'];
    const git = async (...args) =>
      (await promisify(execFile)('git', [...identity, ...args], { cwd: clone, env: p.env })).stdout.trim();
    await git('clone', '-q', '-b', base, address, '.');
    await git('checkout', '-q', branch).catch(() => git('checkout', '-qb', branch));
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(clone, file)), { recursive: true });
      fs.writeFileSync(path.join(clone, file), text);
    }
    await git('add', '-A');
    await git('commit', '-qm', message);
    await git('push', '-q', 'origin', branch);
    return git('rev-parse', 'HEAD');
  }

  const setState = (state) => (number) => api('colleague', 'PATCH', `/issues/${number}`, { state });
  const addLabels = async (number, labels) =>
    labels.length &&
    api('root', 'POST', `/issues/${number}/labels`, { labels: labels.map((label) => labelIds[label]) });
  return {
    api,
    addressFor,
    /** The bare repository on Gitea's disk. */
    folder: path.join(server.folder, 'data/gitea-repositories/acme', `${name}.git`),
    commit,
    close: setState('closed'),
    reopen: setState('open'),

    async issue({ user = 'outsider', title = 'An issue', body = '', labels = [] } = {}) {
      const issue = await api(user, 'POST', '/issues', { title, body });
      await addLabels(issue.number, labels);
      return issue;
    },

    async pull({ branch, title = branch, files = { [`${branch}.txt`]: 'new\n' }, fork = false, labels = [] }) {
      const user = fork ? 'outsider' : 'colleague';
      if (fork) await api(user, 'POST', '/forks', {});
      const sha = await commit(branch, files, title, { address: addressFor(user, fork ? user : 'acme') });
      const { number } = await api(user, 'POST', '/pulls', {
        title,
        base: 'main',
        head: fork ? `${user}:${branch}` : branch,
      });
      await addLabels(number, labels);
      return { number, sha };
    },

    comment: (number, { user = 'outsider', body = 'A comment' } = {}) =>
      api(user, 'POST', `/issues/${number}/comments`, { body }),

    review(number, { user = 'colleague', state = 'COMMENTED', body = '' } = {}) {
      const event = { COMMENTED: 'COMMENT', CHANGES_REQUESTED: 'REQUEST_CHANGES', APPROVED: 'APPROVED' }[state];
      return api(user, 'POST', `/pulls/${number}/reviews`, { event, body });
    },

    reviewComment: (number, { user = 'colleague', body, path: file, line }) =>
      api(user, 'POST', `/pulls/${number}/reviews`, {
        event: 'COMMENT',
        comments: [{ body, path: file, new_position: line }],
      }),

    status: (sha, { context = 'ci', state, description = '' }) =>
      api('colleague', 'POST', `/statuses/${sha}`, { context, state, description }),
    merge: (number) => api('colleague', 'POST', `/pulls/${number}/merge`, { Do: 'merge' }),
  };
}
