// On Linux, a command that is confined offline has a loopback of its own. Commands that must reach each other join one
// network namespace instead. On macOS they share the machine's loopback, and need none of this.
import fs from 'node:fs';
import { oneLine } from '../core/shared/text.ts';
import { startInBackground, WAIT_FOR_EVER } from './background.ts';
import { type Env, systemPath, which } from './which.ts';

const OWN_NETWORK = '--unshare-net';

export interface SharedNetwork {
  /** The program and arguments that run a command in this network. */
  enter: string[];
  close(): Promise<void>;
}

export function hasOwnNetwork(confine: readonly string[] = []): boolean {
  return confine.includes(OWN_NETWORK);
}

/** The same confinement in `network`, or without one in the machine's network. */
export function inNetwork(confine: string[] | undefined, network: SharedNetwork | undefined): string[] | undefined {
  if (!confine || !hasOwnNetwork(confine)) return confine;
  return [...(network?.enter ?? []), ...confine.filter((word) => word !== OWN_NETWORK)];
}

/** Makes a network that has only a loopback. A sleeping process keeps it alive. */
export async function openSharedNetwork(
  bubblewrap: string,
  env: Env,
  mark: string,
): Promise<SharedNetwork | { error: string }> {
  const nsenter = which('nsenter', { PATH: systemPath() }) ?? which('nsenter', env);
  if (!nsenter) return { error: 'That needs nsenter, from the package util-linux, which is not on PATH.' };
  let output = '';
  let printed: () => void;
  const started = new Promise<void>((resolve) => {
    printed = resolve;
  });
  const holder = startInBackground(
    {
      command: `echo $$; ${WAIT_FOR_EVER}`,
      confine: [bubblewrap, '--dev-bind', '/', '/', OWN_NETWORK, '--'],
      cwd: '/',
      env: { PATH: systemPath(), PAWL_MARKS: env.PAWL_MARKS },
      onStdout(chunk: Buffer): void {
        output += chunk.toString();
        if (/^\d+\n/m.test(output)) printed();
      },
    },
    mark,
  );
  await Promise.race([started, holder.exited]);
  const pid = /^\d+$/m.exec(output)?.[0];
  if (!pid) return { error: oneLine(output, 300) };
  // For any user but root, bubblewrap has made a user namespace too, and only from there can the network be entered.
  const sameUser = fs.readlinkSync(`/proc/${pid}/ns/user`) === fs.readlinkSync('/proc/self/ns/user');
  const user = sameUser ? [] : ['--user', '--preserve-credentials'];
  return { enter: [nsenter, '--target', pid, ...user, '--net', '--'], close: holder.end };
}
