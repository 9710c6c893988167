import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { served } from '../support/api.ts';
import { project, ROOT } from '../support/project.ts';

/** Every route that the API's page lists. */
const ROUTES = [
  ...fs
    .readFileSync(path.join(ROOT, 'docs/reference/interfaces/api.md'), 'utf8')
    .matchAll(/`(GET|POST) (\/api\/[\w/]+)`/g),
].map(([, method, route]) => ({
  route,
  body: method === 'POST' ? {} : undefined,
}));

/** The status with which a WebSocket is refused, or 101. */
function knock({ url }, token, headers = {}) {
  const socket = new WebSocket(`${url}/api/runs/none/terminal`, ['pawl', `token.${token}`], { headers });
  return Promise.race([
    once(socket, 'unexpected-response').then(([, { statusCode }]) => statusCode),
    once(socket, 'open').then(() => 101),
  ]);
}

test('every route and socket needs the token, and a viewer’s token only reads', async () => {
  const api = await served(project());
  expect(ROUTES.length).toBeGreaterThan(15);
  for (const { route, body } of ROUTES) {
    for (const token of ['', 'wrong']) expect((await api.ask(route, { body, token })).status, route).toBe(401);
    const viewed = await api.open(route, { body, token: api.viewerToken });
    viewed.destroy();
    expect(body ? [403] : [200, 404], route).toContain(viewed.statusCode);
  }
  expect((await api.ask(`/api/runs?token=${api.token}`, { token: '' })).status).toBe(401);
  expect(await Promise.all(['wrong', api.viewerToken, api.token].map((token) => knock(api, token)))).toEqual([
    401, 403, 101,
  ]);
});

test('an unknown Host or Origin is refused even with the token, and a proxy’s is accepted with --public-url', async () => {
  const api = await served(project(), '--public-url', 'https://pawl.example.com/team');
  expect(api.link).toBe(`https://pawl.example.com/team/#token=${api.token}`);
  const cases = [
    [{ origin: api.url }, true],
    [{ host: 'localhost:1', origin: 'http://localhost:1' }, true],
    [{ host: '[::1]:1' }, true],
    [{ host: 'pawl.example.com', origin: 'https://pawl.example.com' }, true],
    [{ origin: 'https://pawl.example.com' }, true],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, false],
    [{ host: 'localhost.example' }, false],
    [{ host: '127.0.0.1.example' }, false],
    [{ origin: 'http://127.0.0.1:1' }, false],
    [{ origin: 'null' }, false],
  ];
  for (const [headers, taken] of cases) {
    const statuses = [(await api.ask('/api/runs', { headers })).status, await knock(api, api.token, headers)];
    expect(statuses, JSON.stringify(headers)).toEqual(taken ? [200, 101] : [403, 403]);
  }
  expect((await api.ask('/', { headers: { host: 'rebound.example' } })).status).toBe(403);
});

test('the page allows nothing from outside, and no other file is served', async () => {
  const p = project();
  const { id } = await p.quick(p.agent('echo hello; fix add mul neg'));
  const api = await served(p);
  const { headers, value } = await api.ask('/', { token: '' });
  expect(value).toContain('<div id="root">');
  expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'.*script-src 'self';/);
  fs.symlinkSync(path.join(p.repo, 'README.md'), path.join(p.env.PAWL_HOME, 'runs', id, '0099-link.log'));
  const files = ['..%2F..%2Fpawl.db', '0099-link.log', 'tmp'].map((name) => `/api/runs/${id}/files/${name}`);
  for (const route of [...files, '/assets/..%2F..%2Fpawl.cjs', '/assets/.', '/api/runs/..%2Fruns/files/x'])
    expect([400, 404], route).toContain((await api.ask(route)).status);
});

test('a token outlives a restart, is stored only as a hash, and ends when it is revoked or long unused', async () => {
  const p = project();
  const first = await served(p);
  await first.end();
  const second = await served(p);
  const statusOf = async (api, token) => (await api.ask('/api/session', { token })).status;
  expect(await statusOf(second, first.token)).toBe(200);
  const folder = path.join(p.env.PAWL_HOME, 'tokens');
  for (const name of fs.readdirSync(folder)) {
    expect(name + fs.readFileSync(path.join(folder, name))).not.toContain(first.token);
    if (name.endsWith('viewer')) fs.utimesSync(path.join(folder, name), 0, 0);
  }
  expect([await statusOf(second, first.viewerToken), await statusOf(second, second.viewerToken)]).toEqual([401, 200]);
  const third = await served(p, '--revoke');
  expect([
    await statusOf(third, first.token),
    await statusOf(second, second.token),
    await statusOf(third, third.token),
  ]).toEqual([401, 401, 200]);
});
