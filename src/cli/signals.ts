import { setMaxListeners } from 'node:events';

export const BY_CTRL_C = 'It was stopped with Ctrl-C.';
const STOPPING: Partial<Record<NodeJS.Signals, string>> = {
  SIGINT: BY_CTRL_C,
  SIGTERM: 'It was stopped by SIGTERM.',
  SIGHUP: 'It was stopped because its terminal closed.',
};

/** Fires when this process is asked to end, with the words for that as its reason. */
export function onStopSignal(): AbortSignal {
  const stopper = new AbortController();
  // Every run and every wait listens to it.
  setMaxListeners(0, stopper.signal);
  // npm and shells pass one Ctrl-C on more than once, so only the work's own ending is waited for.
  for (const [signal, reason] of Object.entries(STOPPING)) process.on(signal, () => stopper.abort(reason));
  return stopper.signal;
}
