// Who may speak to this server. It can run commands, so a web page elsewhere must get nothing out of it.
import { isIP } from 'node:net';
import type { Access, Tokens } from '../store/tokens.ts';

export interface Caller {
  host?: string;
  origin?: string;
  token?: string;
  /** It would change something, or open a terminal. */
  writes: boolean;
}

export interface Refusal {
  status: 401 | 403;
  message: string;
}

export interface Guard {
  /** A name that the server does not know as its own may have been pointed at it by a stranger's page. */
  place(caller: Pick<Caller, 'host' | 'origin'>): Refusal | undefined;
  admit(caller: Caller): Access | Refusal;
}

/** `own` is what the server listens on, and `publicUrl` where a proxy shows it. */
export function guardOf(tokens: Tokens, own: string, publicUrl?: URL): Guard {
  const place: Guard['place'] = ({ host = '', origin }) => {
    const name = /^(?:\[(.*)\]|([^:]*))(?::\d+)?$/.exec(host.toLowerCase())?.slice(1).join('') ?? '';
    if (!isIP(name) && !['localhost', own.toLowerCase(), publicUrl?.hostname].includes(name))
      return {
        status: 403,
        message: 'This server does not go by that name. Start it with --public-url to give it one.',
      };
    if (origin !== undefined && origin !== `http://${host.toLowerCase()}` && origin !== publicUrl?.origin)
      return {
        status: 403,
        message: 'A page of another origin may not use this server. Behind a proxy, give --public-url.',
      };
    return undefined;
  };
  return {
    place,
    admit(caller: Caller): Access | Refusal {
      const misplaced = place(caller);
      if (misplaced) return misplaced;
      const access = caller.token ? tokens.accessOf(caller.token) : undefined;
      if (!access)
        return { status: 401, message: 'Send the token that pawl serve printed, as "Authorization: Bearer TOKEN".' };
      return caller.writes && access === 'viewer' ? { status: 403, message: 'This token may only look.' } : access;
    },
  };
}

export function bearerOf(header: string | undefined): string | undefined {
  return /^Bearer +(.+)$/i.exec(header ?? '')?.[1];
}
