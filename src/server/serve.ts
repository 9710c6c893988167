import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { errorCode, errorMessage, OutsideError } from '../core/errors.ts';
import type { Project } from '../loops/project.ts';
import { Scheduler } from '../loops/scheduler.ts';
import { app } from './app.ts';

/** A sender that dawdles must not keep a connection for long. */
const REQUEST_MS = 30_000;
const USUAL_PORT = 7295;

export interface Address {
  host: string;
  /** Without one, the usual port, or the next that is free. */
  port?: number;
}

/** Runs the scheduler and the server until the project's signal fires. */
export async function serve(
  project: Project,
  address: Address,
  onReady: (at: { url: string; token: string }) => void,
): Promise<void> {
  const token = randomBytes(24).toString('base64url');
  const scheduler = new Scheduler(project);
  const listener = getRequestListener(app(project, token, () => scheduler.wake()).fetch, {
    overrideGlobalObjects: false,
  });
  const server = http.createServer({ requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }, listener);
  await listen(server, address);
  const { address: host, port } = server.address() as AddressInfo;
  try {
    await scheduler.run(() => onReady({ url: `http://${host.includes(':') ? `[${host}]` : host}:${port}`, token }));
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

async function listen(server: http.Server, { host, port }: Address): Promise<void> {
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
