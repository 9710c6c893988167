// The services of a takeover outlive the command that began it. A process of their own keeps them up.

import { createRequire } from 'node:module';
import { markedEnv, newMark } from '../../process/cleanup/mark.ts';
import { spawnDetached } from '../../process/spawn-detached.ts';
import type { Env } from '../../process/which.ts';

export interface TakeoverServices {
  /** The variables through which the person reaches the services. */
  variables: Record<string, string>;
  /** The paths that are put back when the run is handed back. */
  paths: readonly string[];
  failure?: string;
}

/** Returns once the services are up or have failed. The run's next owner ends them. */
export function startForTakeover(env: Env, id: string): Promise<TakeoverServices> {
  const program = createRequire(import.meta.url).resolve('#dist/keep-services.main.js');
  const mark = newMark();
  const child = spawnDetached(process.execPath, [program, id, mark], {
    cwd: '/',
    env: markedEnv(env, mark),
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return new Promise((resolve) => {
    const fail = (): void => resolve({ variables: {}, paths: [], failure: 'The services’ process ended early.' });
    child.once('error', fail).once('close', fail);
    child.once('message', (services: TakeoverServices) => {
      child.disconnect();
      child.unref();
      resolve(services);
    });
  });
}
