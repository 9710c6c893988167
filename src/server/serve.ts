import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errorCode, errorMessage, OutsideError } from '../core/shared/errors.ts';
import type { ServedProjects } from '../loops/project.ts';
import { Scheduler } from '../loops/triggers/scheduler.ts';
import { Tokens } from '../store/tokens.ts';
import type { Services } from './api/services.ts';
import { createApp } from './app.ts';
import { ChangeFeed } from './feed.ts';
import { createGuard } from './guard.ts';
import { Terminals } from './terminals.ts';
import { upgradeToTerminal } from './upgrade.ts';

/** A slow client must not hold a connection for long. */
const REQUEST_TIMEOUT_MS = 30_000;
const DEFAULT_PORT = 7295;

export interface ServerSettings {
  host: string;
  /** If absent, the default port is used, or the next free one. */
  port?: number;
  /** The server's address behind a proxy. */
  publicUrl?: URL;
  /** Revokes all earlier tokens. */
  revoke?: boolean;
  /** Each gets a token of its own. */
  names?: string[];
  /** What the page shows in the place of `pawl`, in a command. */
  command?: string;
}

export interface ServerLinks {
  url: string;
  token: string;
  viewerToken: string;
  /** The board's URL with `token` in it. `viewerLink` has `viewerToken`. */
  link: string;
  viewerLink: string;
  named: { name: string; token: string; link: string }[];
}

/** Runs the schedulers and the server until the projects' signal fires. */
export async function serve(
  projects: ServedProjects,
  settings: ServerSettings,
  onReady: (links: ServerLinks) => void,
): Promise<void> {
  const [project] = projects;
  const tokens = new Tokens(project.store.home);
  const schedulers = projects.map((each) => new Scheduler(each));
  const wake = (): void => {
    for (const scheduler of schedulers) scheduler.wake();
  };
  const services: Services = {
    projects,
    command: settings.command ?? 'pawl',
    guard: createGuard(tokens, settings.host, settings.publicUrl),
    feed: new ChangeFeed(projects),
    terminals: new Terminals(project),
    pending: new Set(),
  };
  const listener = getRequestListener(createApp(services, wake).fetch, {
    overrideGlobalObjects: false,
  });
  const server = http.createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS },
    listener,
  );
  server.on('upgrade', (request, socket, head) =>
    upgradeToTerminal(services, request, socket, head).catch(() => socket.destroy()),
  );
  await listen(server, settings);
  try {
    tokens.revoke(settings.revoke ?? false);
    const { address: host, port } = server.address() as AddressInfo;
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
    const token = tokens.issue('operator');
    const viewerToken = tokens.issue('viewer');
    // A browser never sends a URL's fragment, so the token appears in no server's log.
    const linkWith = (key: string): string => `${(settings.publicUrl?.href ?? url).replace(/\/$/, '')}/#token=${key}`;
    const named = (settings.names ?? []).map((name) => {
      const theirs = tokens.issue('operator', name);
      return { name, token: theirs, link: linkWith(theirs) };
    });
    // One repository that cannot start must not leave the others running behind a closed server.
    for (const scheduler of schedulers) await scheduler.prepare();
    onReady({ url, token, viewerToken, link: linkWith(token), viewerLink: linkWith(viewerToken), named });
    await Promise.all(schedulers.map((scheduler) => scheduler.run()));
  } finally {
    server.close();
    server.closeAllConnections();
    await Promise.all([services.terminals.closeAll(), ...services.pending]);
  }
}

async function listen(server: http.Server, { host, port }: ServerSettings): Promise<void> {
  for (let tried = port ?? DEFAULT_PORT; ; tried++) {
    try {
      await once(server.listen(tried, host), 'listening');
      return;
    } catch (error) {
      const taken = errorCode(error) === 'EADDRINUSE';
      if (taken && port === undefined && tried < DEFAULT_PORT + 20) continue;
      const why = taken ? 'another program has it. Choose another with --port' : errorMessage(error);
      throw new OutsideError(`Could not listen on port ${tried} of ${host}: ${why}.`);
    }
  }
}
