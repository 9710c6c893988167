import { endingOf } from '../../core/journal/selectors.ts';
import { type RunContext, warn } from '../context.ts';
import { wantsSpans } from './enabled.ts';
import type { RunTracer } from './follow.ts';

const LOST = 'OpenTelemetry spans are lost';

/** Exports the run's spans, if the environment asks for that. `parent` is the export of the parent run. */
export async function startTracing(context: RunContext, parent?: RunTracer): Promise<RunTracer | undefined> {
  const { host, journal, store, mask, watcher } = context;
  const { id } = journal.state;
  if (parent) return parent.child(id, mask);
  if (!wantsSpans(host.env)) return undefined;
  const onLoss = (why: string): void => {
    const { warnings } = journal.state.work;
    const { workedMs } = journal.state.time;
    const ending = endingOf(journal.state);
    if (warnings.some((text) => text.startsWith(LOST))) return;
    // Waiting for a receiver is not working time.
    if (ending) journal.workedMs = (): number => workedMs;
    // An invalid variable is reported before the driver has set its own listener.
    journal.onEntry ??= (entry): void => watcher.onEvent?.(entry, journal.state);
    warn(context, `${LOST}: ${why}. The run is not affected.`);
  };
  const { follow } = await import('./follow.ts');
  const following = await follow({ id, env: host.env, journals: store, mask, onLoss });
  return {
    ...following,
    async end(): Promise<void> {
      await following.end();
      await journal.flush().catch(() => {});
    },
  };
}
