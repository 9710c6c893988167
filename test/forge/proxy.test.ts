// Requests to a forge through a proxy on loopback. Only that proxy knows the host names, and it leads them to loopback.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createFetch } from '../../src/forge/fetch.ts';
import { openGitHub } from '../support/github/open.ts';
import { ROOT, tempFolder } from '../support/project.ts';

const LOGIN = `Basic ${Buffer.from('me:p@ss').toString('base64')}`;

beforeEach(() => {
  const direct = fetch;
  vi.stubGlobal('fetch', (url, init) =>
    new URL(url).hostname === '127.0.0.1' ? direct(url, init) : Promise.reject(new Error('It went past the proxy')),
  );
});
afterEach(() => vi.unstubAllGlobals());

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return server.address().port;
}

async function startProxy() {
  const asked = [];
  const server = http.createServer((request, response) => {
    const { method, url, headers } = request;
    asked.push(url);
    if (headers['proxy-authorization'] !== LOGIN) return response.writeHead(407).end();
    const { port, pathname, search } = new URL(url);
    const onward = http.request({ host: '127.0.0.1', port, path: pathname + search, method, headers, agent: false });
    onward.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    return request.pipe(onward);
  });
  server.on('connect', ({ url, headers }, socket) => {
    asked.push(url);
    if (headers['proxy-authorization'] !== LOGIN) return socket.end('HTTP/1.1 407 Sign in\r\n\r\n');
    const onward = net.connect(Number(url.split(':')[1]), '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const each of [socket, onward]) each.on('error', () => each.destroy());
    return socket.pipe(onward).pipe(socket);
  });
  return { asked, address: `http://me:p%40ss@127.0.0.1:${await listen(server)}` };
}

test('reads, conditional reads, writes and logs reach GitHub through the proxy', async () => {
  const { gh, open } = await openGitHub();
  const { asked, address } = await startProxy();
  const forge = await open({ GITHUB_API_URL: gh.url.replace('127.0.0.1', 'forge.test'), HTTP_PROXY: address });
  const { number } = gh.issue({ title: 'Größe' });
  for (const _ of [1, 2]) expect((await forge.getIssue(number)).title).toBe('Größe');
  await forge.createComment({ type: 'issue', number }, 'Grüße');
  expect(await forge.workflows.readFailedStep(gh.run({ log: 'Broken' }).jobId)).toEqual([{ text: 'Broken' }]);
  expect(gh.requests.map(({ status }) => status)).toEqual([200, 304, 201, 302]);
  expect([asked.length, gh.comments(number)[0].body]).toEqual([4, 'Grüße']);
});

test('a redirect keeps the token only on the same host, and never turns a write into a read', async () => {
  const { address } = await startProxy();
  const port = await listen(
    http.createServer(async (request, response) => {
      const { status, to = request.url } = Object.fromEntries(new URL(request.url, 'http://a.test').searchParams);
      if (status) response.writeHead(Number(status), { location: to }).end();
      else response.end(`${request.headers.authorization} ${await text(request)}`);
    }),
  );
  const post = async (query) => {
    const init = { method: 'POST', body: 'text', headers: { authorization: 'token' } };
    return (await createFetch({ HTTP_PROXY: address })(`http://forge.test:${port}/?${query}`, init)).text();
  };
  expect(await post('status=307&to=/moved')).toBe('token text');
  expect(await post(`status=307&to=http://storage.test:${port}/`)).toBe('undefined text');
  await expect(post('status=301&to=/moved')).rejects.toThrow('answers POST with a redirect');
  await expect(post('status=307')).rejects.toThrow('more than 20 redirects');
});

test('https goes through a tunnel, and the certificate must be that of the host', { tags: ['long'] }, async () => {
  const folder = tempFolder();
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(folder, name));
  const flags = '-x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=forge.test'.split(' ');
  execFileSync('openssl', ['req', ...flags, '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const port = await listen(
    https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, ({ headers }, response) =>
      response.end(`${headers.host} ${headers['proxy-authorization']}`),
    ),
  );
  const { asked, address } = await startProxy();
  const get = (proxy) => createFetch({ HTTPS_PROXY: proxy })(`https://forge.test:${port}/`);
  await expect(get(address)).rejects.toThrow('self-signed');
  await expect(get(address.replace('me:', 'you:'))).rejects.toThrow(/^The proxy 127[\d.:]+ answered 407/);
  expect(asked).toEqual([`forge.test:${port}`, `forge.test:${port}`]);

  // Node reads further certificates only when it starts.
  const script = `
    import { createFetch } from './src/forge/fetch.ts';
    globalThis.fetch = undefined;
    for (const host of ['forge.test', 'other.test']) {
      const answer = createFetch({ HTTPS_PROXY: '${address}' })('https://' + host + ':${port}/');
      console.log(await answer.then((response) => response.text(), (error) => error.code));
    }`;
  const options = { cwd: ROOT, env: { ...process.env, NODE_EXTRA_CA_CERTS: cert } };
  const args = ['--import', 'tsx', '--input-type=module', '-e', script];
  const { stdout } = await promisify(execFile)(process.execPath, args, options);
  expect(stdout).toBe(`forge.test:${port} undefined\nERR_TLS_CERT_ALTNAME_INVALID\n`);
});
