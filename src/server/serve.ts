import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errorCode, errorMessage, OutsideError } from '../core/shared/errors.ts';
import type { Project } from '../loops/project.ts';
import { Scheduler } from '../loops/triggers/scheduler.ts';
import { Tokens } from '../store/tokens.ts';
import type { Services } from './api/services.ts';
import { app } from './app.ts';
import { Feed } from './feed.ts';
import { guardOf } from './guard.ts';
import { Terminals } from './terminals.ts';
import { upgrade } from './upgrade.ts';

/** A sender that dawdles must not keep a connection for long. */
const REQUEST_MS = 30_000;
const USUAL_PORT = 7295;

export interface Settings {
  host: string;
  /** Without one, the usual port, or the next that is free. */
  port?: number;
  /** Where a proxy shows it. */
  publicUrl?: URL;
  /** Makes every earlier token worthless. */
  revoke?: boolean;
}

export interface Entrance {
  url: string;
  token: string;
  viewerToken: string;
  /** The board, with each token in it. */
  link: string;
  viewerLink: string;
}

/** Runs the scheduler and the server until the project's signal fires. */
export async function serve(
  project: Project,
  settings: Settings,
  onReady: (entrance: Entrance) => void,
): Promise<void> {
  const tokens = new Tokens(project.store.home);
  const scheduler = new Scheduler(project);
  const services: Services = {
    project,
    guard: guardOf(tokens, settings.host, settings.publicUrl),
    feed: new Feed(project),
    terminals: new Terminals(project),
    pending: new Set(),
  };
  const listener = getRequestListener(app(services, () => scheduler.wake()).fetch, {
    overrideGlobalObjects: false,
  });
  const server = http.createServer({ requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }, listener);
  server.on('upgrade', (request, socket, head) =>
    upgrade(services, request, socket, head).catch(() => socket.destroy()),
  );
  await listen(server, settings);
  try {
    tokens.revoke(settings.revoke ?? false);
    const { address: host, port } = server.address() as AddressInfo;
    const url = `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
    const token = tokens.issue('operator');
    const viewerToken = tokens.issue('viewer');
    // A fragment reaches no server, and so no log.
    const linkWith = (key: string): string => `${(settings.publicUrl?.href ?? url).replace(/\/$/, '')}/#token=${key}`;
    await scheduler.run(() =>
      onReady({ url, token, viewerToken, link: linkWith(token), viewerLink: linkWith(viewerToken) }),
    );
  } finally {
    server.close();
    server.closeAllConnections();
    await Promise.all([services.terminals.closeAll(), ...services.pending]);
  }
}

async function listen(server: http.Server, { host, port }: Settings): Promise<void> {
  for (let tried = port ?? USUAL_PORT; ; tried++) {
    try {
      await once(server.listen(tried, host), 'listening');
      return;
    } catch (error) {
      const taken = errorCode(error) === 'EADDRINUSE';
      if (taken && port === undefined && tried < USUAL_PORT + 20) continue;
      const why = taken ? 'another program has it. Choose another with --port' : errorMessage(error);
      throw new OutsideError(`Could not listen on port ${tried} of ${host}: ${why}.`);
    }
  }
}
