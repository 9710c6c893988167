// The servers as they are hosted.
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
  make('server', `${leaf} -addext subjectAltName=DNS:temporal.test,DNS:localhost,IP:127.0.0.1`);
  make('client', leaf);
  return (name) => path.join(folder, name);
}

/** Restarts PostgreSQL so that it takes only TLS. Returns the address with which pawl gets through. */
export async function requireTls(folder, postgres) {
  const file = certificates(folder);
  const data = path.join(postgres.folder, 'data');
  const { uid, gid } = fs.statSync(data);
  await postgres.stop();
  for (const [name, copy] of Object.entries({ 'server.key': 'server.key', 'server.pem': 'server.crt' })) {
    fs.writeFileSync(path.join(data, copy), fs.readFileSync(file(name)), { mode: 0o600 });
    fs.chownSync(path.join(data, copy), uid, gid);
  }
  fs.appendFileSync(path.join(data, 'postgresql.conf'), 'ssl = on\n');
  fs.writeFileSync(path.join(data, 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 scram-sha-256\n');
  await postgres.start();
  return `${postgres.address}?sslmode=verify-full&sslrootcert=${file('ca.pem')}`;
}

/** Asks for client certificates and an API key, which Temporal's dev server cannot. Returns the variables that pawl needs. */
export async function gateway(folder, upstream, apiKey) {
  const file = certificates(folder);
  const [key, cert, ca] = ['server.key', 'server.pem', 'ca.pem'].map((name) => fs.readFileSync(file(name)));
  const behind = http2.connect(`http://${upstream}`).on('error', () => {});
  const server = http2.createSecureServer({ key, cert, ca, requestCert: true }).on('stream', (stream, headers) => {
    stream.on('error', () => {});
    // A worker polls on for a moment after its test has ended.
    if (behind.destroyed) return stream.close();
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
