// Starts the app under test, and waits for it.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../core/shared/errors.ts';
import { plain } from '../../core/shared/text.ts';
import { formatDuration } from '../../core/shared/units.ts';
import { splitLines } from '../../process/lines.ts';
import { shellArgv } from '../../process/shell.ts';
import { Excerpt } from '../parse/excerpt.ts';

const POLL_MS = 100;
const LINE_BYTES = 64_000;
/** What a server or its proxy says while the app is still starting. */
const WARMING_UP = [502, 503, 504];

export interface App {
  exitCode(): number | null;
  /** How it failed, if it has. A command that exits 0 may have left a server behind. */
  failure(): string | undefined;
  /** The message, and then the part of the app's output that matters. */
  explain(message: string): string;
}

export function startApp(command: string): App {
  // Through `cat`, because `> /dev/stderr` fails on the socket that Node hands over.
  const redirect = shellArgv('')[0]?.endsWith('bash') ? 'exec > >(cat) 2>&1' : 'exec 2>&1';
  const [program = '', ...args] = shellArgv(`${redirect}; ${command}`);
  // Its input stays open, since some development servers end when that closes.
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const excerpt = new Excerpt();
  const lines = splitLines(LINE_BYTES, (line) => {
    process.stdout.write(`${line}\n`);
    excerpt.add(plain(line.toString()));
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

/** Undefined once the app answers, or else why it does not. */
export async function awaitApp(app: App, address: string, limitMs: number): Promise<string | undefined> {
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
    // Its last words may still be on their way, so the pause comes between seeing the failure and telling it.
    const failure = app.failure();
    await sleep(POLL_MS);
    if (failure) return app.explain(`${failure} before it answered on $PORT.`);
  }
  return app.explain(`The app did not answer on $PORT within ${formatDuration(limitMs)} (${last}).`);
}
