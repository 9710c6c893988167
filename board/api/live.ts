// The server's stream of changes. An event only says which data to fetch again. After a reconnect the board fetches
// everything, so it misses nothing.
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useState } from 'react';
import type { BoardChange } from '../../src/server/feed.ts';
import { ApiError, request } from './client.ts';
import { queries, reconnects } from './queries.ts';

const RETRY_MS = 1000;
/** Three of the server's pings. */
const STREAM_TIMEOUT_MS = 30_000;

export type Connection = 'connecting' | 'live' | 'lost';

let lacksScript = false;
window.addEventListener('vite:preloadError', () => {
  lacksScript = true;
});

const stale = new Map<string, string[]>();
let refreshing = false;

/**
 * Refetches in rounds, one at a time. Otherwise, on a slow connection, each new request would cancel the one before.
 */
async function refresh(keys: string[][]): Promise<void> {
  for (const key of keys) stale.set(key.join(' '), key);
  if (refreshing) return;
  refreshing = true;
  while (stale.size > 0) {
    const round = [...stale.values()];
    stale.clear();
    await Promise.all(round.map((queryKey) => queries.invalidateQueries({ queryKey })));
  }
  refreshing = false;
}

async function listen(stop: AbortSignal, onLive: () => void): Promise<void> {
  const dead = new AbortController();
  let timer = setTimeout(() => dead.abort(), STREAM_TIMEOUT_MS);
  try {
    const { body } = await request('events', { signal: AbortSignal.any([stop, dead.signal]) });
    const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
    let first = true;
    for (let read = await events?.read(); read?.value; read = await events?.read()) {
      clearTimeout(timer);
      timer = setTimeout(() => dead.abort(), STREAM_TIMEOUT_MS);
      if (first) onLive();
      first = false;
      if (read.value.event !== 'change') continue;
      const { runs }: BoardChange = JSON.parse(read.value.data);
      void refresh([['board'], ['loops'], ...runs.map((id) => ['run', id])]);
    }
  } finally {
    clearTimeout(timer);
  }
}

async function keepListening(stop: AbortSignal, onChange: (connection: Connection) => void): Promise<void> {
  while (!stop.aborted) {
    try {
      await listen(stop, () => {
        onChange('live');
        // A browser does not try again to load a script that it could not get.
        if (lacksScript) location.reload();
        reconnects.dispatchEvent(new Event('live'));
        void refresh([['board'], ['loops'], ['run']]);
        void queries.invalidateQueries({ predicate: ({ state }): boolean => state.status === 'error' });
      });
    } catch (error) {
      // The token was revoked. Fetching the session again brings up the sign-in page.
      if (error instanceof ApiError && error.status === 401) await refresh([['session']]);
    }
    if (stop.aborted) return;
    onChange('lost');
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** A browser allows only six connections to a server, so only a visible tab keeps the stream open. */
export function useLive(): Connection {
  const [connection, setConnection] = useState<Connection>('connecting');
  useEffect(() => {
    let stop = new AbortController();
    const follow = (): void => {
      stop.abort();
      stop = new AbortController();
      if (!document.hidden) void keepListening(stop.signal, setConnection);
    };
    follow();
    document.addEventListener('visibilitychange', follow);
    return (): void => {
      stop.abort();
      document.removeEventListener('visibilitychange', follow);
    };
  }, []);
  return connection;
}
