// Asks whether ports accept a connection.
import { captureOutput } from '../../process/capture.ts';
import type { ProcessScope } from '../../process/scope.ts';

const OUTPUT_BYTES = 10_000;
/** The time that the program itself gets, beyond its wait. */
const STARTING_MS = 30_000;

/**
 * Tries each port until the wait is over, and prints those that never accept. It is a program, so that it can enter a
 * network. It reads the server's greeting, because closing a connection with unread data resets it, and that crashes
 * some servers.
 */
const PROBE = `const [waitMs, ...ports] = process.argv.slice(1);
const deadline = performance.now() + Number(waitMs);
for (const port of ports) {
  const connect = (host) => {
    const retry = () => {
      if (host !== '::1') connect('::1');
      else if (performance.now() < deadline) setTimeout(connect, 25, '127.0.0.1');
      else console.log(port);
    };
    const socket = require('node:net').connect(Number(port), host).on('error', retry);
    socket.on('connect', () => {
      socket.off('error', retry).on('error', () => {});
      socket.resume().end();
      setTimeout(() => socket.destroy(), 1000).unref();
    });
  };
  connect('127.0.0.1');
}`;

export interface Probe {
  scope: ProcessScope;
  /** Holds the ports' variables. */
  env: Record<string, string | undefined>;
  /** What enters the ports' network, if that is not the machine's. */
  enterNetwork?: string[];
  waitMs: number;
  signal: AbortSignal;
}

/** Which of these variables name a port that accepts no connection in time. Undefined if the probe did not finish. */
export async function closedPorts(names: readonly string[], probe: Probe): Promise<string[] | undefined> {
  const { scope, env, enterNetwork, waitMs, signal } = probe;
  const command = [process.execPath, '-e', PROBE, String(waitMs), ...names.map((name) => env[name] ?? '')];
  const launch = { command, cwd: '/', env: { PATH: env.PATH }, confine: enterNetwork, signal };
  const { code, stdout } = await captureOutput(scope, launch, { timeoutMs: waitMs + STARTING_MS, bytes: OUTPUT_BYTES });
  const closed = stdout.split('\n');
  return code === 0 ? names.filter((name) => closed.includes(env[name] ?? '')) : undefined;
}
