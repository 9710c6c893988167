// What stands before a hosted Temporal: TLS with client certificates, and an API key. The dev server has neither.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import path from 'node:path';
import { onTestFinished } from 'vitest';

function certificates(folder) {
  const make = (name, more) =>
    execFileSync(
      'openssl',
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`
        .trim()
        .split(' '),
      { cwd: folder, stdio: 'pipe' },
    );
  const leaf = '-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE';
  make('ca', '');
  make('server', `${leaf} -addext subjectAltName=DNS:temporal.test`);
  make('client', leaf);
  return (name) => path.join(folder, name);
}

/** Returns the variables with which pawl gets through. */
export async function gateway(folder, upstream, apiKey) {
  const file = certificates(folder);
  const [key, cert, ca] = ['server.key', 'server.pem', 'ca.pem'].map((name) => fs.readFileSync(file(name)));
  const behind = http2.connect(`http://${upstream}`).on('error', () => {});
  const server = http2.createSecureServer({ key, cert, ca, requestCert: true }).on('stream', (stream, headers) => {
    stream.on('error', () => {});
    if (headers.authorization !== `Bearer ${apiKey}`) {
      const refusal = { 'content-type': 'application/grpc', 'grpc-status': '16', 'grpc-message': 'wrong API key' };
      return stream.respond(refusal, { endStream: true });
    }
    const request = behind.request({ ...headers, ':scheme': 'http' }).on('error', () => stream.close());
    const trailers = {};
    request.on('trailers', (given) => Object.assign(trailers, given));
    request.on('response', (given) => {
      if (stream.closed) return;
      if (given['grpc-status']) return stream.respond(given, { endStream: true });
      stream.respond(given, { waitForTrailers: true });
      request.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('close', () => request.close(http2.constants.NGHTTP2_CANCEL)).pipe(request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    behind.destroy();
    server.close();
  });
  return {
    PAWL_TEMPORAL_ADDRESS: `127.0.0.1:${server.address().port}`,
    PAWL_TEMPORAL_API_KEY: apiKey,
    PAWL_TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    PAWL_TEMPORAL_TLS_CA: file('ca.pem'),
    PAWL_TEMPORAL_TLS_CERT: file('client.pem'),
    PAWL_TEMPORAL_TLS_KEY: file('client.key'),
  };
}
