// The source `http`: endpoints that do not answer as expected. One outage is one revision, however often it is seen.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Item } from '../../core/loops/item.ts';
import type { Endpoint, SourceOf } from '../../core/loops/source.ts';
import { errorCode, errorMessage } from '../../core/shared/errors.ts';
import { clip, formatList } from '../../core/shared/text.ts';
import { changeState, readLoop } from '../../store/tables/loops.ts';
import { toLoopKey } from '../project.ts';
import type { SourceContext } from './types.ts';

const TIMEOUT_MS = 20_000;
const RETRY_MS = 10_000;
const BYTES_READ = 2_000_000;

interface EndpointFailure {
  what: string;
  answer: string;
}

export async function listEndpointItems(
  { project, loop }: SourceContext,
  { endpoints, retryMs }: SourceOf<'http'>,
): Promise<Item[]> {
  const { store, observer } = project;
  const key = toLoopKey(project, loop.name);
  const known = (await store.withRetry((db) => readLoop(db, key))).state.outages ?? {};
  const failures = await Promise.all(
    endpoints.map((endpoint) => probeWithRetries(endpoint, endpoint.url in known ? 0 : retryMs, observer.signal)),
  );
  const failing = endpoints.flatMap(({ url }, at) =>
    failures[at] ? { url, since: known[url] ?? Date.now(), ...failures[at] } : [],
  );
  const outages = Object.fromEntries(failing.map(({ url, since }) => [url, since]));
  await store.lockedTransaction(async (db) => {
    const others = Object.entries((await readLoop(db, key)).state.outages ?? {}).filter(
      ([url]) => !endpoints.some((each) => each.url === url),
    );
    await changeState(db, key, { outages: { ...Object.fromEntries(others), ...outages } });
  });
  return failing.map(({ url, since, what, answer }): Item => {
    // The query may hold a secret, so it is not shown.
    const shown = url.replace(/[?#].*/, '');
    const revision = new Date(since).toISOString();
    return {
      id: shown,
      title: `${shown} ${what}`,
      revision,
      url: shown,
      body: `It has failed since ${revision}.\n\n${answer}`.trim(),
    };
  });
}

/** Retries for `retryMs`, since a deployment may be in progress. */
async function probeWithRetries(
  endpoint: Endpoint,
  retryMs: number,
  signal: AbortSignal | undefined,
): Promise<EndpointFailure | undefined> {
  const until = performance.now() + retryMs;
  let failure = await probe(endpoint);
  while (failure && performance.now() < until) {
    await sleep(Math.min(RETRY_MS, until - performance.now()), undefined, { signal });
    failure = await probe(endpoint);
  }
  return failure;
}

async function probe({ url, status, contains }: Endpoint): Promise<EndpointFailure | undefined> {
  try {
    const redirect = status >= 300 && status < 400 ? 'manual' : 'follow';
    const response = await fetch(url, {
      redirect,
      signal: AbortSignal.timeout(TIMEOUT_MS),
      headers: { 'cache-control': 'no-cache' },
    });
    let text = '';
    for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      text += chunk;
      if (text.length > BYTES_READ) break;
    }
    const missing = contains.filter((wanted) => !text.includes(wanted)).map((wanted) => `"${wanted}"`);
    const answer = `Its answer begins:\n${clip(text, 2000)}`;
    if (response.status !== status) return { what: `answers ${response.status}, and not ${status}`, answer };
    return missing.length > 0 ? { what: `lacks ${formatList(missing)}`, answer } : undefined;
  } catch (error) {
    const cause = (error as Error).cause ?? error;
    return { what: `does not answer (${errorCode(cause) ?? errorMessage(cause)})`, answer: '' };
  }
}
