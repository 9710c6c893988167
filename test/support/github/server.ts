// The HTTP side: the token, the record of requests, and failing the test that broke the contract.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { VIEWER } from './people.ts';
import { refusal } from './replies.ts';
import { router } from './router.ts';

export const TOKEN = 'made-up-token';
const PREFIX = '/api/v3';
const GRAPHQL = '/api/graphql';

function send(response, { status, headers, body }, more) {
  const plain = typeof body === 'string';
  const type = body !== undefined && { 'content-type': `${plain ? 'text/plain' : 'application/json'}; charset=utf-8` };
  response.writeHead(status, { ...type, ...more, ...headers }).end(plain ? body : JSON.stringify(body));
}

async function startServer() {
  // Tests block the event loop for seconds, and an idle connection that timed out then would be reset under its client.
  const server = http.createServer({ keepAliveTimeout: 0 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

export async function listen() {
  const requests = [];
  const violations = [];
  const { server, origin } = await startServer();
  // GitHub keeps logs on a storage service, which must never get the token.
  const storage = await startServer();
  onTestFinished(() => {
    if (violations.length > 0) throw new Error(`The GitHub stand-in found violations:\n${violations.join('\n')}`);
  });

  function violate({ method, path }, what, status = 500) {
    violations.push(`${method} ${path}: ${what}`);
    return refusal(status, violations.at(-1));
  }

  /** `before` runs ahead of each API request. `log` gives the text of a job's log, by the job's id. */
  function serve(table, { forkTable, graphql, access, faults, before, log }) {
    const guard = (request, act) => faults.guard(request, () => access.refuse(request) ?? act());
    const route = router(table, { guard, violate });
    const routeInFork = router(forkTable, { guard, violate }, VIEWER);

    storage.server.on('request', ({ method, url, headers }, response) => {
      if (headers.authorization) violate({ method, path: url }, 'the token was sent to the host of the logs');
      const body = log(Number(url.match(/^\/logs\/(\d+)$/)?.[1]));
      send(response, body ? { status: 200, body } : { status: 404, body: 'The specified blob does not exist.' });
    });

    function dispatch(request) {
      if (request.path === GRAPHQL) return guard(request, () => graphql(request));
      return request.path.startsWith(`/repos/${VIEWER}/`) ? routeInFork(request) : route(request);
    }

    function answer(record, url, headers, raw) {
      const isGraphql = url.pathname === GRAPHQL && record.method === 'POST';
      if (!isGraphql && !url.pathname.startsWith(`${PREFIX}/`)) return violate(record, `the path lacks ${PREFIX}`, 404);
      if (headers.authorization?.match(/^(?:token|bearer) (.*)$/i)?.[1] !== TOKEN)
        return refusal(401, 'Bad credentials');
      try {
        if (raw) record.body = JSON.parse(raw);
        if (isGraphql) record.isWrite = record.body.query.trim().startsWith('mutation');
        before();
        return dispatch({ ...record, url, headers });
      } catch (error) {
        return violate(record, error.message);
      }
    }

    server.on('request', async (request, response) => {
      // A client that is killed while it sends has asked for nothing.
      const raw = await text(request).catch(() => null);
      if (raw === null) return;
      const url = new URL(`${origin}${request.url}`);
      const path = url.pathname.replace(PREFIX, '');
      const query = Object.fromEntries(url.searchParams);
      const { method } = request;
      const record = { method, path, query, isWrite: method !== 'GET', body: undefined, status: null };
      requests.push(record);
      const reply = answer(record, url, request.headers, raw);
      if (!reply) return;
      record.status = reply.status;
      send(response, reply, { ...faults.headers(), ...access.headers() });
    });
  }

  return { logOrigin: storage.origin, api: `${origin}${PREFIX}`, requests, violations, serve };
}
