// Shows a notification on the user's desktop.

import { oneLine } from '../core/shared/text.ts';
import { runProgram } from './program.ts';
import type { Env } from './which.ts';
import { which } from './which.ts';

const TIMEOUT_MS = 5000;

/** The texts are arguments of the script, and never a part of it. */
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** Returns why that failed, if it did. */
export async function showOnDesktop(title: string, text: string, env: Env): Promise<string | undefined> {
  // Notification servers read the body as markup, and notify-send reads backslashes as escapes.
  const escaped = text
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('\\', '\\\\');
  const [name, ...args] =
    process.platform === 'darwin'
      ? ['osascript', ...APPLESCRIPT.flatMap((line) => ['-e', line]), title, text]
      : ['notify-send', '--app-name=pawl', '--', title, escaped];
  const program = which(name as string, env);
  if (!program) return `${name} is not installed.`;
  const { code, stderr } = await runProgram({ program, args, cwd: '/', env, timeoutMs: TIMEOUT_MS });
  return code === 0 ? undefined : `${name} failed: ${oneLine(stderr, 200)}`;
}
