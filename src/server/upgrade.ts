// The WebSocket of a terminal. A browser can give one no header, so its token comes as a subprotocol and never in the address.
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Services } from './api/services.ts';
import { bearerOf } from './guard.ts';

const MESSAGE_BYTES = 1_000_000;
const RECHECK_MS = 10_000;

export async function upgrade(
  { guard, terminals }: Services,
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
): Promise<void> {
  socket.on('error', () => {});
  const { host, origin, authorization, 'sec-websocket-protocol': protocols = '' } = request.headers;
  const caller = {
    host,
    origin,
    token: /\btoken\.([\w-]+)/.exec(protocols)?.[1] ?? bearerOf(authorization),
    writes: true,
  };
  const access = guard.admit(caller);
  const id = /^\/api\/runs\/(\w+)\/terminal$/.exec(request.url ?? '')?.[1];
  if (typeof access !== 'string' || !id) {
    const status = typeof access === 'string' ? 404 : access.status;
    return void socket.end(
      `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`,
    );
  }
  const { WebSocketServer } = await import('ws');
  const server = new WebSocketServer({
    noServer: true,
    maxPayload: MESSAGE_BYTES,
    handleProtocols: (): string => 'pawl',
  });
  server.handleUpgrade(request, socket, head, (opened) => {
    // The ping keeps a proxy from closing a quiet terminal.
    const timer = setInterval(
      () => (typeof guard.admit(caller) === 'string' ? opened.ping() : opened.terminate()),
      RECHECK_MS,
    );
    terminals.attach(
      id,
      opened.on('error', () => {}).on('close', () => clearInterval(timer)),
    );
  });
}
