import http2 from 'node:http2';
import type { Receiver, SendFailure } from './endpoint.ts';

const METHOD = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
const UNAVAILABLE = '14';

/** One request of OTLP/gRPC. A unary call is a POST over HTTP/2, which needs no gRPC library. */
export async function postGrpc(
  { url, headers, gzip, tls }: Receiver,
  body: Uint8Array,
  signal: AbortSignal,
): Promise<SendFailure | undefined> {
  const prefix = Buffer.from([gzip ? 1 : 0, 0, 0, 0, 0]);
  prefix.writeUInt32BE(body.length, 1);
  const session = http2.connect(url.origin, { ...tls, signal } as http2.SecureClientSessionOptions);
  try {
    const status = await new Promise<string | undefined>((resolve, reject) => {
      session.on('error', reject);
      const call = session.request(
        {
          ...headers,
          ':method': 'POST',
          ':path': METHOD,
          'content-type': 'application/grpc',
          te: 'trailers',
          ...(gzip && { 'grpc-encoding': 'gzip' }),
        },
        { signal },
      );
      // A call that fails at once has its status among the headers.
      const readStatus = ({ 'grpc-status': said }: http2.IncomingHttpHeaders): void => {
        if (said !== undefined) resolve(String(said));
      };
      call.on('response', readStatus).on('trailers', readStatus).on('error', reject);
      call.on('close', () => resolve(undefined)).resume();
      call.end(Buffer.concat([prefix, body]));
    });
    if (status === '0') return undefined;
    return { why: status ? `gRPC status ${status}` : 'no gRPC answer', retry: status === UNAVAILABLE };
  } finally {
    session.destroy();
  }
}
