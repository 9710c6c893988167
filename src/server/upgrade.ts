// Opens a terminal's WebSocket. A browser cannot set headers on a WebSocket, so the token comes as a subprotocol, and
// never in the URL.
import { type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Services } from './api/services.ts';
import { parseBearerToken } from './guard.ts';

const MAX_MESSAGE_BYTES = 1_000_000;
const RECHECK_MS = 10_000;

export async function upgradeToTerminal(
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
    token: /\btoken\.([\w-]+)/.exec(protocols)?.[1] ?? parseBearerToken(authorization),
    writes: true,
  };
  const result = guard.authorize(caller);
  const id = /^\/api\/runs\/(\w+)\/terminal$/.exec(request.url ?? '')?.[1];
  if ('refusal' in result || !id) {
    const status = 'refusal' in result ? result.refusal.status : 404;
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
    return;
  }
  const { WebSocketServer } = await import('ws');
  const server = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_MESSAGE_BYTES,
    handleProtocols: (): string => 'pawl',
  });
  server.handleUpgrade(request, socket, head, (opened) => {
    const timer = setInterval(() => {
      // The token may have been revoked. If not, the ping keeps a proxy from closing an idle terminal.
      if ('refusal' in guard.authorize(caller)) opened.terminate();
      else opened.ping();
    }, RECHECK_MS);
    opened.on('error', () => {});
    opened.on('close', () => clearInterval(timer));
    terminals.attach(id, opened);
  });
}
