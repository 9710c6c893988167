// Waiting for an origin that is away.
import { setTimeout as sleep } from 'node:timers/promises';
import { originPatienceMs } from '../core/fleet.ts';
import type { Journal } from '../runs/journal.ts';
import { OriginFault } from '../workspace/mirror.ts';
import { Left } from './gate.ts';
import { logFault, type Post } from './post.ts';

export async function patiently<T>(post: Post, journal: Journal, work: () => Promise<T>): Promise<T> {
  const { settings, observer, hurry } = post;
  for (const began = performance.now(); ; await sleep(settings.failoverMs / 2)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof OriginFault) || journal.state.stopReason !== undefined) throw error;
      logFault(observer, journal.state.id)(`It waits for origin, since ${error.message}`);
      if ((error.pushing ? hurry : observer.signal).aborted) throw new Left();
      if (performance.now() - began > originPatienceMs(error, settings.failoverMs)) throw error;
      // Before the driver has started, nothing else looks for a stop.
      await journal.refresh();
    }
  }
}
