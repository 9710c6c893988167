// Starts the app under test, and waits for it.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../core/shared/errors.ts';
import { stripControlCharacters } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { splitLines } from '../../process/lines.ts';
import { hasBash, shellArgv } from '../../process/shell.ts';
import { Excerpt } from '../parse/excerpt.ts';

const POLL_MS = 100;
const LINE_BYTES = 64_000;
/** The statuses that a server or its proxy returns while the app is still starting. */
const WARMING_UP = [502, 503, 504];

export interface App {
  exitCode(): number | null;
  /** How the app failed, if it did. Exit code 0 is no failure, because the command may have left a server running. */
  failure(): string | undefined;
  /** Returns `message`, followed by the important part of the app's output. */
  explain(message: string): string;
}

export function startApp(command: string): App {
  // The output goes through `cat`, because `> /dev/stderr` fails on the socket that Node gives to a child process.
  const redirect = hasBash() ? 'exec > >(cat) 2>&1' : 'exec 2>&1';
  const [program = '', ...args] = shellArgv(`${redirect}; ${command}`);
  // The app's stdin stays open, because some development servers exit when stdin closes.
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const excerpt = new Excerpt();
  const lines = splitLines(LINE_BYTES, (line) => {
    process.stdout.write(`${line}\n`);
    excerpt.add(stripControlCharacters(line.toString()));
  });
  child.stdout.on('data', lines.write).on('end', lines.end);
  return {
    exitCode: (): number | null => child.exitCode,
    failure(): string | undefined {
      if (child.signalCode) return `The app was ended by ${child.signalCode}`;
      return child.exitCode ? `The app exited with ${child.exitCode}` : undefined;
    },
    explain: (message: string): string =>
      `${message} The app printed${excerpt.lines > 0 ? `:\n${excerpt.text()}` : ' nothing.'}`,
  };
}

/** Waits until the app answers. Returns undefined then, or else the reason why the app did not answer. */
export async function waitForApp(app: App, address: string, limitMs: number): Promise<string | undefined> {
  const deadline = AbortSignal.timeout(limitMs);
  let last = 'no answer';
  while (!deadline.aborted) {
    try {
      const { status, body } = await fetch(address, { redirect: 'manual', signal: deadline });
      await body?.cancel();
      if (!WARMING_UP.includes(status)) return undefined;
      last = `status ${status}`;
    } catch (error) {
      last = errorCode((error as Error).cause) ?? last;
    }
    // The app's last output may not have arrived yet, so wait between seeing the failure and reporting it.
    const failure = app.failure();
    await sleep(POLL_MS);
    if (failure) return app.explain(`${failure} before it answered on $PORT.`);
  }
  return app.explain(`The app did not answer on $PORT within ${formatDuration(limitMs)} (${last}).`);
}
