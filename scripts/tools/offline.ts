import { spawnSync } from 'node:child_process';

const WITH_LOOPBACK = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';

/** A command prefix that gives what follows a network of its own, with nothing in it but loopback. */
export function loopbackOnly(): string[] {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const args = [...asRoot, '--net', 'sh', '-c', WITH_LOOPBACK, 'sh'];
  const trial = spawnSync('unshare', [...args, 'true'], { encoding: 'utf8' });
  if (trial.status !== 0) {
    throw new Error(
      'The agent CLIs are tested only in a network namespace, which needs Linux, unshare, ip, and either root or ' +
        `user namespaces. Making one failed: ${trial.error?.message ?? trial.stderr.trim()}`,
    );
  }
  return ['unshare', ...args];
}
