// Through ACP, opencode reports only the last request of a turn, and only when the turn ends. The HTTP server that it
// runs beside ACP has the session's totals after each request.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { errorMessage } from '../../core/shared/errors.ts';
import { reservePort } from '../../process/port.ts';
import type { Env } from '../../process/which.ts';
import { step, toTokenUse } from '../opencode/protocol.ts';
import type { SessionTotals } from './totals.ts';

const POLL_MS = 200;
const REQUEST_MS = 10_000;
/** After this many failed reads in a row the turn is ended, because budgets could no longer be enforced. */
const MOST_FAILURES = 3;
const USER = 'pawl';

const session = z.pick(step, { cost: true, tokens: true });

export type ReadTotals = (sessionId: string) => Promise<SessionTotals>;

export interface UsageServer {
  /** The flags that opencode must be started with. */
  flags: string;
  env: Env;
  read: ReadTotals;
}

export async function opencodeServer(cwd: string): Promise<UsageServer> {
  const { number: port } = await reservePort();
  const password = randomUUID();
  const headers = { authorization: `Basic ${btoa(`${USER}:${password}`)}` };
  return {
    flags: `--hostname=127.0.0.1 --port=${port ?? 0}`,
    env: { OPENCODE_SERVER_USERNAME: USER, OPENCODE_SERVER_PASSWORD: password },
    async read(sessionId: string): Promise<SessionTotals> {
      const query = new URLSearchParams({ directory: cwd });
      const url = `http://127.0.0.1:${port}/session/${encodeURIComponent(sessionId)}?${query}`;
      try {
        const response = await fetch(url, { headers, signal: AbortSignal.timeout(REQUEST_MS) });
        const said = response.ok ? session.safeParse(await response.json()).data : undefined;
        if (!said) throw new Error(`its server answered ${response.status} with no totals`);
        return { type: 'totals', use: toTokenUse(said.tokens), costUsd: said.cost };
      } catch (error) {
        throw new Error(
          `opencode's usage cannot be read (${errorMessage(error)}), so no budget would hold. Use the agent "opencode".`,
        );
      }
    },
  };
}

/** Runs `prompt`, and calls `report` whenever the totals change. If the first read fails, throws without prompting. */
export async function withTotals<T>(
  read: () => Promise<SessionTotals>,
  report: (totals: SessionTotals) => void,
  prompt: () => Promise<T>,
): Promise<T> {
  let reported = JSON.stringify(await read());
  const look = async (): Promise<void> => {
    const totals = await read();
    if (JSON.stringify(totals) !== reported) report(totals);
    reported = JSON.stringify(totals);
  };
  const done = new AbortController();
  const watch = async (): Promise<never> => {
    for (let failures = 0; ; ) {
      await sleep(POLL_MS, undefined, { signal: done.signal });
      try {
        await look();
        failures = 0;
      } catch (error) {
        if (++failures === MOST_FAILURES) throw error;
      }
    }
  };
  try {
    return await Promise.race([prompt(), watch()]);
  } finally {
    done.abort();
    // If this last read fails, the agent has died, and that is the error to report.
    await look().catch(() => {});
  }
}
