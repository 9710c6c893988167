// Decides who may use this server. The server can run commands, so a web page from another origin must get no access.

import { isIP } from 'node:net';
import type { TokenHolder, Tokens } from '../store/tokens.ts';

export interface Caller {
  host?: string;
  origin?: string;
  token?: string;
  /** Whether the request would change something, or open a terminal. */
  writes: boolean;
}

interface HttpRefusal {
  status: 401 | 403;
  message: string;
}

type Authorization = TokenHolder | { refusal: HttpRefusal };

export interface RequestGuard {
  /** Refuses an unknown host name, which may come from DNS rebinding, and a request from another origin. */
  checkOrigin(caller: Pick<Caller, 'host' | 'origin'>): HttpRefusal | undefined;
  /** Does `checkOrigin`, and then checks the token. */
  authorize(caller: Caller): Authorization;
}

/** `listenHost` is the host that the server listens on. `publicUrl` is the server's address behind a proxy. */
export function createGuard(tokens: Tokens, listenHost: string, publicUrl?: URL): RequestGuard {
  const knownNames = ['localhost', listenHost.toLowerCase(), publicUrl?.hostname];

  const checkOrigin: RequestGuard['checkOrigin'] = ({ host = '', origin }) => {
    const name = parseHostName(host);
    if (!isIP(name) && !knownNames.includes(name)) {
      return {
        status: 403,
        message: 'This server does not go by that name. Start it with --public-url to give it one.',
      };
    }
    if (origin !== undefined && origin !== `http://${host.toLowerCase()}` && origin !== publicUrl?.origin) {
      return {
        status: 403,
        message: 'A page of another origin may not use this server. Behind a proxy, give --public-url.',
      };
    }
    return undefined;
  };

  const authorize: RequestGuard['authorize'] = (caller) => {
    const refusal = checkOrigin(caller);
    if (refusal) return { refusal };
    const holder = caller.token ? tokens.holderOf(caller.token) : undefined;
    if (!holder) {
      const message = 'Send the token that pawl serve printed, as "Authorization: Bearer TOKEN".';
      return { refusal: { status: 401, message } };
    }
    if (caller.writes && holder.access === 'viewer')
      return { refusal: { status: 403, message: 'This token may only look.' } };
    return holder;
  };

  return { checkOrigin, authorize };
}

/** The name or IP address in a Host header, without its port and without the brackets of IPv6. Empty if not valid. */
function parseHostName(header: string): string {
  const match = /^(?:\[(.*)\]|([^:]*))(?::\d+)?$/.exec(header.toLowerCase());
  return match?.[1] ?? match?.[2] ?? '';
}

export function parseBearerToken(header: string | undefined): string | undefined {
  return /^Bearer +(.+)$/i.exec(header ?? '')?.[1];
}
