// Passes pawl's requests on to Gitea, so that a server can be killed just before or just after one of pawl's writes.
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const WRITES = {
  comment: /^POST .*\/comments$/,
  label: /^POST .*\/labels$/,
  close: /^PATCH .*\/issues\/\d+$/,
  pull: /^POST .*\/pulls$/,
  push: /^POST .*\/git-receive-pack$/,
};

/** `onWrite(kind, 'before' | 'after')` returns true to break the connection at that moment. */
export async function startRelay(target, onWrite) {
  async function pass(request, response) {
    const { method, url, headers } = request;
    const body = await buffer(request);
    const kind = Object.keys(WRITES).find((each) => WRITES[each].test(`${method} ${url}`));
    if (kind && (await onWrite(kind, 'before'))) return response.destroy();
    const [answer] = await once(http.request(target + url, { method, headers, agent: false }).end(body), 'response');
    const answerBody = await buffer(answer);
    if (kind && (await onWrite(kind, 'after'))) return response.destroy();
    response.writeHead(answer.statusCode, answer.headers).end(answerBody);
  }
  const relay = http.createServer((request, response) => pass(request, response).catch(() => response.destroy()));
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    relay.closeAllConnections();
    relay.close();
  });
  return `http://127.0.0.1:${relay.address().port}`;
}
