import { setMaxListeners } from 'node:events';

/** The signals that stop pawl, and the reason that a stopped run records for each. */
export const STOP_REASONS = {
  SIGINT: 'It was stopped with Ctrl-C.',
  SIGTERM: 'It was stopped by SIGTERM.',
  SIGHUP: 'It was stopped because its terminal closed.',
} as const;

type StopSignalName = keyof typeof STOP_REASONS;

export interface StopListener {
  /** Aborts when this process is asked to end. Its reason is one of `STOP_REASONS`. */
  signal: AbortSignal;
  /** The first signal that arrived. Undefined until one does. */
  received(): StopSignalName | undefined;
}

export function listenForStop(names = Object.keys(STOP_REASONS) as StopSignalName[]): StopListener {
  const controller = new AbortController();
  let received: StopSignalName | undefined;
  // Every run and every wait adds a listener to this signal, so many listeners do not mean a leak.
  setMaxListeners(0, controller.signal);
  for (const name of names) {
    // npm and shells forward one Ctrl-C several times. So a second signal forces nothing, and the work ends by itself.
    process.on(name, () => {
      received ??= name;
      controller.abort(STOP_REASONS[received]);
    });
  }
  return { signal: controller.signal, received: () => received };
}
