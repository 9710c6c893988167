// The HTTP side: the token, the record of requests, and failing the test that broke the contract.
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { refusal } from './replies.ts';
import { router } from './router.ts';

export const TOKEN = 'made-up-token';
const PREFIX = '/api/v3';

function send(response, { status, headers, body }, more) {
  const plain = typeof body === 'string';
  const type = body !== undefined && { 'content-type': `${plain ? 'text/plain' : 'application/json'}; charset=utf-8` };
  response.writeHead(status, { ...type, ...more, ...headers }).end(plain ? body : JSON.stringify(body));
}

export async function listen() {
  const requests = [];
  const violations = [];
  // Tests block the event loop for seconds, and an idle connection that timed out then would be reset under its client.
  const server = http.createServer({ keepAliveTimeout: 0 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
    if (violations.length > 0) throw new Error(`The GitHub stand-in found violations:\n${violations.join('\n')}`);
  });

  function violate({ method, path }, what, status = 500) {
    violations.push(`${method} ${path}: ${what}`);
    return refusal(status, violations.at(-1));
  }

  /** `before` runs ahead of each API request. `log` gives the text of a job's log, by the job's id. */
  function serve(table, { faults, before, log }) {
    const route = router(table, { guard: faults.guard, violate });

    function answer(record, url, headers, raw) {
      const logged = record.method === 'GET' && log(Number(url.pathname.match(/^\/logs\/(\d+)$/)?.[1]));
      if (logged) return { status: 200, body: logged };
      if (!url.pathname.startsWith(`${PREFIX}/`)) return violate(record, `the path lacks ${PREFIX}`, 404);
      if (headers.authorization?.match(/^(?:token|bearer) (.*)$/i)?.[1] !== TOKEN)
        return refusal(401, 'Bad credentials');
      try {
        if (raw) record.body = JSON.parse(raw);
        before();
        return route({ ...record, url, headers });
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
      const record = { method: request.method, path, query, body: undefined, status: null };
      requests.push(record);
      const reply = answer(record, url, request.headers, raw);
      if (!reply) return;
      record.status = reply.status;
      send(response, reply, faults.headers());
    });
  }

  return { origin, api: `${origin}${PREFIX}`, requests, violations, serve };
}
