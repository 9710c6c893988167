// Finds the address of the API, the repository and the token.

import { InputError } from '../../core/shared/errors.ts';
import type { Env } from '../../process/which.ts';
import { parseAddress } from '../address.ts';

export interface GiteaLogin {
  api: string;
  token: string;
  owner: string;
  name: string;
  env: Env;
}

/** An address over SSH has a port of its own, so for that only the host is compared. */
export function isOnServer(origin: string | undefined, env: Env): boolean {
  // A mistake in the variable must not stop the work on another forge.
  const [, host = ''] = /^(?:\w+:\/\/)?([^/:]*)/.exec(env.GITEA_URL?.trim().toLowerCase() ?? '') ?? [];
  if (!origin?.toLowerCase().includes(host)) return false;
  const server = serverOf(env);
  if (/^https?:/i.test(origin ?? '')) return URL.parse(origin ?? '')?.host === server.host;
  return parseAddress(origin ?? '')?.host === server.hostname;
}

export function findLogin(origin: string | undefined, env: Env): GiteaLogin {
  const repository = parseAddress(origin ?? '');
  if (!repository) throw new InputError('The remote "origin" is on the server of GITEA_URL, but names no repository.');
  const token = env.GITEA_TOKEN?.trim();
  if (!token)
    throw new InputError('pawl needs a Gitea token. Make one under Settings, Applications, and set GITEA_TOKEN.');
  const { origin: address, pathname } = serverOf(env);
  const api = `${address}${pathname.replace(/(\/api\/v1)?\/*$/, '')}/api/v1`;
  return { api, token, owner: repository.owner, name: repository.name, env };
}

function serverOf({ GITEA_URL = '' }: Env): URL {
  const server = URL.parse(GITEA_URL.trim());
  if (server && /^https?:$/.test(server.protocol)) return server;
  throw new InputError('GITEA_URL must be an http or https address, such as https://codeberg.org.');
}
